import type { VNode } from "preact";

interface Props {
  path?: string;
  before?: string;
  after?: string;
  warning?: string;
}

function indented(given: string): string {
  const value = given.replaceAll("{{changeSet:KNOWN_AFTER_APPLY}}", "(known after it is applied)");
  try {
    return /^[[{]/.test(value) ? JSON.stringify(JSON.parse(value), null, 2) : value;
  } catch {
    return value;
  }
}

export function Diff({ path, before, after, warning }: Props): VNode {
  return (
    <div class="diff">
      <p>
        <code>{path}</code> {warning && <span class="status undone">{warning}</span>}
      </p>
      {before !== undefined && <del>{indented(before)}</del>}
      {after !== undefined && <ins>{indented(after)}</ins>}
    </div>
  );
}
