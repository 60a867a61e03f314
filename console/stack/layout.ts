// Lays a dependency graph out in bands, each below all that it needs. A wide band wraps, where a layered layout would
// shrink it until no label could be read.
interface Needy {
  logicalId: string;
  needs: string[];
}

export interface Cell {
  band: number;
  row: number;
  /** A row that is not full is centred, so this can be a half. */
  column: number;
}

function bandsOf(nodes: Needy[]): Needy[][] {
  const byId = new Map(nodes.map((node) => [node.logicalId, node]));
  const depths = new Map<string, number>();
  const depthOf = (id: string): number => {
    const depth = depths.get(id) ?? 1 + Math.max(-1, ...(byId.get(id)?.needs.map(depthOf) ?? []));
    depths.set(id, depth);
    return depth;
  };
  const bands: Needy[][] = [];
  for (const node of nodes) (bands[depthOf(node.logicalId)] ??= []).push(node);
  return bands.filter(Boolean);
}

export function layOut(nodes: Needy[], columns: number): Map<string, Cell> {
  const cells = new Map<string, Cell>();
  // Under what it needs, so that fewer lines cross.
  const pull = ({ needs }: Needy): number =>
    needs.reduce((sum, id) => sum + (cells.get(id)?.column ?? 0), 0) / (needs.length || 1);
  let top = 0;
  for (const [band, members] of bandsOf(nodes).entries()) {
    const rows = Math.ceil(members.length / columns);
    const margin = (columns - Math.ceil(members.length / rows)) / 2;
    for (const [index, { logicalId }] of members.toSorted((a, b) => pull(a) - pull(b)).entries())
      cells.set(logicalId, { band, row: top + (index % rows), column: margin + Math.floor(index / rows) });
    top += rows;
  }
  return cells;
}
