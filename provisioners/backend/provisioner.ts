// Turns a declaration into the `Provisioner` that the operator calls.
import type { Location } from "../../common/regions.js";
import { type Connection, hasOwnBackend } from "../live/connection.js";
import { discovering, type Lister } from "../live/discovery.js";
import { ignoring } from "../live/errors.js";
import type { Provisioner } from "../provisioner.js";
import { recordedProvisioner } from "../recorded/provisioner.js";
import { typeModel } from "../registry/type-model.js";
import type { AppliedProperties, Declaration } from "./declaration.js";
import { Lifecycle } from "./lifecycle.js";
import type { Service } from "./service.js";
import { withTagCalls } from "./tag-calls.js";

export interface DeclaredType extends AppliedProperties {
  signingName: string;
  limits: string | undefined;
  recreateOn: Declaration<unknown, unknown>["recreateOn"];
  provisioner: (connection: Connection, typeName: string) => Provisioner;
}

function listingOf<Api, State>(
  service: Service<Api>,
  declaration: Declaration<Api, State>,
  connection: Connection,
): Lister {
  // Another backend than ours may lack a list call. It then has only the resources that we know of.
  const lacks = service.tier === "backend" && !hasOwnBackend(connection, service.signingName) ? ["BackendFailure"] : [];
  const listing =
    <Item>(list: (api: Api, location: Location) => Promise<Item[]>) =>
    async (location: Location): Promise<Item[]> =>
      (await ignoring(lacks, list(await service.client(connection, location), location))) ?? [];
  if (declaration.discover) return discovering(listing(declaration.discover.bind(declaration)));
  return { list: declaration.list && listing(declaration.list.bind(declaration)) };
}

function provisionerOf<Api, State>(
  service: Service<Api>,
  declaration: Declaration<Api, State>,
  connection: Connection,
  type: string,
): Provisioner {
  const lifecycle = new Lifecycle(service, declaration, connection, type);
  const { waits } = declaration;
  const { property, scope, unique } = typeModel(type).naming;
  const isFoundByNameAlone = unique && property !== undefined && !scope?.length && !declaration.find;
  return {
    tier: service.tier,
    create: (target) => lifecycle.create(target),
    update: (target, previous) => lifecycle.update(target, previous),
    delete: (target) => lifecycle.delete(target),
    isPresent: (target) => lifecycle.isPresent(target),
    inspect: (target) => lifecycle.inspect(target),
    retag: (target, previous) => lifecycle.retag(target, previous),
    exists: isFoundByNameAlone
      ? (location, name) => lifecycle.isTaken(location, { [property]: name }, name)
      : undefined,
    ...listingOf(service, declaration, connection),
    snapshot: recordedProvisioner(type).snapshot,
    readiness: waits && { minutes: waits.minutes, check: (target) => lifecycle.checkReadiness(target) },
  };
}

export function declare<Api, State>(service: Service<Api>, declaration: Declaration<Api, State>): DeclaredType {
  const { applies, appliesOnCreate, fixedOnAws, accepts, acceptsIfEqual, keptWhenDropped, limits, recreateOn } =
    declaration;
  return {
    signingName: service.signingName,
    applies,
    appliesOnCreate,
    fixedOnAws,
    accepts,
    heldOnly: declaration.heldOnly,
    acceptsIfEqual,
    keptWhenDropped,
    limits,
    recreateOn,
    provisioner: (connection, type) => provisionerOf(service, withTagCalls(declaration), connection, type),
  };
}
