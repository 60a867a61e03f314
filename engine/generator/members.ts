// The list of resources that a generated template describes.
import type { ResourceDefinition } from "@aws-sdk/client-cloudformation";
import type { TemplateMember } from "../../crds/schemas/generator.js";
import { bracketed, Refusal } from "../errors.js";
import { LIMITS } from "../template/model.js";

const keyOf = ({ type, identifier }: Omit<TemplateMember, "logicalId">): string =>
  JSON.stringify([type, Object.entries(identifier).sort()]);

/** The type and the end of the identifier, such as `SQSQueueOrders`. */
function logicalIdFor({ type, identifier }: Omit<TemplateMember, "logicalId">, taken: Set<string>): string {
  const ends = Object.values(identifier).map((value) => value.split(/[/:]/).findLast(Boolean) ?? "");
  const words = [...type.split("::").slice(1), ...ends.flatMap((end) => end.split(/[^A-Za-z0-9]+/))];
  const base = words
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join("")
    .replace(/\W|_/g, "")
    .slice(0, 100);
  let logicalId = base;
  for (let count = 2; taken.has(logicalId); count++) logicalId = `${base}${count}`;
  return logicalId;
}

export function withMembers(
  present: TemplateMember[],
  added: ResourceDefinition[] = [],
  removed: string[] = [],
): TemplateMember[] {
  const unknown = removed.filter((name) => !present.some(({ logicalId }) => logicalId === name));
  if (unknown.length > 0) throw new Refusal(`The template has no resources ${bracketed(unknown)}.`);
  const members = present.filter(({ logicalId }) => !removed.includes(logicalId));
  const keys = new Set(members.map(keyOf));
  const taken = new Set([
    ...members.map(({ logicalId }) => logicalId),
    ...added.flatMap((one) => one.LogicalResourceId ?? []),
  ]);
  for (const { ResourceType: type = "", ResourceIdentifier: identifier = {}, LogicalResourceId: given } of added) {
    if (keys.has(keyOf({ type, identifier })))
      throw new Refusal(`The ${type} ${Object.values(identifier).join("|")} is in the template already.`);
    const logicalId = given ?? logicalIdFor({ type, identifier }, taken);
    if (!/^[A-Za-z0-9]{1,255}$/.test(logicalId)) throw new Refusal(`The logical id ${logicalId} is not alphanumeric.`);
    if (members.some((one) => one.logicalId === logicalId))
      throw new Refusal(`The logical id ${logicalId} is used twice.`);
    members.push({ logicalId, type, identifier });
    keys.add(keyOf({ type, identifier }));
    taken.add(logicalId);
  }
  if (members.length > LIMITS.resources)
    throw new Refusal(`A template can have at most ${LIMITS.resources} resources.`);
  return members;
}
