// The layout around every page: the top bar and the list of stacks.
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Overview, StackRow } from "../../api-gateway/console/views.js";
import { Await, Note, Sign, Status, Table, toneOf } from "../parts.js";
import { linkTo, type Route } from "../route.js";
import { useView } from "../use-view.js";
import { DenialsPage } from "./denials.js";
import { StackPage } from "./stack.js";
import { StackSetPage } from "./stack-set.js";

const THEME = "stackyard.theme";

interface PickerProps {
  label: string;
  value: string;
  options: [value: string, text: string][];
  onPick: (value: string) => void;
}

function Picker({ label, value, options, onPick }: PickerProps): VNode {
  const all = options.some(([one]) => one === value) ? options : [[value, value], ...options];
  return (
    <label>
      {label}{" "}
      <select value={value} onChange={(event) => onPick(event.currentTarget.value)}>
        {all.map(([one, text]) => (
          <option key={one} value={one}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

function ThemePicker(): VNode {
  const [theme, setTheme] = useState(localStorage.getItem(THEME) ?? "system");
  useEffect(() => {
    localStorage.setItem(THEME, theme);
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return (
    <Picker
      label="Theme"
      value={theme}
      options={["system", "light", "dark"].map((one) => [one, one])}
      onPick={setTheme}
    />
  );
}

function Bar({ route, overview, onSignOut }: Props & { overview: Overview | undefined }): VNode {
  const go = (to: Partial<Route>): void => location.assign(linkTo(to));
  const { accountId = route.account, accounts = [], regions = [] } = overview ?? {};
  return (
    <header>
      <a class="brand" href={linkTo({})}>
        Stackyard
      </a>
      <Picker
        label="Account"
        value={accountId}
        options={accounts.map(({ id, namespace }) => [id, namespace.includes(id) ? id : `${id} ${namespace}`])}
        onPick={(account) => go({ account })}
      />
      <Picker
        label="Region"
        value={route.region}
        options={regions.map((one) => [one, one])}
        onPick={(region) => go({ region })}
      />
      <a href={linkTo({ page: "denials" })} aria-current={route.page === "denials" ? "page" : undefined}>
        Denials
      </a>
      <ThemePicker />
      {onSignOut && <button onClick={onSignOut}>Sign out</button>}
    </header>
  );
}

/** Shortens a nested stack's name, `<parent>-<logical id>-<suffix>`, to its logical id. */
function shortName({ name }: StackRow, parent: StackRow | undefined): string {
  return parent && name.startsWith(`${parent.name}-`) ? name.slice(parent.name.length + 1).replace(/-\w+$/, "") : name;
}

function Tree({
  level,
  all,
  parent,
  open,
}: {
  level: StackRow[];
  all: StackRow[];
  parent?: StackRow;
  open?: string;
}): VNode | null {
  if (level.length === 0) return null;
  return (
    <ul>
      {level
        .toSorted((a, b) => a.name.localeCompare(b.name))
        .map((stack) => (
          <li key={stack.id}>
            <a
              href={linkTo({ stack: stack.id })}
              title={stack.name}
              aria-current={stack.id === open ? "page" : undefined}
            >
              <Sign status={stack.status} /> {shortName(stack, parent)}
            </a>
            <Tree level={all.filter(({ parentId }) => parentId === stack.id)} all={all} parent={stack} open={open} />
          </li>
        ))}
    </ul>
  );
}

function rootsOf(stacks: StackRow[]): StackRow[] {
  const ids = new Set(stacks.map(({ id }) => id));
  return stacks.filter(({ parentId }) => !ids.has(parentId ?? ""));
}

const isDeleted = ({ status }: StackRow): boolean => status === "DELETE_COMPLETE";

function Lists({ overview: { stacks, stackSets }, route }: { overview: Overview; route: Route }): VNode {
  const roots = rootsOf(stacks);
  const deleted = roots.filter(isDeleted);
  return (
    <>
      <h2>Stacks</h2>
      <Tree level={roots.filter((one) => !isDeleted(one))} all={stacks} open={route.stack} />
      {stackSets.length > 0 && <h2>Stack sets</h2>}
      <ul>
        {stackSets.map((set) => (
          <li key={set}>
            <a href={linkTo({ set })} aria-current={set === route.set ? "page" : undefined}>
              {set}
            </a>
          </li>
        ))}
      </ul>
      {deleted.length > 0 && (
        <details>
          <summary>Deleted ({deleted.length})</summary>
          <Tree level={deleted} all={stacks} open={route.stack} />
        </details>
      )}
    </>
  );
}

/** Lists the root stacks, with failed and rolled-back ones first. */
function Home({ overview: { stacks, regions } }: { overview: Overview }): VNode {
  const rank = ({ status }: StackRow): number => ["bad", "undone", "busy", "good", "quiet"].indexOf(toneOf(status));
  const live = rootsOf(stacks)
    .filter((one) => !isDeleted(one))
    .sort((a, b) => rank(a) - rank(b));
  const rows = live.map(({ id, name, status }) => [
    <a href={linkTo({ stack: id })}>{name}</a>,
    <Status status={status} />,
  ]);
  return (
    <>
      <h1>Stacks</h1>
      <Table
        head={["Stack", "Status"]}
        rows={rows}
        empty="This account has no stacks in this region. One that you deploy appears here."
      />
      {rows.length === 0 && regions.length > 0 && <Note>It has used {regions.join(", ")}.</Note>}
    </>
  );
}

interface Props {
  route: Route;
  onSignOut?: () => void;
}

export function Shell({ route, onSignOut }: Props): VNode {
  const view = useView("overview");
  const main = useRef<HTMLElement>(null);
  const page = route.stack ?? route.set ?? (route.page === "denials" ? route.page : undefined);
  // Move the focus to the opened page, so that a keyboard user need not tab through the rest of the list.
  useEffect(() => (page ? main.current?.focus() : undefined), [page]);
  return (
    <>
      <Bar route={route} overview={view.data} onSignOut={onSignOut} />
      <nav aria-label="Stacks">{view.data && <Lists overview={view.data} route={route} />}</nav>
      <main ref={main} tabIndex={-1}>
        {route.stack && <StackPage key={route.stack} id={route.stack} tab={route.tab} />}
        {route.set && <StackSetPage name={route.set} reachable={view.data?.accounts.map(({ id }) => id) ?? []} />}
        {page === route.page && page && <DenialsPage />}
        {!page && <Await view={view}>{(overview) => <Home overview={overview} />}</Await>}
      </main>
    </>
  );
}
