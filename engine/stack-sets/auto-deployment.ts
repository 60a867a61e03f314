// Queues operations for the accounts that have joined or left a set's units, in the order of the sets' dependencies.
// A change that has to wait is left unnoticed, and no operation ever waits. A set runs one operation at a time, so two
// that waited, one to create and one to delete, could block each other.
import type { OrganizationView } from "../../crds/organizations.js";
import { downstreamOf, type SetNode, upstreamOf } from "./dependencies.js";
import { type SetRun, siteOf } from "./run.js";
import { isUnfinished, type SetState, type Site, type StackInstance, type TargetedUnit } from "./state.js";
import { membershipChanges } from "./targets.js";

/** One account's failure is no reason to pass over the next. */
const PREFERENCES = {
  regionConcurrencyType: "PARALLEL",
  failureTolerancePercentage: 100,
  maxConcurrentPercentage: 100,
} as const;

interface Peer extends SetNode {
  state: SetState;
}

/** Sets in a cycle, which racing edits can make, do not wait for each other. */
function peersOf({ input, state, reads }: SetRun): { upstream: Peer[]; downstream: Peer[] } {
  const { self, others } = reads.neighbours();
  const asked = [self, ...others];
  const related = new Set([...upstreamOf(self, asked), ...downstreamOf(self, asked)]);
  const peerOf = (node: SetNode, stored: SetState): Peer => ({
    ...node,
    settings: stored.definition ?? {},
    state: stored,
  });
  // A spec may have been refused, so the order comes from the definitions that are in force.
  const own = peerOf(self, state);
  const loaded = [...related].filter(({ uid }) => uid !== input.uid).map((one) => peerOf(one, reads.stateOf(one.uid)));
  const [upstream, downstream] = [upstreamOf(own, [own, ...loaded]), downstreamOf(own, [own, ...loaded])];
  return {
    upstream: upstream.filter((peer) => !downstream.includes(peer)),
    downstream: downstream.filter((peer) => !upstream.includes(peer)),
  };
}

/** The accounts in which these sets are at work, or have changes of these kinds still to take up. */
function busyAccounts(peers: Peer[], view: OrganizationView, kinds: ("left" | "joined")[]): Set<string> {
  const sites = peers.flatMap(({ state }): Site[] => {
    const working = state.operations
      .filter(isUnfinished)
      .flatMap(({ items }) => items.filter(({ status }) => status === "PENDING" || status === "RUNNING"));
    if (!state.definition?.autoDeployment?.enabled) return working;
    const changes = membershipChanges(state, view);
    return [...working, ...kinds.flatMap((kind) => changes[kind])];
  });
  return new Set(sites.map(({ account }) => account));
}

/** A failed update does not count: what the stack had before is still there. */
function isMissing({ detailed, deployed }: StackInstance): boolean {
  return detailed === "INOPERABLE" || (deployed === undefined && (detailed === "FAILED" || detailed === "CANCELLED"));
}

function obstacleIn(account: string, upstream: Peer[]): string | undefined {
  const failed = upstream.find(({ state }) => state.instances.some((one) => one.account === account && isMissing(one)));
  return failed && `The stack set ${failed.name}, which this one depends on, has failed in the account ${account}.`;
}

/** The units' accounts as they are now, but for the departures and the arrivals that have to wait. */
function unitsNoticed(
  before: TargetedUnit[],
  now: TargetedUnit[],
  waiting: { left: Set<string>; joined: Set<string> },
): TargetedUnit[] {
  return now.map((unit) => {
    const was = before.find(({ unitId }) => unitId === unit.unitId)?.accounts ?? [];
    const present = unit.accounts.filter((account) => was.includes(account) || !waiting.joined.has(account));
    const lingering = was.filter((account) => waiting.left.has(account) && !present.includes(account));
    return { ...unit, accounts: [...present, ...lingering] };
  });
}

export function followOrganization(run: SetRun): void {
  const { state, reads } = run;
  const { view } = reads;
  if (!view || state.units.length === 0) return;
  const { left, joined, units } = membershipChanges(state, view);
  const { enabled, retainStacksOnAccountRemoval: retainStacks = false } = state.definition?.autoDeployment ?? {};
  if (!enabled || left.length + joined.length === 0) {
    state.units = units;
    return;
  }
  const { upstream, downstream } = peersOf(run);
  const among = (sites: Site[], busy: Set<string>): string[] =>
    sites.map(({ account }) => account).filter((account) => busy.has(account));
  // Stacks go in the reverse order, since a dependent one may still import from this one.
  const lingering = among(left, busyAccounts(downstream, view, ["left"]));
  const early = among(joined, busyAccounts(upstream, view, ["left", "joined"]));
  const waiting = { left: new Set(lingering), joined: new Set([...lingering, ...early]) };
  state.units = unitsNoticed(state.units, units, waiting);
  const going = left.filter(({ account }) => !waiting.left.has(account));
  const coming = joined.filter(({ account }) => !waiting.joined.has(account));
  run.enqueue("Delete", going.map(siteOf), { retainStacks, preferences: PREFERENCES });
  run.enqueue(
    "Create",
    coming.map((site) => ({ ...site, obstacle: obstacleIn(site.account, upstream) })),
    { preferences: PREFERENCES },
  );
}
