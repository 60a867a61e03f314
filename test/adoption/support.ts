import type * as api from "@aws-sdk/client-cloudformation";
import { SSM } from "@aws-sdk/client-ssm";
import { propose } from "../lifecycle/support.js";
import type { Account } from "../support/account.js";

export const QUEUE = "AWS::SQS::Queue";
export const PARAMETER = "AWS::SSM::Parameter";
export const RETAIN = { DeletionPolicy: "Retain" };

export function parameter(Value: unknown, properties: object = {}, attributes: object = {}) {
  return { Type: PARAMETER, Properties: { Type: "String", Value, ...properties }, ...attributes };
}

export async function valueOf(account: Account, Name: string) {
  return (await account.client(SSM).getParameter({ Name })).Parameter!;
}

export function overwrite(account: Account, Name: string, Value: string) {
  return account.client(SSM).putParameter({ Name, Value, Type: "String", Overwrite: true });
}

/** `identifiers` has the primary identifier of each resource to import, by its logical id. */
export function proposeImport(
  account: Account,
  body: { Resources: object },
  identifiers: Record<string, Record<string, string>>,
  options: Partial<api.CreateChangeSetInput> = {},
) {
  const ResourcesToImport = Object.entries(identifiers).map(([LogicalResourceId, ResourceIdentifier]) => ({
    LogicalResourceId,
    ResourceIdentifier,
    ResourceType: (body.Resources as Record<string, { Type: string }>)[LogicalResourceId]?.Type ?? PARAMETER,
  }));
  return propose(account, body, { ChangeSetType: "IMPORT", ResourcesToImport, ...options });
}

/** `mappings` are written as `stack.Old>stack.New`. */
export async function proposeRefactor(
  account: Account,
  templates: Record<string, object>,
  mappings: string[] = [],
  EnableStackCreation?: boolean,
) {
  const place = (text: string) => ({ StackName: text.split(".")[0], LogicalResourceId: text.split(".")[1] });
  const { StackRefactorId } = await account.cfn.createStackRefactor({
    StackDefinitions: Object.entries(templates).map(([StackName, body]) => ({
      StackName,
      TemplateBody: JSON.stringify(body),
    })),
    ResourceMappings: mappings.map((one) => ({
      Source: place(one.split(">")[0]!),
      Destination: place(one.split(">")[1]!),
    })),
    EnableStackCreation,
  });
  return account.cfn.describeStackRefactor({ StackRefactorId });
}

export async function executeRefactor(
  account: Account,
  { StackRefactorId, StatusReason }: api.DescribeStackRefactorOutput,
) {
  if (StatusReason) throw new Error(StatusReason);
  await account.cfn.executeStackRefactor({ StackRefactorId });
  return (await account.cfn.describeStackRefactor({ StackRefactorId })).ExecutionStatus;
}
