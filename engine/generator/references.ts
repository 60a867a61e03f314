// Makes the resources of a generated template refer to each other, where one holds another's id or ARN.
import type { Json, JsonObject } from "../../common/json.js";
import { mapValues } from "../../common/records.js";
import { isObject } from "../values.js";

export interface Described {
  logicalId: string;
  properties: JsonObject;
  /** What `Ref` gives. */
  physicalId: string;
  /** What `Fn::GetAtt` gives for `Arn`, if the type has that. */
  arn?: string;
  /** The properties that are its own name or its tags. Those stay text, whatever else is called the same. */
  ownProperties: string[];
}

/** A plain name could be anything's, so it counts only in a property that is named like a reference. */
const REFERRING = /(Id|Name|Arn|ARN|Identifier|Bucket|Queue|Role|Topic|Group|User)s?$/;

/** By logical id. A reference that would close a cycle stays text. */
export function withReferences(resources: Described[]): Map<string, JsonObject> {
  const targets = new Map<string, { logicalId: string; reference: JsonObject } | undefined>();
  const offer = (text: string, logicalId: string, reference: JsonObject): void =>
    void targets.set(text, targets.has(text) ? undefined : { logicalId, reference });
  for (const { logicalId, physicalId, arn } of resources) {
    offer(physicalId, logicalId, { Ref: logicalId });
    if (arn !== undefined && arn !== physicalId) offer(arn, logicalId, { "Fn::GetAtt": [logicalId, "Arn"] });
  }
  const needs = new Map(resources.map(({ logicalId }) => [logicalId, new Set<string>()]));
  const reaches = (from: string, to: string): boolean => {
    const seen = new Set([from]);
    for (const name of seen) needs.get(name)?.forEach((next) => seen.add(next));
    return seen.has(to);
  };
  const linked = (user: string, value: Json, key: string): Json => {
    if (Array.isArray(value)) return value.map((item) => linked(user, item, key));
    if (isObject(value)) return "Ref" in value ? value : mapValues(value, (member, name) => linked(user, member, name));
    const target =
      typeof value === "string" && (/^(arn|https?):/.test(value) || REFERRING.test(key))
        ? targets.get(value)
        : undefined;
    if (!target || reaches(target.logicalId, user)) return value;
    needs.get(user)?.add(target.logicalId);
    return target.reference;
  };
  return new Map(
    resources.map(({ logicalId, properties, ownProperties }) => [
      logicalId,
      mapValues(properties, (value, name) => (ownProperties.includes(name) ? value : linked(logicalId, value, name))),
    ]),
  );
}
