import { declare } from "../../backend/provisioner.js";
import { GlobalTable } from "./global-table.js";
import { dynamoDb, table } from "./table.js";

export const dynamoDbTypes = { GlobalTable, Table: declare(dynamoDb, table) };
