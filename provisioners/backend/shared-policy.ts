// Builds the declaration for a type that puts one policy document on several resources, such as a QueuePolicy.
import type { JsonObject } from "../../common/json.js";
import { textsIn } from "../../common/values.js";
import { type Discovered, withoutOrigin } from "../live/discovery.js";
import { readBack } from "../live/read-back.js";
import type { Target } from "../provisioner.js";
import { differences } from "../registry/differences.js";
import { typeModel } from "../registry/type-model.js";
import type { ApiContext } from "./context.js";
import { unlessGone } from "./gone.js";
import { declare, type DeclaredType } from "./provisioner.js";
import type { Service } from "./service.js";
import { only, reconcile, textOrJson } from "./values.js";

/** For drift: the first of the `copies` that differs from the template's `PolicyDocument`, or else the template's. */
export function actualDocument({ type, properties }: Target, copies: JsonObject[]): JsonObject {
  const written = only(properties, ["PolicyDocument"]);
  if (!("PolicyDocument" in written)) return copies[0] ?? written;
  return copies.find((copy) => differences(typeModel(type).schema, written, copy).length > 0) ?? written;
}

/** For a type that puts the policy on one resource, and has that resource's id. */
interface Holders<Api> {
  /** The ids of the resources that may have a policy. */
  list: (api: Api) => Promise<string[]>;
  /** The property that lists them in the type that puts a policy on several. */
  sharedAs: string;
}

async function listPolicies<Api>(api: Api, property: string, { list, sharedAs }: Holders<Api>): Promise<Discovered[]> {
  return (await list(api)).map((identifier) => ({
    identifier,
    properties: { [property]: identifier },
    isPartOf: ({ properties }) =>
      "PolicyDocument" in properties &&
      textsIn(properties[sharedAs]).map(withoutOrigin).includes(withoutOrigin(identifier)),
  }));
}

/**
 * `property` lists the resources. `put` without a document removes the policy. As on AWS, it replaces any existing one.
 */
export function sharedPolicy<Api>(
  service: Service<Api>,
  property: string,
  put: (context: ApiContext<Api>, id: string, document?: string) => Promise<unknown>,
  get: (context: ApiContext<Api>, id: string) => Promise<string | undefined>,
  holders?: Holders<Api>,
): DeclaredType {
  const idsIn = ({ properties }: ApiContext<Api>): string[] => textsIn(properties[property]);
  const apply = (context: ApiContext<Api>, previous: string[] = []): Promise<void> =>
    reconcile(
      { previous, wanted: idsIn(context) },
      {
        add: (id) => put(context, id, textOrJson(context.properties.PolicyDocument)),
        remove: (id) => unlessGone(put(context, id)),
      },
    );
  return declare(service, {
    read: (context) => Promise.all(idsIn(context).map((id) => unlessGone(get(context, id)))),
    isInEffect: (policies) => policies.every(Boolean),
    actual({ target, current }) {
      const copies = current.map((PolicyDocument) => readBack(target, { PolicyDocument }));
      // `isInEffect` has found a policy on each of the resources.
      return { ...only(target.properties, [property]), ...actualDocument(target, copies) };
    },
    discover: holders && ((api) => listPolicies(api, property, holders)),
    find: () => Promise.resolve([]),
    create: (context) => apply(context),
    update: (change) => apply(change, textsIn(change.previous[property])),
    delete: (context) => Promise.all(idsIn(context).map((id) => unlessGone(put(context, id)))),
    applies: [property, "PolicyDocument"],
    skips: (properties) => (textsIn(properties[property]).length > 0 ? [] : ["PolicyDocument"]),
  });
}
