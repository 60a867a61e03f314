// Route 53 is in the backend. Its requests are REST, but its clients read errors in the Query protocol's XML.
import { sendQueryError } from "../../api-gateway/protocols/query/handler.js";
import type { Service } from "../../api-gateway/service.js";

export const route53: Service = {
  apis: { route53: { sendError: sendQueryError } },
  access: { route53: { restSdk: () => import("@aws-sdk/client-route-53") } },
};
