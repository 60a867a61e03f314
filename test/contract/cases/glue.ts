import { Glue } from "@aws-sdk/client-glue";
import type { Case } from "../case.js";
import { keysOf, needed, ref } from "../shared.js";

const CatalogId = ref("AWS::AccountId");
const table = (Parameters: object, Type: string) => ({
  CatalogId,
  DatabaseName: ref("Database"),
  TableInput: { Name: "Events", Parameters, StorageDescriptor: { Columns: [{ Name: "id", Type }] } },
});

export default [
  {
    type: "AWS::Glue::Database",
    ref: /^lake$/,
    async observe({ client, id }) {
      const { Database } = await client(Glue).getDatabase({ Name: id });
      return { description: Database!.Description ?? "none", keys: keysOf(Database!.Parameters) };
    },
    states: [
      [
        { CatalogId, DatabaseInput: { Name: "lake", Description: "one", Parameters: { a: "1" } } },
        { description: "one", keys: ["a"] },
      ],
      [
        { CatalogId, DatabaseInput: { Name: "lake", Parameters: { b: "2" } } },
        { description: "none", keys: ["b"] },
      ],
    ],
  },
  {
    type: "AWS::Glue::Table",
    // Glue stores it in lower case.
    unread: ["TableInput.Name"],
    needs: { Database: needed("Glue::Database", { CatalogId, DatabaseInput: { Name: "lake" } }) },
    ref: /^events$/,
    async observe({ client, id }) {
      const { Table } = await client(Glue).getTable({ DatabaseName: "lake", Name: id });
      return { type: Table!.StorageDescriptor!.Columns![0]!.Type, keys: keysOf(Table!.Parameters) };
    },
    states: [
      [table({ a: "1" }, "int"), { type: "int", keys: ["a"] }],
      [table({ b: "2" }, "string"), { type: "string", keys: ["b"] }],
    ],
  },
] satisfies Case[];
