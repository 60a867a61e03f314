// One stack name, the random operations on it, and what they must lead to.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { type Account, outputsOf } from "../support/account.js";
import type { Roll } from "../support/dice.js";
import { KINDS, templateOf, type Thing, type Things } from "./things.js";

const PATIENCE_MS = 180_000;
const SLOTS = ["A", "B", "C", "D", "E", "F"];

/** Repeats a call while a part is down, as a client would. A refusal is thrown. */
export async function persist<T>(call: () => Promise<T>, isDone: (answer: T) => boolean = () => true) {
  let last: unknown;
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(250)) {
    try {
      const answer = (last = await call());
      if (isDone(answer)) return answer;
    } catch (error) {
      const status = (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
      if (status !== undefined && status !== 200 && status !== 503) throw error;
      last = error;
    }
  }
  throw new Error(`Still not done: ${last instanceof Error ? last.message : JSON.stringify(last)}`);
}

export class Subject {
  things: Things = {};
  stackId?: string;
  /** Each operation's token and the status that it must end in, by stack id. */
  readonly history = new Map<string, string[]>();
  private isUpdatable = false;
  private revision = 0;
  private deployedRevision = 0;

  constructor(
    readonly account: Account,
    readonly name: string,
    private readonly roll: Roll,
  ) {}

  /** Runs one operation to its end, and gives the status that it ended in. */
  async operate() {
    const token = randomUUID();
    const deletes = this.stackId !== undefined && (!this.isUpdatable || this.roll(6) === 0);
    const [stackId, expected] = await (deletes ? this.delete(token) : this.deploy(token));
    this.history.set(stackId, [...(this.history.get(stackId) ?? []), `${token} ${expected}`]);
    const stack = await persist(
      () => this.account.describe(stackId),
      ({ StackStatus }) => !StackStatus!.endsWith("_IN_PROGRESS"),
    );
    if (stack.StackStatus !== expected) {
      const events = await persist(() => this.account.events(stackId));
      const failed = events.filter(({ ResourceStatus }) => ResourceStatus!.endsWith("_FAILED")).slice(-3);
      expect(stack.StackStatus, JSON.stringify(failed)).toBe(expected);
    }
    if (this.isUpdatable) expect(outputsOf(stack).Revision).toBe(String(this.deployedRevision));
    return expected;
  }

  private async delete(ClientRequestToken: string) {
    const StackName = this.stackId!;
    await persist(() => this.account.cfn.deleteStack({ StackName, ClientRequestToken }));
    Object.assign(this, { things: {}, stackId: undefined, isUpdatable: false });
    return [StackName, "DELETE_COMPLETE"] as const;
  }

  private async deploy(token: string) {
    const [things, isDoomed, isNew] = [this.changed(), this.roll(4) === 0, this.stackId === undefined];
    const TemplateBody = templateOf(this.name, things, ++this.revision, isDoomed);
    const stackId = (this.stackId = await this.submit(TemplateBody, token, isNew));
    if (isDoomed) return [stackId, isNew ? "ROLLBACK_COMPLETE" : "UPDATE_ROLLBACK_COMPLETE"] as const;
    Object.assign(this, { things, isUpdatable: true, deployedRevision: this.revision });
    return [stackId, isNew ? "CREATE_COMPLETE" : "UPDATE_COMPLETE"] as const;
  }

  private async submit(TemplateBody: string, ClientRequestToken: string, isNew: boolean) {
    const { cfn } = this.account;
    const common = { StackName: this.name, TemplateBody };
    if (this.roll(2) === 0) {
      const input = { ...common, ClientRequestToken };
      return (await persist(() => (isNew ? cfn.createStack(input) : cfn.updateStack(input)))).StackId!;
    }
    const input = { ...common, ChangeSetName: `c${this.revision}`, ClientToken: ClientRequestToken };
    const { Id: ChangeSetName, StackId } = await persist(() =>
      cfn.createChangeSet({ ...input, ChangeSetType: isNew ? "CREATE" : "UPDATE" }),
    );
    await persist(
      () => cfn.describeChangeSet({ ChangeSetName }),
      ({ Status }) => Status === "CREATE_COMPLETE",
    );
    await persist(() => cfn.executeChangeSet({ ChangeSetName, ClientRequestToken }));
    return StackId!;
  }

  /** Adds, removes, modifies and replaces some. A slot keeps its kind, as AWS requires. */
  private changed() {
    const { roll } = this;
    const kinds = Object.keys(KINDS) as Thing["kind"][];
    const next: Things = {};
    for (const [index, slot] of SLOTS.entries()) {
      const fresh = { kind: kinds[roll(kinds.length)]!, value: 1 + roll(99), generation: this.revision };
      const thing = this.things[slot] ?? { ...fresh, dependsOn: SLOTS[roll(index + 1) - 1] };
      const choices = [undefined, thing, { ...thing, value: fresh.value }, { ...thing, generation: this.revision }];
      const chosen = choices[roll(choices.length)];
      if (chosen) next[slot] = chosen;
    }
    return next;
  }
}
