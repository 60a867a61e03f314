// Reconciles StackSets. A step advances each running instance's Stack, gives the outcomes to the engine's `nextForSet`,
// and stores the new state in the StackSetLedger.
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { regionalArn } from "../../common/arns.js";
import { locate, type Location } from "../../common/regions.js";
import { setUidOf } from "../../crds/identities.js";
import { ANNOTATIONS } from "../../crds/schemas/common.js";
import { stackNameSchema } from "../../crds/schemas/deployment.js";
import type { StackSetLedger } from "../../crds/schemas/records.js";
import { STACK_SET_FINALIZER, type StackSet, type StackSetStatus } from "../../crds/schemas/stack-set.js";
import { replay } from "../../engine/replay.js";
import { recombine, separate } from "../../engine/secrets.js";
import { isServiceManaged } from "../../engine/stack-sets/checks.js";
import { nextForSet } from "../../engine/stack-sets/next.js";
import type { Outcome } from "../../engine/stack-sets/run.js";
import {
  type GateResult,
  initialSetState,
  instanceAt,
  instanceStatus,
  isUnfinished,
  type Item,
  setDriftStatus,
  setNameOf,
  type SetState,
  siteKey,
} from "../../engine/stack-sets/state.js";
import { withFinalizer } from "../../kube/finalizers.js";
import { keyOf, type KubeObject, oldestFirst } from "../../kube/objects.js";
import { saveStatus } from "../../kube/status.js";
import { namespaceOf, type WorkQueue } from "../../kube/work-queue.js";
import { accountIdOf, isTerminating } from "../accounts.js";
import { conditionsFor, type ConditionSummary } from "../conditions.js";
import { controllerQueue, type QueueDeps } from "../controller-queue.js";
import type { Cached } from "../deps.js";
import type { EngineDeps } from "../stacks/run-engine.js";
import { hasListeners, offerStatusEvents, type StatusEventDeps } from "../status-events.js";
import { setPorts } from "./engine-ports.js";
import { GateCalls } from "./gate-calls.js";
import { invokeGate } from "./gate.js";
import { advanceInstance } from "./instances.js";
import { setStatusEvents } from "./status-events.js";

const CONCURRENCY = 8;
const INSTANCES_AT_ONCE = 8;

type Deps = StatusEventDeps & EngineDeps & QueueDeps & Cached<"detections" | "organizations" | "stackSets">;

function conditionSummaryOf({ operations, failure }: SetState): ConditionSummary {
  if (operations.some(isUnfinished)) return { phase: "reconciling", reason: "Running" };
  return failure === undefined
    ? { phase: "ready", reason: "Succeeded" }
    : { phase: "stalled", reason: "Failed", message: failure };
}

function statusOf(set: StackSet, state: SetState, waiting: boolean): StackSetStatus {
  const statuses = state.instances.map((instance) => instanceStatus(instance, state));
  const count = (status: string): number => statuses.filter((one) => one === status).length;
  const operation = state.operations.find(isUnfinished) ?? state.operations.at(-1);
  return {
    stackSetId: `${setNameOf(set)}:${setUidOf(set)}`,
    operation: operation && { id: operation.id, action: operation.kind, status: operation.status },
    busy: state.operations.some(isUnfinished) || undefined,
    waiting: waiting || undefined,
    instances: {
      total: statuses.length,
      current: count("CURRENT"),
      outdated: count("OUTDATED"),
      inoperable: count("INOPERABLE"),
    },
    driftStatus: setDriftStatus(state),
    handledRequests: state.handledRequests,
    observedGeneration: set.metadata.generation,
    conditions: conditionsFor(set, conditionSummaryOf(state)),
  };
}

export class StackSetController {
  readonly queue: WorkQueue;
  private readonly gates = new GateCalls((key) => this.queue.add(key));
  /** The keys of the sets whose last step looked at another set's state, and so may be waiting for it. */
  private readonly onlookers = new Set<string>();

  constructor(private readonly deps: Deps) {
    const options = { controller: "stack-set", concurrency: CONCURRENCY, objects: deps.stackSets };
    this.queue = controllerQueue(deps, options, (key) => this.reconcile(key));
    deps.stackSets.onChange((set) => {
      // If this object has gone, another with the same stack set name may now take the name.
      for (const namesake of [set, ...this.namesakes(set)]) this.queue.add(keyOf(namesake));
      this.wakeOnlookers(set);
    });
    const wakeSet = ({ metadata }: KubeObject): void => {
      const key = metadata.annotations?.[ANNOTATIONS.stackSet]?.replace(/\/[^/]*$/, "") ?? "";
      if (deps.stackSets.get(key)) this.queue.add(key);
    };
    deps.stacks.onChange(wakeSet);
    deps.detections.onChange(wakeSet);
    deps.organizations.onChange(({ metadata }) => {
      const namespace = metadata.ownerReferences?.[0]?.name ?? "";
      for (const set of deps.stackSets.group(namespace)) if (isServiceManaged(set.spec)) this.queue.add(keyOf(set));
    });
  }

  private wakeOnlookers({ metadata }: StackSet): void {
    for (const key of this.onlookers) if (namespaceOf(key) === metadata.namespace) this.queue.add(key);
  }

  private async stateIn(ledger: StackSetLedger | undefined): Promise<SetState> {
    return ledger ? (recombine(await this.deps.setLedgers.open(ledger)) as SetState) : initialSetState();
  }

  private namesakes(set: StackSet): StackSet[] {
    return this.deps.stackSets
      .group(set.metadata.namespace)
      .filter((other) => other.spec.region === set.spec.region && setNameOf(other) === setNameOf(set));
  }

  private nameProblemOf(set: StackSet): string | undefined {
    if (set.status?.stackSetId) return undefined;
    if (!stackNameSchema.safeParse(setNameOf(set)).success)
      return `${setNameOf(set)} is not a valid stack set name. Set spec.stackSetName to one that matches [a-zA-Z][-a-zA-Z0-9]*`;
    const namesakes = this.namesakes(set).sort(oldestFirst);
    const holder = namesakes.find(({ status }) => status?.stackSetId) ?? namesakes[0];
    return holder === set ? undefined : `StackSet already exists, as the object ${holder?.metadata.name ?? ""}`;
  }

  private async reconcile(key: string): Promise<number | undefined> {
    const { stackSets } = this.deps;
    const found = stackSets.get(key);
    this.onlookers.delete(key);
    if (!found) {
      this.gates.keepOnly(key, []);
      return undefined;
    }
    const nameProblem = this.nameProblemOf(found);
    // When the set's namespace is deleted, its instances stay: they are other accounts' stacks.
    const abandoned = isTerminating(this.deps, found.metadata.namespace);
    const set = await withFinalizer(stackSets, found, STACK_SET_FINALIZER, !abandoned && !nameProblem);
    if (set.metadata.finalizers?.includes(STACK_SET_FINALIZER)) return this.step(set);
    if (nameProblem && !abandoned) {
      const conditions = conditionsFor(set, { phase: "stalled", reason: "InvalidName", message: nameProblem });
      await saveStatus(stackSets, set, { observedGeneration: set.metadata.generation, conditions });
    }
    return undefined;
  }

  private async outcomesFor(set: StackSet, home: Location, state: SetState): Promise<Map<string, Outcome>> {
    const { definition } = state;
    const operation = state.operations.find(isUnfinished);
    const outcomes = new Map<string, Outcome>();
    const gateId = (item: Item): string => `${setUidOf(set)}/${operation?.id ?? ""}/${siteKey(item)}`;
    const atGates = operation?.items.filter(({ status, gate }) => status === "RUNNING" && !gate) ?? [];
    this.gates.keepOnly(keyOf(set), atGates.map(gateId));
    if (!operation || !definition) return outcomes;
    const { deps } = this;
    const limit = pLimit(INSTANCES_AT_ONCE);
    const advancing = operation.items.map(async (item) => {
      const instance = item.status === "RUNNING" && instanceAt(state, item);
      if (!instance) return;
      const askGate = (): GateResult | undefined =>
        this.gates.resultOf(keyOf(set), gateId(item), (signal) => invokeGate(deps, home, definition, item, signal));
      const instanceOp = { deps, set, home, definition, operation, instance, askGate };
      outcomes.set(siteKey(item), await limit(() => advanceInstance(instanceOp, item)));
    });
    // Wait for all before throwing, so that none is still running when the next step starts.
    await Promise.allSettled(advancing);
    await Promise.all(advancing);
    return outcomes;
  }

  private async step(set: StackSet): Promise<number | undefined> {
    const { deps } = this;
    const { metadata, spec } = set;
    const [{ namespace, generation = 0 }, uid] = [metadata, setUidOf(set)];
    const home = locate(await accountIdOf(deps, namespace), spec.region);
    const ledger = await deps.setLedgers.get(namespace, uid);
    const before = await this.stateIn(ledger);
    const stored = ledger && separate(before);
    const outcomes = await this.outcomesFor(set, home, before);
    const name = setNameOf(set);
    const input = {
      name,
      uid,
      spec,
      generation,
      deleting: Boolean(metadata.deletionTimestamp),
      state: before,
      outcomes,
      time: new Date().toISOString(),
    };
    const loadState = async (otherUid: string): Promise<SetState> => {
      this.onlookers.add(keyOf(set));
      return this.stateIn(await deps.setLedgers.get(namespace, otherUid));
    };
    const state = await replay((read) => nextForSet(input, setPorts(deps, set, home, read, loadState)));
    const unsealed = separate(state);
    const hasChanged = !isDeepStrictEqual(unsealed, stored);
    const { definition, deletedAt } = state;
    if (hasChanged)
      await deps.setLedgers.write(
        {
          namespace,
          uid,
          stackSetName: name,
          region: spec.region,
          state: unsealed,
          templateRef: definition?.templateRef,
          deletedAt,
        },
        ledger,
      );
    if (hasChanged) this.wakeOnlookers(set);
    if (hasChanged && hasListeners(deps, namespace, spec.region)) {
      const arn = regionalArn(home, "cloudformation", `stackset/${name}:${uid}`);
      await offerStatusEvents(deps, home, setStatusEvents(arn, before, state));
    }
    if (deletedAt) await deps.stackSets.remove(set, STACK_SET_FINALIZER);
    else
      await saveStatus(
        deps.stackSets,
        set,
        statusOf(
          set,
          state,
          [...outcomes.values()].some(({ waiting }) => waiting),
        ),
      );
    return hasChanged ? 0 : undefined;
  }
}
