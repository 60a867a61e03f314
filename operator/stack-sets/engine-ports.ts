// Implements the stack set engine's ports. Only `templates.storeRequested` writes anything.
import { mapValues } from "../../common/records.js";
import type { Location } from "../../common/regions.js";
import { setUidOf } from "../../crds/identities.js";
import type { StackSet } from "../../crds/schemas/stack-set.js";
import { Refusal } from "../../engine/errors.js";
import type { Read } from "../../engine/replay.js";
import { checkDefinition, checkOverrides } from "../../engine/stack-sets/checks.js";
import { type SetNode, setNode } from "../../engine/stack-sets/dependencies.js";
import type { SetPorts, SetReads } from "../../engine/stack-sets/run.js";
import { type Parameters, setNameOf, type SetState } from "../../engine/stack-sets/state.js";
import type { Template } from "../../engine/template/model.js";
import { Hidden } from "../../engine/values.js";
import { ANY_ACCOUNT_CATALOG } from "../../provisioners/registry/catalog.js";
import type { Cached, HiddenValues, KubeApi, Templates } from "../deps.js";
import { requestedParameters, storedTemplate, storeRequestedTemplate } from "../stacks/spec-inputs.js";
import { organizationView } from "./access.js";

/** Hides the values that came from a Secret, or whose parameter is NoEcho. */
function hideSecrets(values: Record<string, string>, hiddenKeys: string[], { parameters }: Template): Parameters {
  return mapValues(values, (value, key) =>
    hiddenKeys.includes(key) || parameters.get(key)?.noEcho ? new Hidden(value) : value,
  );
}

/** A set that is being deleted follows the organization no more, and one whose name was refused never has. */
function neighboursOf({ stackSets }: Cached<"stackSets">, set: StackSet): StackSet[] {
  return stackSets
    .group(set.metadata.namespace)
    .filter(({ metadata, spec }) => metadata.name !== set.metadata.name && spec.region === set.spec.region)
    .filter(({ metadata, status }) => !metadata.deletionTimestamp && (!status || status.stackSetId));
}

export function setPorts(
  deps: KubeApi & HiddenValues & Templates & Cached<"organizations" | "stackSets">,
  set: StackSet,
  home: Location,
  read: Read,
  loadState: (uid: string) => Promise<SetState>,
): SetPorts {
  const { spec } = set;
  const { namespace } = set.metadata;
  const view = organizationView(deps, home.accountId);
  const nodeOf = (one: StackSet): SetNode => setNode(home, setNameOf(one), setUidOf(one), one.spec);
  const reads: SetReads = {
    view,
    neighbours: () => ({ self: nodeOf(set), others: neighboursOf(deps, set).map(nodeOf) }),
    stateOf: (uid) => read(`stack set ${uid}`, () => loadState(uid)),
    definition(templateRef) {
      const { parameters, hiddenKeys } = requestedParameters(deps, namespace, spec, read);
      const template = storedTemplate(deps, namespace, templateRef, read);
      checkDefinition(spec, template, parameters, { types: ANY_ACCOUNT_CATALOG.types, view });
      const {
        description,
        capabilities,
        tags,
        permissionModel,
        administrationRoleARN,
        executionRoleName,
        autoDeployment,
        managedExecution,
      } = spec;
      const permissions = { permissionModel, administrationRoleARN, executionRoleName, autoDeployment };
      return {
        templateRef,
        parameters: hideSecrets(parameters, hiddenKeys, template),
        description,
        capabilities,
        tags,
        ...permissions,
        managedExecution,
      };
    },
    overrides({ parameterOverrides: plain, parameterOverridesFrom: secret }, { templateRef }) {
      if (!plain && secret === undefined) return undefined;
      const hidden =
        secret === undefined ? {} : read(`secret ${secret}`, () => deps.hiddenValues.get(namespace, secret));
      if (!hidden) throw new Refusal(`The Secret ${secret ?? ""} in parameterOverridesFrom does not exist.`);
      const template = storedTemplate(deps, namespace, templateRef, read);
      checkOverrides(template, Object.keys({ ...plain, ...hidden }));
      return hideSecrets({ ...plain, ...hidden }, Object.keys(hidden), template);
    },
  };
  return { reads, templates: { storeRequested: () => storeRequestedTemplate(deps, namespace, spec, read) } };
}
