// As on AWS, a live resource carries the `aws:cloudformation:*` tags. We use them to tell which stack owns it.
import type { Target } from "../provisioner.js";

export type Tags = Record<string, string>;

const STACK_ID = "aws:cloudformation:stack-id";
const LOGICAL_ID = "aws:cloudformation:logical-id";

/** Marks a resource that Cloud Control made, which has no stack tags. */
const REQUEST = "aws:stackyard:request";

/** The stack name that the generated names of a resource derive from, if no stack has made it. */
export const NO_STACK = "cloudcontrol";

/** No stack has the resource, so a read reports all that is set on it, and not only what a template asks about. */
export function hasNoTemplate({ stackId }: Target): boolean {
  return stackId === "";
}

/** The resource exists, and no stack has made it. It may have no mark of an owner, and is known by its physical id. */
export function isAdopted({ stackName, currentPlace, physicalId }: Target): boolean {
  return physicalId !== undefined && stackName === NO_STACK && currentPlace?.stackName !== NO_STACK;
}

export function systemTags(target: Target): Tags {
  const { stackName, logicalId } = target.currentPlace ?? target;
  if (target.stackId === "") return target.physicalId === undefined ? { [REQUEST]: target.seed } : {};
  return { [STACK_ID]: target.stackId, "aws:cloudformation:stack-name": stackName, [LOGICAL_ID]: logicalId };
}

/** Whether these tags say that the resource is the target's. It tells a repeated create from a name conflict. */
export function isOwnedBy(target: Target, tags: Tags): boolean {
  // Cloud Control may act on any resource whose id it is given.
  if (target.stackId === "") return target.physicalId !== undefined || tags[REQUEST] === target.seed;
  return tags[STACK_ID] === target.stackId && tags[LOGICAL_ID] === (target.currentPlace ?? target).logicalId;
}

/** The keys that the last template set and this one drops. Tags added from outside are not among them. */
export function droppedKeys(previous: Tags, current: Tags): string[] {
  return Object.keys(previous).filter((key) => !Object.hasOwn(current, key));
}
