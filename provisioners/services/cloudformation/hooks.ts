// GuardHook and LambdaHook. Each activates one of AWS's hooks under its alias, and configures it.
import type { JsonObject } from "../../../common/json.js";
import { asMap, isTrue, textAt } from "../../../common/values.js";
import { GUARD_HOOK, HOOKS_PUBLISHER, LAMBDA_HOOK } from "../../../crds/hooks.js";
import { builtIn } from "../../built-in/provisioner.js";
import type { Connection } from "../../live/connection.js";
import type { Provisioner } from "../../provisioner.js";
import { activate, deactivate } from "./activations.js";
import { cloudFormationClient } from "./client.js";
import {
  configurationAt,
  describeLive,
  hookConfigurationIn,
  hookDocumentOf,
  loggingOf,
  privateTypes,
} from "./registry-calls.js";

/** How the resource's properties and the `Properties` of the hook's configuration turn into each other. */
interface Translation {
  toConfiguration(properties: JsonObject): object;
  toProperties(configured: JsonObject): JsonObject;
}

function hookType(TypeName: string, translation: Translation): (connection: Connection) => Provisioner {
  return builtIn({
    client: cloudFormationClient,
    async create(cfn, target) {
      const { properties } = target;
      const HookArn = await activate(cfn, target, {
        ...{ Type: "HOOK", TypeName, PublisherId: HOOKS_PUBLISHER, TypeNameAlias: textAt(properties, "Alias") },
        ExecutionRoleArn: textAt(properties, "ExecutionRole"),
        AutoUpdate: isTrue(properties.AutoUpdate ?? true),
        LoggingConfig: loggingOf(properties),
      });
      const {
        HookStatus: HookInvocationStatus,
        TargetOperations,
        FailureMode,
        TargetFilters,
        StackFilters,
      } = properties;
      const Properties = translation.toConfiguration(properties);
      const Configuration = hookDocumentOf({
        HookInvocationStatus,
        TargetOperations,
        FailureMode,
        TargetFilters,
        StackFilters,
        Properties,
      });
      await cfn.setTypeConfiguration({ TypeArn: HookArn, Configuration });
      return { physicalId: HookArn, attributes: { HookArn } };
    },
    delete: deactivate,
    async inspect(cfn, { physicalId: HookArn = "" }) {
      const found = await describeLive(cfn, HookArn);
      if (found?.OriginalTypeName !== TypeName) return undefined;
      const configured = hookConfigurationIn((await configurationAt(cfn, { TypeArn: HookArn }))?.Configuration);
      const {
        TargetOperations = ["RESOURCE"],
        FailureMode = null,
        TargetFilters = null,
        StackFilters = null,
      } = configured;
      const properties = {
        ...{ Alias: found.TypeName ?? "", ExecutionRole: found.ExecutionRoleArn ?? null },
        ...{
          TargetOperations,
          FailureMode,
          TargetFilters,
          StackFilters,
          ...translation.toProperties(asMap(configured.Properties)),
        },
        HookStatus: configured.HookInvocationStatus ?? (configured.TargetStacks === "ALL" ? "ENABLED" : "DISABLED"),
      };
      return { physicalId: HookArn, attributes: { HookArn }, properties };
    },
    list: async (connection, location) =>
      (await privateTypes(connection, location, { Type: "HOOK" })).map((one) =>
        one.OriginalTypeName === TypeName ? one.TypeArn : undefined,
      ),
  });
}

const toLocation = ({ Uri: uri, VersionId: versionId }: JsonObject): object => ({ uri, versionId });

function fromLocation(location: JsonObject[string] | undefined): JsonObject {
  const { uri = location ?? null, versionId } = asMap(location);
  return { Uri: uri, ...(versionId !== undefined && { VersionId: versionId }) };
}

export const guardHook = hookType(GUARD_HOOK, {
  toConfiguration: ({ RuleLocation, LogBucket: logBucket, Options }) => {
    const { InputParams } = asMap(Options);
    const inputParams = InputParams && [InputParams].flat().map((one) => toLocation(asMap(one)));
    return { ruleLocation: toLocation(asMap(RuleLocation)), logBucket, inputParams };
  },
  toProperties: ({ ruleLocation, logBucket = null, inputParams }) => ({
    RuleLocation: fromLocation(ruleLocation),
    LogBucket: logBucket,
    Options: inputParams ? { InputParams: [inputParams].flat().map(fromLocation) } : null,
  }),
});

export const lambdaHook = hookType(LAMBDA_HOOK, {
  toConfiguration: ({ LambdaFunction }) => ({ LambdaFunction }),
  toProperties: ({ LambdaFunction = null }) => ({ LambdaFunction }),
});
