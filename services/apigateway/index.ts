// REST, HTTP and WebSocket APIs are defined in the backend. The gateway serves the requests to them.
import type { Service } from "../../api-gateway/service.js";
import { apiGatewayAccess } from "./access.js";
import { localizeApiEndpoints } from "./address.js";
import { refuseBadIntegrations } from "./http/refusals.js";
import { keepDeployments } from "./rest/deployments.js";
import { deleteChildResources } from "./rest/resources.js";
import { apiRoutes } from "./routes.js";
import { keepV2Deployments } from "./v2/deployments.js";
import { management } from "./websocket/management.js";

const OF_REST_APIS = [keepDeployments, deleteChildResources];
const OF_V2_APIS = [localizeApiEndpoints, refuseBadIntegrations, keepV2Deployments];

export const apiGateway: Service = {
  apis: { apigateway: { interceptors: [...OF_REST_APIS, ...OF_V2_APIS] }, "execute-api": { handler: management } },
  access: { apigateway: apiGatewayAccess },
  routes: apiRoutes,
};
