import type { Constraints } from "../protocols/constraints.js";
import model from "./constraints.generated.json" with { type: "json" };

const NAME = "[a-zA-Z][-a-zA-Z0-9]*";
const nameOrArn = { min: 1, pattern: `${NAME}|arn:[-a-zA-Z0-9:/._+]*` };
const TemplateBody = { min: 1, max: 51_200, bytes: true };
/** The actions check the number of tags themselves, because AWS's message for it is not the usual one. */
const Tags = { max: undefined };
/** In the order that AWS's message lists them. */
const Capabilities = { member: { enum: ["CAPABILITY_AUTO_EXPAND", "CAPABILITY_NAMED_IAM", "CAPABILITY_IAM"] } };
const PublisherId = { pattern: "[0-9a-zA-Z]{12,40}|aws-hooks" };
const AliasName = { required: true, min: 1, max: 128, pattern: NAME };
const deploying = { TemplateBody, Tags, Capabilities };

/** What the service enforces beyond its published model. */
const OBSERVED: Constraints = {
  CreateStackInput: { StackName: { pattern: NAME, max: 128 }, ...deploying },
  UpdateStackInput: { StackName: nameOrArn, ...deploying },
  CreateChangeSetInput: { StackName: nameOrArn, ...deploying },
  CreateStackSetInput: { StackSetName: { pattern: NAME, max: 128 }, ...deploying },
  UpdateStackSetInput: deploying,
  DescribeStacksInput: { StackName: nameOrArn },
  ActivateTypeInput: {
    PublisherId,
    PublicTypeArn: { pattern: "arn:aws[A-Za-z0-9-]{0,64}:cloudformation:[A-Za-z0-9-]{1,64}::type/.+" },
  },
  DescribeTypeInput: { PublisherId },
  DescribePublisherInput: { PublisherId },
  ListTypeVersionsInput: { PublisherId },
  TypeFilters: { PublisherId },
  SetAliasInput: { StackName: { ...nameOrArn, required: true }, AliasName },
  RemoveAliasInput: { AliasName },
  ValidateTemplateInput: { TemplateBody },
  EstimateTemplateCostInput: { TemplateBody },
  GetTemplateSummaryInput: { TemplateBody },
  ContinueUpdateRollbackInput: {
    StackName: nameOrArn,
    ResourcesToSkip: { member: { pattern: `[a-zA-Z0-9]+|${NAME}\\.[a-zA-Z0-9]+` } },
  },
};

function withObserved(published: Constraints): Constraints {
  const merged = structuredClone(published);
  for (const [shape, members = {}] of Object.entries(OBSERVED)) {
    const target = (merged[shape] ??= {});
    for (const [name, constraint] of Object.entries(members)) target[name] = { ...target[name], ...constraint };
  }
  return merged;
}

export const CONSTRAINTS = withObserved(model);
