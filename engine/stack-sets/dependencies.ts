// AutoDeployment.DependsOn: the graph among the stack sets of one account and region, and what it may not be.
import { regionalArn } from "../../common/arns.js";
import type { Location } from "../../common/regions.js";
import type { StackSetDefinitionSpec } from "../../crds/schemas/stack-set.js";
import { Refusal } from "../errors.js";
import { isServiceManaged } from "./checks.js";

const LIMITS = { perSet: 10, perAccount: 100 };
const SET_ARN = /^arn:[\w-]+:cloudformation:[\w-]+:\d{12}:stackset\/[\w-]+:[\w-]+$/;

type Settings = Pick<StackSetDefinitionSpec, "permissionModel" | "autoDeployment">;

export interface SetNode {
  name: string;
  uid: string;
  arn: string;
  settings: Settings;
}

export function setNode(home: Location, name: string, uid: string, settings: Settings): SetNode {
  return { name, uid, arn: regionalArn(home, "cloudformation", `stackset/${name}:${uid}`), settings };
}

function referencesOf(settings: Settings | undefined): string[] {
  return [...new Set(settings?.autoDeployment?.dependsOn)];
}

/** A manifest is written before its sets have ARNs, so it may give their names. */
function find<T extends SetNode>(sets: T[], reference: string): T | undefined {
  return sets.find(({ arn, name }) => reference === arn || reference === name);
}

/** A dependency ends with the set that it names. */
export function dependenciesOf<T extends SetNode>(settings: Settings, sets: T[]): T[] {
  return [...new Set(referencesOf(settings).flatMap((reference) => find(sets, reference) ?? []))];
}

function reachable<T extends SetNode>(start: T, next: (set: T) => T[]): T[] {
  const found = new Set(next(start));
  for (const set of found) for (const other of next(set)) found.add(other);
  return [...found];
}

/** What the set depends on, directly or not. */
export function upstreamOf<T extends SetNode>(set: T, sets: T[]): T[] {
  return reachable(set, ({ settings }) => dependenciesOf(settings, sets));
}

/** What depends on the set, directly or not. */
export function downstreamOf<T extends SetNode>(set: T, sets: T[]): T[] {
  return reachable(set, (one) => sets.filter(({ settings }) => dependenciesOf(settings, sets).includes(one)));
}

/** The API and the resource type take only ARNs. */
export function checkDependencyArns(settings: Settings): void {
  const invalid = referencesOf(settings).find((arn) => !SET_ARN.test(arn));
  if (invalid !== undefined) throw new Refusal(`${invalid} in DependsOn is not a stack set's ARN`);
}

/** Only new dependencies are checked, so that what has become of other sets since cannot block an update. */
export function checkDependencies(set: SetNode, earlier: Settings | undefined, others: SetNode[]): void {
  const references = referencesOf(set.settings);
  const added = references.filter((reference) => !referencesOf(earlier).includes(reference));
  if (added.length === 0) return;
  if (references.length > LIMITS.perSet)
    throw new Refusal(`A stack set can have at most ${LIMITS.perSet} dependencies`, "LimitExceededException");
  const sets = [set, ...others];
  for (const reference of added) {
    const dependency = find(sets, reference);
    if (!dependency && reference.includes(":"))
      throw new Refusal(`The stack set ${reference} in DependsOn does not exist in this account and region`);
    if (dependency && !isServiceManaged(dependency.settings))
      throw new Refusal(`The stack set ${reference} in DependsOn does not have the SERVICE_MANAGED permission model`);
    if (dependency && upstreamOf(dependency, sets).includes(set))
      throw new Refusal(`Circular dependency between stack sets: ${dependency.name} depends on ${set.name}`);
  }
  if (sets.flatMap(({ settings }) => dependenciesOf(settings, sets)).length > LIMITS.perAccount)
    throw new Refusal(
      `An account can have at most ${LIMITS.perAccount} dependencies between stack sets`,
      "LimitExceededException",
    );
}
