// There is no marketplace here, so every account is one that has not been verified as a publisher.
import type * as api from "@aws-sdk/client-cloudformation";
import { parseTypeArn } from "../../../crds/registry.js";
import type { LocationContext } from "../../context.js";
import { registryError } from "../../extensions/addresses.js";

export function RegisterPublisher(): never {
  throw registryError("You must be a valid AWS Marketplace Seller to be registered as a publisher");
}

export function DescribePublisher({ PublisherId }: api.DescribePublisherInput, { location }: LocationContext): never {
  if (PublisherId !== undefined) throw registryError(`The publisher [${PublisherId}] cannot be found.`);
  throw registryError(
    `The account [${location.accountId}] is not registered as a publisher, if you want to describe a specific ` +
      "publisher, please specify the publisherID",
  );
}

export function TestType(): never {
  throw registryError("You must register as a publisher with CloudFormation to call test-type.");
}

export function PublishType({ Arn = "" }: api.PublishTypeInput, { location }: LocationContext): never {
  if (parseTypeArn(Arn)?.versionId !== undefined)
    throw registryError("Only default version can be published. Please remove versionId from Arn");
  throw registryError(
    `The account ${location.accountId} is not verified as a publisher. Please register as publisher first`,
  );
}
