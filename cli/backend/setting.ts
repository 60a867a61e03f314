import type { Backends } from "../../crds/backends.js";
import { parseOrigin } from "../origin.js";

/** Stands for the moto that `stackyard dev` runs, until it has a port. */
export const MOTO = "moto";

function originOf(text: string, takesMoto: boolean): string | null {
  if (text === "none") return null;
  if (text === MOTO && takesMoto) return text;
  const url = parseOrigin(text);
  if (url) return url.origin;
  throw new Error(`'${text}' must be ${takesMoto ? "moto, " : ""}none or an HTTP URL with only a host and a port.`);
}

/** Reads a list such as `moto,dynamodb=http://localhost:8000,kinesis=none`. */
export function parseBackends(text: string, { takesMoto = false } = {}): Backends {
  const backends = new Map<string, string | null>();
  for (const item of text.split(",")) {
    const [, service = "*", choice = ""] = /^(?:([a-z0-9-]+)=)?(.*)$/s.exec(item.trim()) ?? [];
    if (backends.has(service))
      throw new Error(`Two backends are given for ${service === "*" ? "all services" : service}.`);
    backends.set(service, originOf(choice, takesMoto));
  }
  return backends;
}

export function readBackends(env: NodeJS.ProcessEnv): Backends {
  try {
    return parseBackends(env.STACKYARD_BACKEND || "none");
  } catch (error) {
    throw new Error(`STACKYARD_BACKEND: ${(error as Error).message}`, { cause: error });
  }
}
