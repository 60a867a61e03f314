// The request that a custom resource's provider gets.
import type { JsonObject } from "../../../common/json.js";
import { asText, textAt } from "../../../common/values.js";
import type { ResourceTask } from "../../../crds/schemas/cloud-resource.js";
import { Refusal } from "../../../engine/errors.js";
import { display } from "../../../engine/values.js";
import type { Target } from "../../../provisioners/provisioner.js";
import { describeResource } from "../../../provisioners/recorded/resource.js";
import { PUBLIC_CATALOG } from "../../../provisioners/registry/catalog.js";

const MAX_TIMEOUT_SECONDS = 3600;

export function timeoutMs({ properties }: Target): number {
  const text = asText(properties.ServiceTimeout ?? MAX_TIMEOUT_SECONDS) ?? "";
  if (/^\d+$/.test(text) && +text >= 1 && +text <= MAX_TIMEOUT_SECONDS) return +text * 1000;
  throw new Refusal(`ServiceTimeout must be an integer from 1 to ${MAX_TIMEOUT_SECONDS}.`);
}

function stringified(properties: JsonObject): JsonObject {
  return JSON.parse(display(properties)) as JsonObject;
}

export function eventFor(
  task: ResourceTask,
  target: Target,
  previous: JsonObject | undefined,
  url: string,
): JsonObject {
  // As on AWS, a create that got no id is deleted under a made-up one.
  const physicalId = target.physicalId ?? describeResource(target, PUBLIC_CATALOG.model(target.type)).ref;
  return {
    RequestType: task.action,
    ServiceToken: textAt(target.properties, "ServiceToken") ?? "",
    ResponseURL: url,
    StackId: target.stackId,
    RequestId: task.id,
    LogicalResourceId: target.logicalId,
    ...(task.action !== "Create" && { PhysicalResourceId: physicalId }),
    ResourceType: target.type,
    ResourceProperties: stringified(target.properties),
    ...(previous && { OldResourceProperties: stringified(previous) }),
  };
}
