// One type's entry in the contract, and the means to deploy it.
import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { CLOUD_RESOURCES } from "../../crds/kinds.js";
import { type Account, outputsOf } from "../support/account.js";

export interface Scene {
  /** The subject's `Ref`. */
  id: string;
  /** The `Ref` of each resource that it needs, and the subject's `attributes` by their names. */
  values: Record<string, string>;
  account: Account;
  /** An SDK client for the account. */
  client<Client>(Class: new (config: never) => Client): Client;
}

export interface Case {
  type: string;
  /** Tells apart several cases of one type. */
  variant?: string;
  /** Other resources of the template, by logical id. */
  needs?: Record<string, object>;
  /** What `Ref` looks like on AWS. */
  ref: RegExp;
  /** What these look like on AWS. */
  attributes?: Record<string, RegExp>;
  /** Reads the subject through its service's own API. Once it is gone, that gives undefined or a 4xx. */
  observe(scene: Scene): Promise<unknown>;
  /** Properties, and what `observe` must then match. The subject goes from the first to the second, and back. */
  states: [State, State];
  /** Going from one state to the other gives it another `Ref`. */
  replaces?: boolean;
  /** Every update gives it another `Ref`, and so does a rollback. */
  changesRef?: boolean;
  /** moto can change nothing of it, so both states are the same. */
  isFixed?: boolean;
  /** As on AWS, its delete leaves it in place. */
  staysUntilParentGoes?: boolean;
  /** As on AWS, its delete leaves the account's setting as it is. */
  staysForGood?: boolean;
  /** The status reason, where there must be one. */
  note?: RegExp;
  /** The property that its service does not give back as it was written, which makes its drift UNKNOWN. */
  uncompared?: string;
  /** The same, by logical id, for the resources that it needs. */
  uncomparedInNeeds?: Record<string, string>;
  /** The dotted paths in the second state that a read with no template cannot give as they were written. */
  unread?: string[];
  /** What a restart of moto must report as lost. */
  notRestored?: RegExp;
}

export type State = [properties: object, seen: object];

export const STACK = "app";
export const OPTIONS = { Capabilities: ["CAPABILITY_NAMED_IAM" as const] };

const folder = new URL("cases/", import.meta.url);
const files = readdirSync(folder).map(async (name) => (await import(new URL(name, folder).href)).default as Case[]);
export const CASES = (await Promise.all(files))
  .flat()
  .map((one) => ({ ...one, title: `${one.type} ${one.variant ?? ""}`.trim() }));

const outputName = (attribute: string) => `Attribute${attribute.replace(/\W/g, "")}`;

/** Without a state, it has only what the subject needs. */
export function templateOf({ type, needs = {}, attributes = {} }: Case, state?: State, more = {}) {
  const subject = state && { Subject: { Type: type, DependsOn: Object.keys(needs), Properties: state[0] } };
  const outputs = Object.keys(state ? attributes : {}).map((name) => [
    outputName(name),
    // Encoded, since an output that names an API or a site is given in another form than the attribute.
    { Value: { "Fn::Base64": { "Fn::GetAtt": ["Subject", name] } } },
  ]);
  const Resources = { Filler: { Type: "AWS::CDK::Metadata" }, ...needs, ...subject, ...more };
  return { Resources, ...(outputs.length > 0 && { Outputs: Object.fromEntries(outputs) }) };
}

/** Fails with the reasons of the resources that did. */
export async function expectStatus(
  account: Account,
  stack: { StackId?: string; StackStatus?: string },
  status: string,
) {
  const events = await account.events(stack.StackId!);
  const failures = events
    .filter((event) => event.ResourceStatus!.endsWith("FAILED") && event.LogicalResourceId !== "Spoiler")
    .map((event) => `${event.LogicalResourceId}: ${event.ResourceStatusReason}`);
  expect({ status: stack.StackStatus, failures }).toEqual({ status, failures: [] });
}

export async function sceneOf(account: Account, { attributes = {} }: Case): Promise<Scene> {
  const [resources, stack] = await Promise.all([account.resources(STACK), account.describe(STACK)]);
  const values = Object.fromEntries([
    ...Object.entries(resources).map(([name, { PhysicalResourceId }]) => [name, PhysicalResourceId]),
    ...Object.keys(attributes).map((name) => [
      name,
      Buffer.from(outputsOf(stack)[outputName(name)] ?? "", "base64").toString(),
    ]),
  ]);
  return { id: values.Subject, values, account, client: (Class) => account.client(Class) };
}

export async function subjectOf(account: Account) {
  const items = await account.kube.list(CLOUD_RESOURCES, { namespace: account.namespace });
  return items.find(({ spec }) => spec.logicalId === "Subject")!;
}

export async function expectGone({ observe }: Case, scene: Scene) {
  const seen = await observe(scene).catch((error) => {
    if (error.name === "BackendFailure" || !(error.$metadata?.httpStatusCode < 500)) throw error;
  });
  expect(seen, `${scene.id} is still there`).toBeUndefined();
}
