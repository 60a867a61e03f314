// Refuses resource types that are not in the registry, unless the account's settings ask for stubs.
import type { TypeCatalog } from "../../crds/resource-type.js";
import type { AccountSettings } from "../../crds/settings.js";
import { bracketed, formatError, type Refusal } from "../errors.js";
import { modulesIn, type Template } from "../template/model.js";

/** Each suggestion searches the whole registry. */
const MAX_SUGGESTIONS = 3;

export interface ExistingResource {
  logicalId: string;
  type: string;
}

/** AWS's words, and then what was probably meant. */
export function unrecognizedTypes(names: string[], types: TypeCatalog, ...advice: string[]): Refusal {
  const suggestions = names.slice(0, MAX_SUGGESTIONS).flatMap((name) => types(name).suggestion?.() ?? []);
  const ours = [...suggestions, ...advice].join(" ");
  return formatError(`Unrecognized resource types: ${bracketed(names)}${ours && `. Stackyard: ${ours}`}`);
}

/** A stub among `existing` passes, so that a stack which was deployed under `record` can still be updated. */
export function checkTypesExist(
  template: Template,
  { types, settings }: { types: TypeCatalog; settings: AccountSettings },
  existing: ExistingResource[] = [],
): void {
  const { resources, needsModules } = template;
  // The modules that the account has have been expanded by now.
  if (needsModules) throw unrecognizedTypes(modulesIn(template), types);
  if (settings.unsupportedTypes === "record") return;
  const existingTypes = new Map(existing.map(({ logicalId, type }) => [logicalId, type]));
  const unknown = [...resources].flatMap(([logicalId, { type }]) =>
    types(type).known || existingTypes.get(logicalId) === type ? [] : type,
  );
  if (unknown.length === 0) return;
  throw unrecognizedTypes([...new Set(unknown)], types, "To deploy a stub instead, set unsupportedTypes to record.");
}
