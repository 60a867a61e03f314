// AutoDeployment.DependsOn, against the other stack sets of the account and region.
import { setUidOf } from "../../../crds/identities.js";
import type { StackSet, StackSetDefinitionSpec } from "../../../crds/schemas/stack-set.js";
import {
  checkDependencies,
  checkDependencyArns,
  type SetNode,
  setNode,
} from "../../../engine/stack-sets/dependencies.js";
import { setNameOf } from "../../../engine/stack-sets/state.js";
import type { AccountContext, LocationContext } from "../../context.js";
import { liveSets } from "./sets.js";

export function nodesOf({ location }: LocationContext, sets: StackSet[]): SetNode[] {
  return sets
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .map((set) => setNode(location, setNameOf(set), setUidOf(set), set.spec));
}

/** A set that is being created has no `uid`. */
export async function checkDependsOn(
  context: AccountContext,
  { name, uid = "", earlier }: { name: string; uid?: string; earlier?: SetNode["settings"] },
  spec: StackSetDefinitionSpec,
): Promise<void> {
  if (!spec.autoDeployment?.dependsOn?.length) return;
  checkDependencyArns(spec);
  const others = nodesOf(context, await liveSets(context)).filter((other) => other.uid !== uid);
  checkDependencies(setNode(context.location, name, uid, spec), earlier, others);
}
