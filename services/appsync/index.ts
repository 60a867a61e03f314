// GraphQL APIs are defined in the backend. The gateway checks those definitions, and serves the APIs.
import type { Interceptor } from "../../api-gateway/backend/interceptors.js";
import { addressOf } from "../../api-gateway/hosted/addresses.js";
import type { Service } from "../../api-gateway/service.js";

const checkWrites: Interceptor = async (call, forward) => {
  const { method, path } = call.request;
  if (method === "POST" && /^\/v1\/apis\/[^/]+\/(schemacreation|datasources|functions|types\/.+\/resolvers)/.test(path))
    await (await import("./checks.js")).checkWrite(call);
  return forward();
};

export const appSync: Service = {
  apis: { appsync: { interceptors: [checkWrites] } },
  access: { appsync: { restSdk: () => import("@aws-sdk/client-appsync") } },
  routes: (host) => async (request, response, next) => {
    const address = addressOf(request, "appsync");
    if (address) await (await import("./endpoint.js")).serveEndpoint(host, address, request, response);
    else next();
  },
};
