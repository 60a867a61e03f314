// Which emulator stands behind each service that is not built in. The gateway and the operator must be told the same.

/** Origins by signing name, with `*` for every other service. Null stands for none. */
export type Backends = ReadonlyMap<string, string | null>;

export const NO_BACKENDS: Backends = new Map();

/** Seeds the ids that our own moto makes up for a request, so that it makes up the same ones after a restart. */
export const SEED_HEADER = "x-stackyard-seed";

/** Followed by a signing name. It answers with a text that changes whenever that service's backend has lost its state. */
export const EPOCH_PATH = "/_stackyard/epochs/";

export function backendFor(backends: Backends, signingName: string): string | undefined {
  return backends.get(backends.has(signingName) ? signingName : "*") ?? undefined;
}
