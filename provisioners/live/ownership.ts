// A live resource carries CloudFormation's own tags, as on AWS. They also say whose it is.
import type { Target } from "../provisioner.js";

export type Tags = Record<string, string>;

const STACK_ID = "aws:cloudformation:stack-id";
const LOGICAL_ID = "aws:cloudformation:logical-id";

/** For a resource that Cloud Control makes, which has no stack to be known by. */
const REQUEST = "aws:stackyard:request";

export function systemTags(target: Target): Tags {
  const { stackName, logicalId } = target.heldAs ?? target;
  if (target.stackId === "") return target.physicalId === undefined ? { [REQUEST]: target.seed } : {};
  return { [STACK_ID]: target.stackId, "aws:cloudformation:stack-name": stackName, [LOGICAL_ID]: logicalId };
}

/** Tells a create that is being repeated from one that has met someone else's resource. */
export function isOwnedBy(target: Target, tags: Tags): boolean {
  // Cloud Control acts on whatever it is pointed at.
  if (target.stackId === "") return target.physicalId !== undefined || tags[REQUEST] === target.seed;
  return tags[STACK_ID] === target.stackId && tags[LOGICAL_ID] === (target.heldAs ?? target).logicalId;
}

/** The keys that the last template set and this one drops. Tags added from outside are not among them. */
export function droppedKeys(previous: Tags, current: Tags): string[] {
  return Object.keys(previous).filter((key) => !Object.hasOwn(current, key));
}
