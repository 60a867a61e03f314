// IAM's actions and AWS's managed policies, as hack/compile-iam.ts has written them.
import { createRequire } from "node:module";
import { own } from "../../common/records.js";

const require = createRequire(import.meta.url);

const byLowerCase = new Map<string, Map<string, string>>();

/** The names of a service's actions, by their lower-case form. `service` is their prefix, such as `sqs`. */
export function iamActionsOf(service: string): ReadonlyMap<string, string> {
  const names = own(require("#registry/iam.actions.json") as Record<string, string[]>, service);
  if (!names) return new Map();
  const actions = byLowerCase.get(service) ?? new Map(names.map((name) => [name.toLowerCase(), name]));
  byLowerCase.set(service, actions);
  return actions;
}

/** As IAM spells it, such as `ec2:CreateVpc`. Undefined if there is no such action. */
export function findIamAction(service: string, name: string): string | undefined {
  const found = iamActionsOf(service).get(name.toLowerCase());
  return found && `${service}:${found}`;
}

/** Its document as JSON text. Undefined if it is newer than this release. */
export function awsManagedPolicy(name: string): string | undefined {
  return own(require("#registry/iam.policies.json") as Record<string, string>, name);
}
