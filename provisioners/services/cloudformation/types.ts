import { sameValue } from "../../../common/equality.js";
import { generatedName } from "../../registry/generated-names.js";
import type { Resource, ServiceOverrides, TypeOverride } from "../../registry/override.js";
import { byName } from "../../registry/rules.js";

const stackArn = (r: Resource): string => r.arnOf("cloudformation", `stack/${r.name}/${r.id}`);

/** AWS takes either `Targets` or the other filters, and the schema's source has merged the two forms. */
const hook: TypeOverride = { naming: { property: "Alias", scope: [] }, unchecked: ["TargetFilters.Targets"] };

/** The operator itself carries out custom resources, nested stacks and waits. */
export const cloudFormation: ServiceOverrides = {
  CustomResource: {
    attributePattern: /^/,
    ref: byName,
    mayReplaceItself: true,
    updateRefusal: (before, after) =>
      sameValue(before.ServiceToken, after.ServiceToken) ? undefined : "Modifying service token is not allowed.",
  },
  GuardHook: hook,
  LambdaHook: hook,
  Macro: { naming: { scope: [] }, ref: byName, note: false },
  Stack: {
    naming: { generate: generatedName({ maxLength: 128, letters: "upper", randomLength: 13 }) },
    attributePattern: /^Outputs\../,
    ref: stackArn,
  },
  StackSet: {
    naming: { scope: [] },
    ref: (r) => `${r.name}:${r.id}`,
  },
  WaitCondition: {
    ref: (r) => r.arnOf("cloudformation", `stack/${r.stackName}/${r.id}/${r.logicalId}`),
    updateRefusal: (before, after) =>
      sameValue(before, after)
        ? undefined
        : "Update to resource type AWS::CloudFormation::WaitCondition is not supported.",
    note: false,
  },
};
