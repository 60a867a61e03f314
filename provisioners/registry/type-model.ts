import { LRUCache } from "lru-cache";
import { DYNAMODB_REPLICA } from "../../crds/resource-type.js";
import { DEFAULT_TOOLS } from "../services/bedrockagentcore/types.js";
import { replica } from "../services/dynamodb/types.js";
import { overrideFor } from "../services/overrides.js";
import { namingOf } from "./identity.js";
import { loadSchema } from "./load.js";
import type { Naming, TypeOverride } from "./override.js";
import type { ProviderDocument } from "./private-schema.js";
import type { Shape, TypeSchema } from "./schema.js";

/** All that is known about a type: its schema, and what its service declares on top. */
export interface TypeModel {
  known: boolean;
  takesAnyProperty: boolean;
  schema: TypeSchema;
  override: TypeOverride;
  naming: Naming;
  /** For a private type. `object` names its TypeVersion. */
  version?: { object: string; id: string; document: ProviderDocument };
}

const CUSTOM_RESOURCE = "AWS::CloudFormation::CustomResource";
const CDK_METADATA = "AWS::CDK::Metadata";
const TEXT: Shape = { kind: "string" };

/** Large enough for the whole registry. The limit is there because users can send any number of unknown type names. */
const CACHE_LIMITS = {
  max: 4096,
  maxSize: 1 << 20,
  sizeCalculation: (_: unknown, name: string) => name.length + 1,
};

/** The model of a type without a schema, such as a custom resource. It accepts any property. */
export function openModel(name: string, override: TypeOverride, required: string[] = []): TypeModel {
  const schema: TypeSchema = {
    name,
    properties: Object.fromEntries(required.map((property) => [property, TEXT])),
    required,
    attributes: {},
    definitions: [],
    identifier: [],
    ref: [],
    arnService: "cloudformation",
    replacedBy: [],
    maybeReplacedBy: [],
  };
  return { known: true, takesAnyProperty: true, schema, override, naming: {} };
}

function buildModel(name: string): TypeModel {
  if (name === DYNAMODB_REPLICA) return openModel(name, replica, ["TableName", "Region"]);
  if (name === CUSTOM_RESOURCE || /^Custom::./.test(name)) {
    return openModel(name, overrideFor(CUSTOM_RESOURCE), ["ServiceToken"]);
  }
  if (name === CDK_METADATA) return openModel(name, { note: false });

  const tool = DEFAULT_TOOLS.get(name);
  const schema = tool ? openModel(name, tool).schema : loadSchema(name);
  if (!schema) return { ...openModel(name, { attributePattern: /^/ }), known: false };

  const override = tool ?? overrideFor(name);
  const extra = Object.fromEntries((override.extraAttributes ?? []).map((attribute) => [attribute, TEXT]));
  return {
    known: true,
    takesAnyProperty: false,
    schema: { ...schema, attributes: { ...schema.attributes, ...extra } },
    override,
    naming: namingOf(schema, override.naming),
  };
}

const models = new LRUCache<string, TypeModel>({ ...CACHE_LIMITS, memoMethod: buildModel });

/** One of AWS's own types. Whatever acts for an account asks its catalog instead, which has its private types too. */
export function typeModel(name: string): TypeModel {
  return models.memo(name);
}
