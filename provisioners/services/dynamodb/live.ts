import { Table } from "./table.js";

export const dynamoDbTypes = { Table };
