import type { Lambda } from "@aws-sdk/client-lambda";
import { digest } from "../../../crds/names.js";
import { OWNER_HEADER } from "../../../crds/owner-header.js";
import { fenced } from "../../live/clients.js";
import { clientConfig, type Connection } from "../../live/connection.js";
import { ignoring } from "../../live/errors.js";
import { isAdopted } from "../../live/ownership.js";
import type { Target } from "../../provisioner.js";

/**
 * A client for what cannot be tagged, such as aliases and versions. It sends `OWNER_HEADER`, so the service marks what
 * it makes as this target's, and lets it read and delete only that. What a stack has imported has no such mark.
 */
export async function ownerScopedClient(connection: Connection, target: Target): Promise<Lambda> {
  const client = new (await import("@aws-sdk/client-lambda")).Lambda(clientConfig(connection, target));
  if (isAdopted(target)) return fenced(client, connection);
  client.middlewareStack.add(
    (next) => (args) => {
      (args.request as { headers: Record<string, string> }).headers[OWNER_HEADER] = digest(target.seed, 32);
      return next(args);
    },
    { step: "build" },
  );
  return fenced(client, connection);
}

export function ifFound<T>(call: Promise<T>): Promise<T | undefined> {
  return ignoring(["ResourceNotFoundException"], call);
}

/** Like `ifFound`, but a name that Lambda refuses also counts as not found, since nothing can have that name. */
export function ifExists<T>(call: Promise<T>): Promise<T | undefined> {
  const refusals = ["ValidationException", "InvalidParameterValueException", "AccessDeniedException"];
  return ignoring(["ResourceNotFoundException", ...refusals], call);
}

/** For a cast to a request: the properties have passed their schema, which has the names and types of Lambda's API. */
export function checkedProperties({ properties }: Target): unknown {
  return properties;
}
