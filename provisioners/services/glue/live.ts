import type { Glue } from "@aws-sdk/client-glue";
import { sameValue } from "../../../common/equality.js";
import type { JsonObject } from "../../../common/json.js";
import { asMap, textAt } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import type { Change, Found } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import type { Discovered } from "../../live/discovery.js";
import { under, valuesOf } from "../../live/listing.js";
import { ICEBERG, icebergInputOf, icebergParameters, isIceberg, tableInputOf } from "./iceberg.js";
import { writeMetadata } from "./iceberg-files.js";
import { keepExternalChanges } from "./update-input.js";

const glue = service("glue", () => import("@aws-sdk/client-glue"), "Glue");

const asJson = (description: object): JsonObject => JSON.parse(JSON.stringify(description)) as JsonObject;

function databaseInput({ properties, resource }: ApiContext<Glue>): JsonObject {
  return { ...asMap(properties.DatabaseInput), Name: resource.ref };
}

function updatedInput(change: Change<Glue, object>): JsonObject {
  return keepExternalChanges(asJson(change.current), asMap(change.previous.DatabaseInput), databaseInput(change));
}

/** Glue gives the name back in lower case, which is not drift. */
function actualInput({ id, current, text }: Found<Glue, object>, property: string): object {
  return { ...current, Name: text(`${property}.Name`) ?? id };
}

const databaseNames = (api: Glue): Promise<string[]> => valuesOf(api, "getDatabases", "DatabaseList", "Name");

const Database = declare(glue, {
  read: async ({ api, id }) => (await api.getDatabase({ Name: id })).Database,
  reads: {
    DatabaseName: ({ id }) => id,
    DatabaseInput: (found) => actualInput(found, "DatabaseInput"),
  },
  discover: async (api, { accountId: CatalogId }) =>
    (await databaseNames(api)).map((name): Discovered => ({
      identifier: name,
      properties: { CatalogId, DatabaseName: name },
      isSameAs: ({ physicalId }) => physicalId.toLowerCase() === name,
    })),
  create: (context) => context.send("createDatabase", {}, { from: { DatabaseInput: databaseInput(context) } }),
  update: (change) =>
    change.send("updateDatabase", { Name: change.id }, { from: { DatabaseInput: updatedInput(change) } }),
  delete: ({ api, id }) => api.deleteDatabase({ Name: id }),
  applies: ["DatabaseInput"],
  accepts: ["DatabaseName"],
});

const hasMetadataFile = (properties: JsonObject): boolean => icebergInputOf(properties).Schema !== undefined;

const Table = declare(glue, {
  read: async ({ api, id, text }) => (await api.getTable({ DatabaseName: text("DatabaseName"), Name: id })).Table,
  reads: { TableInput: (found) => actualInput(found, "TableInput") },
  discover: (api, { accountId: CatalogId }) =>
    under(databaseNames(api), async (DatabaseName) =>
      (await valuesOf(api, "getTables", "TableList", "Name", { DatabaseName })).map((name): Discovered => ({
        identifier: [CatalogId, DatabaseName, name].join("|"),
        physicalId: name,
        properties: { CatalogId, DatabaseName, Name: name },
        isSameAs: ({ physicalId, properties }) =>
          physicalId === name && textAt(properties, "DatabaseName")?.toLowerCase() === DatabaseName.toLowerCase(),
      })),
    ),
  async create(context) {
    const { properties, resource } = context;
    const TableInput: JsonObject = { ...tableInputOf(properties), Name: resource.ref };
    if (isIceberg(properties)) {
      const added = hasMetadataFile(properties) ? await writeMetadata(context) : icebergParameters(resource);
      TableInput.Parameters = { ...asMap(TableInput.Parameters), ...added };
    }
    return context.send("createTable", { DatabaseName: context.text("DatabaseName") }, { from: { TableInput } });
  },
  async update(change) {
    const { properties, previous, current } = change;
    // With `VersionId`, the update fails if an Iceberg writer commits meanwhile, instead of overwriting that commit.
    const given = { DatabaseName: change.text("DatabaseName"), VersionId: current.VersionId };
    const wanted = { ...tableInputOf(properties), Name: change.id };
    const TableInput = keepExternalChanges(asJson(current), tableInputOf(previous), wanted);
    if (hasMetadataFile(properties) && !sameValue(icebergInputOf(previous), icebergInputOf(properties))) {
      const pointers = await writeMetadata(change, previous, current.Parameters?.metadata_location);
      TableInput.Parameters = { ...asMap(TableInput.Parameters), ...pointers };
    }
    return change.send("updateTable", given, { from: { TableInput } });
  },
  delete: ({ api, id, text }) => api.deleteTable({ DatabaseName: text("DatabaseName"), Name: id }),
  applies: ["OpenTableFormatInput", "TableInput"],
  appliesOnCreate: ["Name"],
  // An Iceberg table stays one.
  keptWhenDropped: ["OpenTableFormatInput", ICEBERG],
  fixedOnAws: [`${ICEBERG}.MetadataOperation`, `${ICEBERG}.Version`],
  note: ({ properties }) =>
    isIceberg(properties) && !hasMetadataFile(properties)
      ? "No Iceberg metadata file was written to metadata_location."
      : undefined,
  limits: "An Iceberg table gets a metadata file only if `IcebergTableInput` describes it.",
});

export const glueTypes = { Database, Table };
