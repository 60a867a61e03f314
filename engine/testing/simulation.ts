// Stands in for the controllers and the provisioners around the pure engine, with seeded bad luck.
import { locate } from "../../common/regions.js";
import type { StackEvent } from "../../crds/schemas/events.js";
import type { StackRequest, StackSpec } from "../../crds/schemas/stack.js";
import { accountSettingsSchema } from "../../crds/settings.js";
import { stackIdentity } from "../identity.js";
import { next } from "../lifecycle/next.js";
import type { EnginePorts, EngineReads, Observation, UnsentTask } from "../lifecycle/ports.js";
import { initialState, type StackState, type Task } from "../lifecycle/state.js";
import { isBusy } from "../lifecycle/statuses.js";
import type { Definition } from "../plan/definition.js";
import { recombine, separate } from "../secrets.js";
import { parseTemplate } from "../template/parse.js";
import { echo, FOREIGN_NAME, THING } from "./things.js";

const MAX_TURNS = 2000;

export const STACK = stackIdentity(locate("111122223333", "us-east-1"), "sim", "11111111-2222-3333-4444-555555555555");

/** A CloudResource and the resource behind it. */
export interface Held extends Observation {
  seed: string;
  logicalId: string;
  owned: boolean;
  task?: Task;
  /** What the service has. Absent until a create succeeds. */
  actual?: Definition;
}

interface Luck {
  /** The chance that a task fails: going forward, in a rollback, and when it deletes. */
  forward: number;
  rollback: number;
  delete: number;
}

export const NO_FAILURES: Luck = { forward: 0, rollback: 0, delete: 0 };

export class Simulation {
  state = initialState("2026-01-01T00:00:00.000Z");
  spec: StackSpec = { region: "us-east-1", requests: [] };
  now = 0;
  readonly events: StackEvent[] = [];
  /** By name. */
  readonly cloud = new Map<string, Held>();
  /** Every resource deleted, with the resources that were still there. */
  readonly deletions: { gone: Held; remaining: Held[]; status: StackState["status"] }[] = [];
  /** The chance that the operator dies at any one point. */
  crashiness = 0;
  luck = NO_FAILURES;
  type = THING;
  alarmStates: EngineReads["alarmStates"];
  private rejections = new Map<string, string>();

  constructor(private readonly random: () => number = () => 0.5) {
    const definition = { properties: { Value: "theirs" } };
    this.cloud.set(FOREIGN_NAME, { seed: "foreign", logicalId: "", owned: false, definition, actual: definition });
  }

  get owned() {
    return [...this.cloud.values()].filter(({ owned }) => owned);
  }

  get ports(): EnginePorts {
    const reads: EngineReads = {
      types: () => this.type,
      settings: accountSettingsSchema.parse({}),
      template: parseTemplate,
      checkServiceRole: () => undefined,
      requestedParameters: () => ({ parameters: this.spec.parameters ?? {} }),
      ssmParameter: () => undefined,
      sources: () => ({ missing: [] }),
      hasExport: () => true,
      hasSecret: () => true,
      lookup: () => "",
      checkExports: () => undefined,
      alarmStates: this.alarmStates,
      isMadeUp: () => false,
      nameHolders: (names) => names.map(({ key }) => (this.cloud.has(key[0]!) ? "unmanaged" : "none")),
      observe: ({ seed }) => this.owned.find((held) => held.seed === seed),
      presentAttributes: () => undefined,
      rejection: ({ id }) => this.rejections.get(id),
    };
    return {
      reads,
      // A template's text serves as its reference.
      templates: {
        storeRequested: () => this.spec.template!,
        storeNested: (url) => url,
        runTransforms: () => undefined,
      },
      hooks: { runOnStack: () => [] },
      reservations: { reserveImport: () => "", reserveExports: () => undefined },
    };
  }

  ask(request: Omit<StackRequest, "id">, changes: Partial<StackSpec> = {}) {
    const requests = [...this.spec.requests!, { ...request, id: `request-${this.spec.requests!.length}` }];
    this.spec = { ...this.spec, ...changes, requests };
  }

  /** One reconcile, which a crash can cut short before the commit or between sending any two tasks. */
  step() {
    const input = { stack: STACK, spec: this.spec, generation: 1, deleting: false, state: this.state, now: this.now++ };
    const step = next(input, this.ports);
    if (this.crashes()) return step;
    this.state = step.state;
    this.events.push(...step.events);
    this.rejections.clear();
    for (const unsent of step.unsentTasks) {
      if (this.crashes()) break;
      this.send(unsent);
    }
    return step;
  }

  /** Runs until the operation ends. `meddle` is called before each turn. */
  settle(meddle: (turn: number) => void = () => undefined) {
    for (let turn = 0; turn < MAX_TURNS; turn++) {
      meddle(turn);
      this.step();
      const handled = this.spec.requests!.every(({ id }) => this.state.handledRequests.includes(id));
      if (handled && !isBusy(this.state.status)) return this.state.status;
      for (const [name, held] of this.cloud) if (this.random() < 0.6) this.provision(name, held);
    }
    throw new Error(`stuck in ${this.state.status}`);
  }

  private crashes() {
    if (this.random() >= this.crashiness) return false;
    this.state = recombine(separate(this.state)) as StackState;
    this.rejections = new Map();
    return true;
  }

  private send({ instance, task, definition, logicalId }: UnsentTask) {
    const name = instance.key![0]!;
    const held = this.cloud.get(name);
    if (task.action === "Create" && held) this.rejections.set(task.id, `${name} already exists`);
    else if (task.action === "Create") {
      this.cloud.set(name, {
        seed: instance.seed,
        logicalId,
        owned: true,
        definition: definition!,
        task,
        taskId: task.id,
      });
    } else if (held?.seed !== instance.seed || !held.owned)
      throw new Error(`${task.action} of ${name}, which is not the stack's`);
    else if (task.action === "Release") Object.assign(held, { owned: false, task: undefined });
    else Object.assign(held, { definition: definition ?? held.definition, task, taskId: task.id, report: undefined });
  }

  private provision(name: string, held: Held) {
    const { task, report, definition } = held;
    if (!task || report?.phase === "Complete" || report?.phase === "Failed") return;
    const chance = task.action === "Delete" ? this.luck.delete : task.rollback ? this.luck.rollback : this.luck.forward;
    const physicalId = held.actual && `id-${held.seed}`;
    if (this.random() < 0.25) held.report = { phase: "Waiting", physicalId };
    else if (this.random() < chance) {
      // Some failures come after the change has been made.
      if (task.action !== "Delete" && this.random() < 0.5) held.actual = definition;
      held.report = { phase: "Failed", reason: "bad luck", physicalId: held.actual && `id-${held.seed}` };
    } else if (task.action === "Delete") {
      this.cloud.delete(name);
      const remaining = this.owned.map((other) => ({ ...other }));
      this.deletions.push({ gone: held, remaining, status: this.state.status });
    } else {
      held.actual = definition;
      held.report = {
        phase: "Complete",
        physicalId: `id-${held.seed}`,
        attributes: { Echo: echo(definition.properties.Value!) },
      };
    }
  }
}
