import { setTimeout as sleep } from "node:timers/promises";
import type {
  CreateFunctionRequest,
  DurableConfig,
  Lambda,
  RecursiveLoop,
  UpdateFunctionConfigurationRequest,
  UpdateRuntimeOn,
} from "@aws-sdk/client-lambda";
import { sameValue } from "../../../common/equality.js";
import type { JsonObject } from "../../../common/json.js";
import { allPages } from "../../../common/pages.js";
import { objectsIn, textAt } from "../../../common/values.js";
import { languageOf } from "../../../runner/protocol.js";
import { builtIn } from "../../built-in/provisioner.js";
import { lambdaClient } from "../../live/clients.js";
import type { Connection } from "../../live/connection.js";
import { handlerError } from "../../live/errors.js";
import { droppedKeys, hasNoTemplate, isOwnedBy, systemTags, type Tags } from "../../live/ownership.js";
import { readBack } from "../../live/read-back.js";
import { fromTagList } from "../../live/tag-lists.js";
import type { Provisioned, Target } from "../../provisioner.js";
import { attributesOf } from "../../recorded/attributes.js";
import { describeResource } from "../../recorded/resource.js";
import { typeModel } from "../../registry/type-model.js";
import { ifExists } from "./client.js";
import { codeOf } from "./code.js";
import { functionNote } from "./notes.js";

const PENDING_POLL_MS = 500;

/** Lambda keeps a setting that a request leaves out, so one that the template drops is reset to this. */
const UNSET = {
  Role: undefined,
  Handler: undefined,
  Runtime: undefined,
  Description: "",
  Timeout: 3,
  MemorySize: 128,
  Environment: { Variables: {} },
  Layers: [],
  VpcConfig: { SubnetIds: [], SecurityGroupIds: [] },
  DeadLetterConfig: { TargetArn: "" },
  KmsKeyArn: "",
  TracingConfig: { Mode: "PassThrough" },
  FileSystemConfigs: [],
  ImageConfig: {},
  EphemeralStorage: { Size: 512 },
  SnapStart: { ApplyOn: "None" },
  LoggingConfig: { LogFormat: "Text" },
  DurableConfig: undefined,
  AcceleratorConfig: {},
  RuntimeConfig: {},
  // Lambda takes no empty value for it.
  CapacityProviderConfig: undefined,
};

interface SeparateSettings {
  RecursiveLoop?: RecursiveLoop;
  RuntimeManagementConfig?: { UpdateRuntimeOn?: UpdateRuntimeOn; RuntimeVersionArn?: string };
}

function nameOf({ name, physicalId }: Target): string {
  return physicalId ?? name ?? "";
}

function tagsIn(properties: JsonObject): Tags {
  return fromTagList(objectsIn(properties.Tags));
}

function settingsOf(target: Target, previous: JsonObject = {}): UpdateFunctionConfigurationRequest {
  const settings = Object.entries(UNSET).map(([key, unset]): [string, unknown] => [
    key === "KmsKeyArn" ? "KMSKeyArn" : key,
    target.properties[key] ?? (previous[key] === undefined ? undefined : unset),
  ]);
  const durable = target.properties.DurableConfig as DurableConfig | undefined;
  const DurableConfig = durable && { RetentionPeriodInDays: 14, ...durable };
  return { ...Object.fromEntries(settings), DurableConfig, FunctionName: nameOf(target) };
}

/** Waits while the function's runtime is installed, and then adds what Lambda says of that runtime. */
async function whenActive(lambda: Lambda, result: Provisioned): Promise<Provisioned> {
  for (;;) {
    const { State, StateReason } = await lambda.getFunctionConfiguration({ FunctionName: result.physicalId });
    const notes = [StateReason?.replace(/^Stackyard: /, ""), result.note];
    if (State !== "Pending") return { ...result, note: notes.filter(Boolean).join(" ") || undefined };
    await sleep(PENDING_POLL_MS);
  }
}

function provisioned(connection: Connection, target: Target): Provisioned {
  const model = typeModel(target.type);
  const physicalId = nameOf(target);
  const attributes = attributesOf(describeResource({ ...target, name: physicalId }, model), model);
  return { physicalId, attributes, note: functionNote(connection, target) };
}

/** Undefined if there is no such function. */
async function readTags(lambda: Lambda, FunctionName: string): Promise<Tags | undefined> {
  const found = await ifExists(lambda.getFunction({ FunctionName }));
  return found && (found.Tags ?? {});
}

/** Sets what has calls of its own. */
async function configure(lambda: Lambda, target: Target, previous: JsonObject = {}): Promise<void> {
  const FunctionName = nameOf(target);
  const { RecursiveLoop, RuntimeManagementConfig } = target.properties as SeparateSettings;
  if (RecursiveLoop ?? previous.RecursiveLoop)
    await lambda.putFunctionRecursionConfig({ FunctionName, RecursiveLoop: RecursiveLoop ?? "Terminate" });
  if (RuntimeManagementConfig ?? previous.RuntimeManagementConfig)
    await lambda.putRuntimeManagementConfig({ FunctionName, UpdateRuntimeOn: "Auto", ...RuntimeManagementConfig });
  const ReservedConcurrentExecutions = target.properties.ReservedConcurrentExecutions as number | undefined;
  if (ReservedConcurrentExecutions !== undefined) {
    await lambda.putFunctionConcurrency({ FunctionName, ReservedConcurrentExecutions });
  } else if (previous.ReservedConcurrentExecutions !== undefined)
    await lambda.deleteFunctionConcurrency({ FunctionName });
}

/** Undefined also for a configuration that is recorded only, as all were in earlier releases. Lambda would refuse it. */
function signingConfigOf({ properties, records }: Target): string | undefined {
  const arn = textAt(properties, "CodeSigningConfigArn") || undefined;
  return records?.recorded().some(({ physicalId }) => physicalId === arn) ? undefined : arn;
}

async function setSigningConfig(lambda: Lambda, target: Target): Promise<void> {
  const [FunctionName, CodeSigningConfigArn] = [nameOf(target), signingConfigOf(target)];
  if (CodeSigningConfigArn) await lambda.putFunctionCodeSigningConfig({ FunctionName, CodeSigningConfigArn });
  else await lambda.deleteFunctionCodeSigningConfig({ FunctionName });
}

/** Calls only what has changed, so that the function stays warm and no new version is due. */
async function update(lambda: Lambda, target: Target, previous: JsonObject): Promise<void> {
  const { properties } = target;
  const FunctionName = nameOf(target);
  const changed = (...keys: string[]): boolean => keys.some((key) => !sameValue(previous[key], properties[key]));
  const { FunctionArn, DurableConfig } = await lambda.getFunctionConfiguration({ FunctionName });
  if (changed(...Object.keys(UNSET))) {
    // A durable function's longer default timeout is set only at creation. Pretending that `Timeout` was set before
    // makes `settingsOf` send the ordinary default when the template has none.
    const base = DurableConfig ? { ...previous, Timeout: 0 } : previous;
    await lambda.updateFunctionConfiguration(settingsOf(target, base));
  }
  const languageChanged = languageOf(textAt(previous, "Runtime")) !== languageOf(textAt(properties, "Runtime"));
  if (changed("Code", "Architectures") || languageChanged) {
    const { Architectures = ["x86_64"] } = properties as Partial<CreateFunctionRequest>;
    await lambda.updateFunctionCode({ ...(await codeOf(properties)), FunctionName, Architectures });
  }
  if (changed("CodeSigningConfigArn")) await setSigningConfig(lambda, target);
  await configure(lambda, target, previous);
  await retag(lambda, FunctionArn, target, previous);
}

async function retag(
  lambda: Lambda,
  Resource: string | undefined,
  target: Target,
  previous: JsonObject,
): Promise<void> {
  const { properties } = target;
  const TagKeys = droppedKeys(tagsIn(previous), tagsIn(properties));
  if (TagKeys.length > 0) await lambda.untagResource({ Resource, TagKeys });
  await lambda.tagResource({ Resource, Tags: { ...tagsIn(properties), ...systemTags(target) } });
}

/** Undefined if there is no such function. */
async function readProperties(lambda: Lambda, target: Target): Promise<JsonObject | undefined> {
  const found = await ifExists(lambda.getFunction({ FunctionName: nameOf(target) }));
  if (!found) return undefined;
  const { Configuration, Concurrency, Tags = {} } = found;
  const Layers = Configuration?.Layers?.map(({ Arn }) => Arn);
  const unset = Object.fromEntries([...Object.keys(UNSET), "ReservedConcurrentExecutions"].map((key) => [key, null]));
  const FunctionName = nameOf(target);
  const isAsked = (name: string): true | undefined => hasNoTemplate(target) || name in target.properties || undefined;
  const separate = {
    RecursiveLoop:
      isAsked("RecursiveLoop") && (await lambda.getFunctionRecursionConfig({ FunctionName })).RecursiveLoop,
    RuntimeManagementConfig:
      isAsked("RuntimeManagementConfig") && (await ifExists(lambda.getRuntimeManagementConfig({ FunctionName }))),
  };
  const isSigned = "CodeSigningConfigArn" in target.properties ? signingConfigOf(target) : hasNoTemplate(target);
  const signing = isSigned && (await lambda.getFunctionCodeSigningConfig({ FunctionName }));
  return {
    ...unset,
    ...readBack(target, { ...Configuration, ...Concurrency, ...separate, Layers, Tags }),
    ...(signing && { CodeSigningConfigArn: signing.CodeSigningConfigArn ?? null }),
  };
}

export const lambdaFunction = builtIn({
  client: lambdaClient,
  async create(lambda, target, connection) {
    const { properties } = target;
    const tags = await readTags(lambda, nameOf(target));
    if (tags && !isOwnedBy(target, tags)) throw handlerError(`${nameOf(target)} already exists`, "AlreadyExists");
    if (!tags) {
      const { Role, PackageType, Architectures, TenancyConfig } = properties as Partial<CreateFunctionRequest>;
      await lambda.createFunction({
        ...settingsOf(target),
        ...{ Role, PackageType, Architectures, TenancyConfig },
        CodeSigningConfigArn: signingConfigOf(target),
        Code: await codeOf(properties),
        Tags: { ...tagsIn(properties), ...systemTags(target) },
      });
    }
    await configure(lambda, target);
    return whenActive(lambda, provisioned(connection, target));
  },
  async update(lambda, target, previous, connection) {
    await update(lambda, target, previous);
    return whenActive(lambda, provisioned(connection, target));
  },
  async delete(lambda, target) {
    const tags = await readTags(lambda, nameOf(target));
    if (tags && isOwnedBy(target, tags)) await ifExists(lambda.deleteFunction({ FunctionName: nameOf(target) }));
  },
  async inspect(lambda, target, connection) {
    const properties = await readProperties(lambda, target);
    return properties && { ...provisioned(connection, target), properties };
  },
  async retag(lambda, target, previous) {
    const { FunctionArn } = await lambda.getFunctionConfiguration({ FunctionName: nameOf(target) });
    await retag(lambda, FunctionArn, target, previous);
  },
  list: (connection, location) =>
    allPages(async (Marker) => {
      const page = await (await lambdaClient(connection, location)).listFunctions({ Marker });
      return [page.Functions?.map(({ FunctionName }) => FunctionName), page.NextMarker];
    }),
  exists: async (connection, location, name) =>
    (await readTags(await lambdaClient(connection, location), name)) !== undefined,
});
