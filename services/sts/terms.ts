// What AssumeRole puts into a session beside its role: session policies, tags and a source identity.
import type { AssumeRoleRequest } from "@aws-sdk/client-sts";
import { AwsError } from "../../api-gateway/errors.js";
import { given, requestTagKeys, tagsIn } from "../../api-gateway/iam/rules.js";
import type { Assumption } from "../../api-gateway/iam/trust.js";
import { isJsonObject, parsedIfJson } from "../../common/json.js";
import type { Actor } from "../../crds/credentials/sessions.js";

/** They travel in the session's token, which must fit into a request's headers. */
const MAX_BYTES = 6000;

type Terms = Pick<Actor, "policy" | "policyArns" | "tags" | "transitiveTags" | "sourceIdentity">;

function compacted(policy: string): string {
  const document = parsedIfJson(policy);
  if (isJsonObject(document) && document.Statement !== undefined) return JSON.stringify(document);
  throw new AwsError("MalformedPolicyDocument", "Syntax errors in policy.");
}

const unlessEmpty = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);

/** A session passes its source identity and its transitive tags on. */
export function termsOf(input: AssumeRoleRequest, caller: Actor): Terms {
  const { Policy, PolicyArns = [], Tags = [], TransitiveTagKeys = [], SourceIdentity } = input;
  const { tags: held = {}, transitiveTags = [] } = caller;
  const tags = [
    ...Object.entries(tagsIn(Tags)),
    ...Object.entries(held).filter(([key]) => transitiveTags.includes(key)),
  ];
  const terms = {
    policy: Policy === undefined ? undefined : compacted(Policy),
    policyArns: unlessEmpty(PolicyArns.map(({ arn = "" }) => arn)),
    tags: tags.length > 0 ? Object.fromEntries(tags) : undefined,
    transitiveTags: unlessEmpty([...transitiveTags, ...TransitiveTagKeys]),
    sourceIdentity: caller.sourceIdentity ?? SourceIdentity,
  };
  const bytes = Buffer.byteLength(JSON.stringify(terms));
  if (bytes <= MAX_BYTES) return terms;
  const share = Math.ceil((100 * bytes) / MAX_BYTES);
  throw new AwsError(
    "PackedPolicyTooLarge",
    `Packed policy consumes ${share}% of allotted space, please use smaller policy.`,
  );
}

export function assumptionOf(input: AssumeRoleRequest, { tags, sourceIdentity }: Terms): Assumption {
  const { RoleArn: roleArn = "", RoleSessionName, ExternalId, Tags, TransitiveTagKeys } = input;
  const keys = {
    "sts:rolesessionname": given(RoleSessionName),
    "sts:externalid": given(ExternalId),
    "sts:sourceidentity": given(sourceIdentity),
    "sts:transitivetagkeys": given(TransitiveTagKeys),
    ...requestTagKeys(tagsIn(Tags)),
  };
  return {
    roleArn,
    keys,
    further: [...(tags ? ["sts:TagSession"] : []), ...(sourceIdentity ? ["sts:SetSourceIdentity"] : [])],
  };
}
