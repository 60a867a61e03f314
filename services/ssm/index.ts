// What is built in of Systems Manager: Parameter Store, and instances' associations.
import { onFirstUse } from "../../api-gateway/handler.js";
import { sendJsonError } from "../../api-gateway/protocols/json/handler.js";
import type { Service } from "../../api-gateway/service.js";
import { ssmAccess } from "./access.js";
import { readParameter } from "./read-parameter.js";

export const ssm: Service = {
  apis: { ssm: { handler: onFirstUse(() => import("./api.js"), sendJsonError) } },
  access: { ssm: ssmAccess },
  ports: { parameters: { read: readParameter } },
};
