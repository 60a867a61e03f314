// The handler for AWS::CloudFormation::StackSet. It writes a StackSet object whose `spec.instances` are the resource's
// StackInstancesGroup, and reports that object's status as the resource's.
import { isScalar } from "../../common/equality.js";
import type { Json, JsonObject } from "../../common/json.js";
import { mapValues } from "../../common/records.js";
import { asMap, asText, objectsIn, textAt, textsIn } from "../../common/values.js";
import { stackObjectNames } from "../../crds/names.js";
import { administersStackSets, organizationOf } from "../../crds/organizations.js";
import type { CloudResource, ResourceTask } from "../../crds/schemas/cloud-resource.js";
import { ANNOTATIONS } from "../../crds/schemas/common.js";
import {
  type InstanceGroup,
  STACK_SET_FINALIZER,
  type StackSet,
  type StackSetSpec,
} from "../../crds/schemas/stack-set.js";
import { Refusal, resourceExists } from "../../engine/errors.js";
import { checkDependencyArns } from "../../engine/stack-sets/dependencies.js";
import { accountsInFile, lowerCased } from "../../engine/stack-sets/inputs.js";
import { type Parameters, setNameOf, withSetRequest } from "../../engine/stack-sets/state.js";
import { readUrl } from "../../engine/template/url.js";
import { Hidden, isObject, type Value } from "../../engine/values.js";
import { KubeError } from "../../kube/errors.js";
import { keyOf } from "../../kube/objects.js";
import { handlerError } from "../../provisioners/live/errors.js";
import type { Accounts, AwsAccess, Cached, HiddenValues, Templates } from "../deps.js";
import { callProvisioner, type ProvisionerCall, type ProvisionerDeps } from "../resources/call-provisioner.js";
import type { ResourceHandler } from "../resources/handler.js";
import type { Progress } from "../resources/progress.js";
import { objectReader, readTemplateUrl } from "../service-reads.js";
import { storeParameters } from "../stacks/parameters.js";

const STACK_SET = "AWS::CloudFormation::StackSet";
/** Only a fallback: a change to the StackSet wakes the resource at once. */
const POLL_MS = 10_000;

type Deps = ProvisionerDeps & Templates & Cached<"organizations" | "stackSets">;

/**
 * The StackSet's `madeFor` annotation. It uses `originalSeed`, because an import gives the CloudResource a new `seed`.
 */
function markFor(resource: CloudResource): string {
  return `${keyOf(resource)}/${resource.spec.originalSeed ?? resource.spec.seed}`;
}

function parametersIn(list: Value | undefined): Parameters {
  const pairs = [list ?? []]
    .flat()
    .flatMap((one) =>
      isObject(one) && isScalar(one.ParameterKey) ? [[String(one.ParameterKey), one.ParameterValue] as const] : [],
    );
  return mapValues(Object.fromEntries(pairs), (value) =>
    value instanceof Hidden ? value : isScalar(value) ? String(value) : "",
  );
}

async function groupsOf(
  deps: AwsAccess & HiddenValues,
  namespace: string,
  { target, definition }: ProvisionerCall,
): Promise<InstanceGroup[]> {
  const written = [definition.properties.StackInstancesGroup ?? []].flat().filter((one) => isObject(one));
  return Promise.all(
    objectsIn(target.properties.StackInstancesGroup).map(async (group, index) => {
      const { AccountsUrl, ...targets } = asMap(group.DeploymentTargets);
      const url = asText(AccountsUrl);
      const listed =
        url === undefined
          ? {}
          : { accounts: accountsInFile(await readUrl(url, "AccountsUrl", objectReader(deps.connection, target))) };
      const { parameters, parametersFrom } = await storeParameters(
        deps,
        namespace,
        parametersIn(written[index]?.ParameterOverrides),
      );
      return {
        ...lowerCased(targets),
        ...listed,
        regions: textsIn(group.Regions),
        parameterOverrides: parameters,
        parameterOverridesFrom: parametersFrom,
      };
    }),
  );
}

async function specOf(deps: Deps, namespace: string, call: ProvisionerCall): Promise<StackSetSpec> {
  const { target, definition } = call;
  const { properties } = target;
  const text = (path: string): string | undefined => textAt(properties, path);
  const settings = (value: Json | undefined): JsonObject | undefined =>
    isObject(value) ? lowerCased(value) : undefined;
  const [body, url] = [text("TemplateBody"), text("TemplateURL")];
  if ((body === undefined) === (url === undefined))
    throw handlerError("Exactly one of TemplateBody and TemplateURL must be specified.", "InvalidRequest");
  return {
    stackSetName: target.name,
    region: target.region,
    templateRef: await deps.templates.put(
      namespace,
      body ?? (await readTemplateUrl(deps.connection, target, url ?? "")),
    ),
    ...(await storeParameters(deps, namespace, parametersIn(definition.properties.Parameters))),
    description: text("Description"),
    capabilities: textsIn(properties.Capabilities) as StackSetSpec["capabilities"],
    tags: mapValues(asMap(properties.Tags), (value) => asText(value) ?? ""),
    permissionModel: text("PermissionModel") as StackSetSpec["permissionModel"],
    administrationRoleARN: text("AdministrationRoleARN"),
    executionRoleName: text("ExecutionRoleName"),
    autoDeployment: settings(properties.AutoDeployment),
    managedExecution: text("ManagedExecution.Active") === "true",
    operationPreferences: settings(properties.OperationPreferences),
    instances: await groupsOf(deps, namespace, call),
  };
}

/** The namespace for the StackSet. With CallAs DELEGATED_ADMIN, it is the management account's. */
async function setNamespaceOf(
  { organizations, directory }: Accounts & Cached<"organizations">,
  { metadata, spec }: CloudResource,
  { target }: ProvisionerCall,
): Promise<string> {
  if (target.properties.CallAs !== "DELEGATED_ADMIN") return metadata.namespace;
  const organization = organizationOf(organizations.all(), spec.accountId);
  const isDelegated =
    organization &&
    administersStackSets(organization.spec, spec.accountId) &&
    target.properties.PermissionModel === "SERVICE_MANAGED";
  const holder = isDelegated && (await directory.holder(organization.metadata.name));
  if (holder) return holder.metadata.name;
  throw handlerError("Account used is not a delegated administrator", "InvalidRequest");
}

function write(deps: Deps, resource: CloudResource, task: ResourceTask, set: StackSet | undefined): Promise<StackSet> {
  const { stackSets } = deps;
  const request = { id: task.id, action: "Sync" as const };
  return callProvisioner(deps, resource, "Apply", async (call) => {
    const namespace = await setNamespaceOf(deps, resource, call);
    const spec = await specOf(deps, namespace, call);
    checkDependencyArns(spec);
    const { stackSetName = "", region } = spec;
    if (
      !set &&
      stackSets.group(namespace).some((other) => other.spec.region === region && setNameOf(other) === stackSetName)
    )
      throw handlerError(resourceExists(STACK_SET, stackSetName), "AlreadyExists");
    const name = stackObjectNames(region, stackSetName).find((one) => !stackSets.get(`${namespace}/${one}`)) ?? "";
    const metadata = {
      namespace,
      name,
      annotations: { [ANNOTATIONS.madeFor]: markFor(resource) },
      finalizers: [STACK_SET_FINALIZER],
    };
    const writing = set
      ? stackSets.update(withSetRequest(set, request, spec))
      : stackSets.create({ metadata, spec: { ...spec, requests: [request] } });
    return writing.catch((error: unknown) => {
      throw error instanceof KubeError && error.code === 422 ? new Refusal(error.message) : error;
    });
  });
}

function pending({ status }: StackSet): Progress {
  const statusPatch = {
    phase: status?.waiting ? ("Waiting" as const) : ("Working" as const),
    physicalId: status?.stackSetId,
    reason: undefined,
    tier: "built-in" as const,
  };
  return { outcome: "pending", statusPatch, wakeAt: Date.now() + POLL_MS };
}

/** Any account can write the annotation, so look only in the namespaces where this resource could have made its set. */
function setOf(
  { stackSets, organizations }: Cached<"organizations" | "stackSets">,
  resource: CloudResource,
): StackSet | undefined {
  const management = organizationOf(organizations.all(), resource.spec.accountId)?.metadata.ownerReferences?.[0]?.name;
  const candidates = [resource.metadata.namespace, management ?? ""].flatMap((namespace) => stackSets.group(namespace));
  return candidates.find(({ metadata }) => metadata.annotations?.[ANNOTATIONS.madeFor] === markFor(resource));
}

async function remove({ stackSets }: Cached<"stackSets">, task: ResourceTask, set: StackSet): Promise<Progress> {
  const { metadata, spec, status } = set;
  if (!metadata.deletionTimestamp) await stackSets.remove(set);
  // Adding a request changes the generation, which makes the set retry a teardown that failed.
  else if (!spec.requests?.some(({ id }) => id === task.id))
    await stackSets.update(withSetRequest(set, { id: task.id, action: "Sync" }));
  else if (!status?.busy && status?.observedGeneration === metadata.generation) return failure(set) ?? pending(set);
  return pending(set);
}

function failure({ status }: StackSet): Progress | undefined {
  const stalled = status?.conditions?.find((condition) => condition.type === "Stalled" && condition.status === "True");
  return (
    stalled && {
      outcome: "failed",
      statusPatch: {
        physicalId: status?.stackSetId,
        tier: "built-in",
        reason: handlerError(stalled.message, "GeneralServiceException").message,
      },
    }
  );
}

async function advanceStackSet(deps: Deps, resource: CloudResource, task: ResourceTask): Promise<Progress> {
  const set = setOf(deps, resource);
  if (task.action === "Delete") return set ? remove(deps, task, set) : { outcome: "done", statusPatch: {} };
  if (task.action === "Update" && !set)
    throw handlerError(`StackSet ${resource.spec.name ?? ""} not found`, "NotFound");
  if (!set?.spec.requests?.some(({ id }) => id === task.id)) return pending(await write(deps, resource, task, set));
  const { stackSetId, busy } = set.status ?? {};
  if (busy ?? set.status?.observedGeneration !== set.metadata.generation) return pending(set);
  const attributes = { json: JSON.stringify({ StackSetId: stackSetId }) };
  return (
    failure(set) ?? {
      outcome: "done",
      statusPatch: { physicalId: stackSetId, attributes, tier: "built-in", reason: undefined },
    }
  );
}

export const stackSetHandler: ResourceHandler<Deps> = {
  // A resource keeps the tier that it was made in.
  handles: ({ spec, status }) => spec.type === STACK_SET && status?.tier !== "recorded",
  advance: advanceStackSet,
  watch({ stackSets, resources }, wake) {
    stackSets.onChange(({ metadata }) => {
      const resource = resources.get(metadata.annotations?.[ANNOTATIONS.madeFor]?.replace(/\/[^/]*$/, "") ?? "");
      if (resource) wake(resource);
    });
  },
};
