// Policies, and roles made through IAM's API.
import { IAM } from "@aws-sdk/client-iam";
import { type AssumeRoleRequest, STS } from "@aws-sdk/client-sts";
import type { Denial } from "../../api-gateway/console/views.js";
import type { Account } from "./account.js";
import { STACKYARD_MAIN } from "./control-plane.js";

export const allow = (Action: unknown, Resource: unknown = "*", more = {}) => ({
  Effect: "Allow",
  Action,
  Resource,
  ...more,
});
export const deny = (...given: Parameters<typeof allow>) => ({ ...allow(...given), Effect: "Deny" });
export const document = (...Statement: object[]) => ({ Version: "2012-10-17", Statement });
export const policyText = (...statements: object[]) => JSON.stringify(document(...statements));
export const trusting = (Principal: object, more = {}) => ({
  Effect: "Allow",
  Action: "sts:AssumeRole",
  Principal,
  ...more,
});
export const servicePrincipal = (...names: string[]) => ({ Service: names.map((name) => `${name}.amazonaws.com`) });

/** For the policy of a queue or a topic: these services may send to it. */
export const admitting = (...services: string[]) =>
  allow(["sqs:SendMessage", "sns:Publish"], "*", { Principal: servicePrincipal(...services) });

/** An AWS::SQS::QueuePolicy for the queues of these logical ids. */
export const queuePolicy = (queues: string[], ...services: string[]) => ({
  Type: "AWS::SQS::QueuePolicy",
  Properties: { Queues: queues.map((Ref) => ({ Ref })), PolicyDocument: document(admitting(...services)) },
});

/** An AWS::IAM::Role for a service. */
export const serviceRole = (service: string, ...statements: object[]) => ({
  Type: "AWS::IAM::Role",
  Properties: {
    AssumeRolePolicyDocument: document(trusting(servicePrincipal(service))),
    Policies: statements.length > 0 ? [{ PolicyName: "own", PolicyDocument: document(...statements) }] : undefined,
  },
});

export function clientsWith(
  account: Account,
  keys: { AccessKeyId?: string; SecretAccessKey?: string; SessionToken?: string },
) {
  const credentials = {
    accessKeyId: keys.AccessKeyId,
    secretAccessKey: keys.SecretAccessKey,
    sessionToken: keys.SessionToken,
  };
  const config = { ...account.clientConfig, credentials, forcePathStyle: true, disableHostPrefix: true };
  const env = {
    AWS_ACCESS_KEY_ID: keys.AccessKeyId,
    AWS_SECRET_ACCESS_KEY: keys.SecretAccessKey,
    AWS_SESSION_TOKEN: keys.SessionToken,
  };
  return Object.assign(<Client>(Class: new (config: never) => Client) => new Class(config as never), { config, env });
}

/** A role that its own account may assume, unless `trusted` says who. */
export async function makeRole(
  account: Account,
  RoleName = "worker",
  trusted: object = { AWS: account.id },
  more = {},
) {
  const iam = account.client(IAM);
  const { Role } = await iam.createRole({ RoleName, AssumeRolePolicyDocument: policyText(trusting(trusted)), ...more });
  return {
    arn: Role!.Arn!,
    /** Replaces its one inline policy. */
    may: (...statements: object[]) =>
      iam.putRolePolicy({ RoleName, PolicyName: "own", PolicyDocument: policyText(...statements) }),
    async assume(input: Partial<AssumeRoleRequest> = {}, sts = account.client(STS)) {
      return clientsWith(
        account,
        (await sts.assumeRole({ RoleArn: Role!.Arn, RoleSessionName: "one", ...input })).Credentials!,
      );
    },
  };
}

export const stackyardIam = (account: Account, ...args: string[]) =>
  account.run(process.execPath, [STACKYARD_MAIN, "iam", ...args]);

export const denialsOf = async (account: Account): Promise<Denial[]> =>
  JSON.parse(await stackyardIam(account, "denials", "--output=json"));

export async function setIamMode(account: Account, mode: string) {
  await account.kubectl("annotate", "namespace", account.namespace, "--overwrite", `stackyard.dev/iam=${mode}`);
}

/** A role's properties for these actions on any resource. */
export const permitted = (...actions: string[]) => ({
  Policies: [{ PolicyName: "own", PolicyDocument: document(allow(actions)) }],
});
