// The second name that SetAlias gives a stack.
import { without } from "../common/records.js";
import { stackKey } from "./names.js";
import { ANNOTATIONS, LABELS } from "./schemas/common.js";
import type { Stack } from "./schemas/stack.js";

/** A deleted stack has none. */
export function aliasOf({ metadata, status }: Stack): string | undefined {
  return status?.stackStatus === "DELETE_COMPLETE" ? undefined : metadata.annotations?.[ANNOTATIONS.alias];
}

/** Undefined takes the alias off. */
export function withAlias(stack: Stack, alias: string | undefined): Stack {
  const { metadata, spec } = stack;
  const labels = {
    ...without(metadata.labels ?? {}, [LABELS.aliasKey]),
    ...(alias && { [LABELS.aliasKey]: stackKey(spec.region, alias) }),
  };
  const annotations = {
    ...without(metadata.annotations ?? {}, [ANNOTATIONS.alias]),
    ...(alias && { [ANNOTATIONS.alias]: alias }),
  };
  return { ...stack, metadata: { ...metadata, labels, annotations } };
}
