// What hangs on a function or a layer has no tags, so the owner's client tells whose it is.
import type { Lambda } from "@aws-sdk/client-lambda";
import { only } from "../../backend/values.js";
import type { Connection } from "../../live/connection.js";
import { readBack } from "../../live/read-back.js";
import type { Provisioned, Provisioner, Target } from "../../provisioner.js";
import { describeResource } from "../../recorded/resource.js";
import type { Resource } from "../../registry/override.js";
import { typeModel } from "../../registry/type-model.js";
import { ifFound, ifMade, ownersClient } from "./client.js";

/** `Properties` is the template's view of the part, and `Made` Lambda's. */
interface Part<Properties, Made> {
  /** The one that the target has made. */
  find(lambda: Lambda, properties: Properties, target: Target): Promise<Made | undefined>;
  create(lambda: Lambda, properties: Properties, target: Target): Promise<Made>;
  /** Absent where every change replaces it. */
  update?(lambda: Lambda, properties: Properties, target: Target): Promise<Made>;
  remove(lambda: Lambda, properties: Properties, made: Made): Promise<unknown>;
  /** The properties that `find` gives back as they were written. */
  readable?: string[];
  describe(made: Made, target: Target, connection: Connection): Provisioned;
}

export function resourceOf(target: Target): Resource {
  return describeResource(target, typeModel(target.type));
}

export function partProvisioner<Properties, Made>(
  part: Part<Properties, Made>,
): (connection: Connection) => Provisioner {
  return (connection) => {
    const provision = async (target: Target, isUpdate: boolean): Promise<Provisioned> => {
      const args = [await ownersClient(connection, target), target.properties as Properties, target] as const;
      const made = isUpdate && part.update ? await part.update(...args) : await ifFound(part.find(...args));
      return part.describe(made ?? (await part.create(...args)), target, connection);
    };
    return {
      tier: "built-in",
      create: (target) => provision(target, false),
      update: (target) => provision(target, true),
      async inspect(target) {
        const made = await ifMade(
          part.find(await ownersClient(connection, target), target.properties as Properties, target),
        );
        if (made === undefined) return undefined;
        return {
          ...part.describe(made, target, connection),
          properties: only(readBack(target, made), part.readable ?? []),
        };
      },
      async delete(target) {
        const lambda = await ownersClient(connection, target);
        const properties = target.properties as Properties;
        const made = await ifMade(part.find(lambda, properties, target));
        if (made !== undefined) await ifFound(part.remove(lambda, properties, made));
      },
    };
  };
}
