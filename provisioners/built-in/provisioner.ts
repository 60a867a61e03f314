// A type of a built-in service is a set of handlers that call the service through an SDK client. Unlike a backend, our
// own services keep ownership tags and lose nothing, so each handler can tell by itself whose a resource is.
import type { JsonObject } from "../../common/json.js";
import type { Location } from "../../common/regions.js";
import type { Connection } from "../live/connection.js";
import { type Discovered, discovering } from "../live/discovery.js";
import type { Inspected, Provisioned, Provisioner, Target } from "../provisioner.js";

/** Apart from `client`, each has the duties of the `Provisioner` member of the same name. */
interface Handlers<Client> {
  client: (connection: Connection, target: Target) => Promise<Client>;
  create: (client: Client, target: Target, connection: Connection) => Promise<Provisioned>;
  /** Leave it out if every change replaces the resource. An update then repeats `create`. */
  update?: (client: Client, target: Target, previous: JsonObject, connection: Connection) => Promise<Provisioned>;
  delete: (client: Client, target: Target) => Promise<void>;
  inspect?: (client: Client, target: Target, connection: Connection) => Promise<Inspected | undefined>;
  retag?: (client: Client, target: Target, previous: JsonObject) => Promise<void>;
  /** `list` and `exists` have no target to make a client for, so they make their own. */
  list?: (connection: Connection, location: Location) => Promise<(string | undefined)[]>;
  /** In place of `list`. See live/discovery.ts. */
  discover?: (connection: Connection, location: Location) => Promise<Discovered[]>;
  exists?: (connection: Connection, location: Location, name: string) => Promise<boolean>;
}

export function builtIn<Client>(handlers: Handlers<Client>): (connection: Connection) => Provisioner {
  const { create, update, inspect, retag, list, discover, exists } = handlers;
  return (connection) => {
    const clientFor = (target: Target): Promise<Client> => handlers.client(connection, target);
    return {
      tier: "built-in",
      create: async (target) => create(await clientFor(target), target, connection),
      async update(target, previous) {
        const client = await clientFor(target);
        return update ? update(client, target, previous, connection) : create(client, target, connection);
      },
      delete: async (target) => handlers.delete(await clientFor(target), target),
      inspect: inspect && (async (target) => inspect(await clientFor(target), target, connection)),
      retag: retag && (async (target, previous) => retag(await clientFor(target), target, previous)),
      list: list && ((location) => list(connection, location)),
      ...(discover && discovering((location) => discover(connection, location))),
      exists: exists && ((location, name) => exists(connection, location, name)),
    };
  };
}
