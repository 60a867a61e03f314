import type { z } from "zod";

/** The first few problems, each after a JSON pointer to its place. */
export function problemsIn({ issues }: z.ZodError): string {
  return issues
    .slice(0, 5)
    .map(({ path, message }) => `${["#", ...path].join("/")}: ${message}`)
    .join("; ");
}
