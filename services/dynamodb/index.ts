// DynamoDB is in the backend. The gateway only knows what its calls need.
import type { Service } from "../../api-gateway/service.js";
import { dynamoDbAccess } from "./access.js";

export const dynamoDb: Service = { access: { dynamodb: dynamoDbAccess } };
