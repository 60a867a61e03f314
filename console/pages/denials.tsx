import type { VNode } from "preact";
import type { Denial, Views } from "../../api-gateway/console/views.js";
import { Await, formatTime, Note } from "../parts.js";
import { useView } from "../use-view.js";

const MODES = {
  enforce: undefined,
  audit: "The account's setting iam is audit, so what AWS would deny is listed here and let through.",
  off: "The account's setting iam is off, so nothing is being checked.",
};

const Statement = ({ of }: { of: object }): VNode => <pre>{JSON.stringify(of, undefined, 2)}</pre>;

function Entry({ denial }: { denial: Denial }): VNode {
  const { time, count, isEnforced, principal, action, resource, policyKind, deniedBy, remedy } = denial;
  return (
    <section class="cause denial">
      <h2>{action}</h2>
      <Note>
        <time>{formatTime(time)}</time>
        {count > 1 && `, ${count} times`}
        {!isEnforced && ", let through"}
      </Note>
      <p>
        By <code>{principal}</code> on <code>{resource}</code>.
      </p>
      <p>{deniedBy ? `The ${policyKind} ${deniedBy.policy} denies it:` : `No ${policyKind} allows it.`}</p>
      {deniedBy && <Statement of={deniedBy.statement} />}
      <p>
        To allow it, {deniedBy ? "narrow that statement, and have" : "add"} this in {remedy.place}:
      </p>
      <Statement of={remedy.statement} />
    </section>
  );
}

export function DenialsPage(): VNode {
  const list = ({ mode, denials }: Views["denials"]): VNode => (
    <>
      {MODES[mode] && <Note>{MODES[mode]}</Note>}
      {denials.length === 0 && <Note>Nothing has been denied in this account.</Note>}
      {denials.map((denial) => (
        <Entry key={denial.message + String(denial.isEnforced)} denial={denial} />
      ))}
    </>
  );
  return (
    <>
      <h1>Denials</h1>
      <Await view={useView("denials")}>{list}</Await>
    </>
  );
}
