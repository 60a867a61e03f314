// The parts that only a WebSocket API has.
import { declare } from "../../backend/provisioner.js";
import { idsUnder, valuesOf } from "../../live/listing.js";
import { allItems, apiGatewayV2, apiIds, needsOwnBackend } from "./api.js";

export const IntegrationResponse = declare(apiGatewayV2, {
  read: ({ send, id }) => send("getIntegrationResponse", { IntegrationResponseId: id }),
  find: async ({ send, text }) =>
    (await allItems((NextToken) => send("getIntegrationResponses", { NextToken })))
      .filter(({ IntegrationResponseKey }) => IntegrationResponseKey === text("IntegrationResponseKey"))
      .map(({ IntegrationResponseId }) => IntegrationResponseId),
  list: (api) =>
    idsUnder(apiIds(api), (ApiId) =>
      idsUnder(valuesOf(api, "getIntegrations", "Items", "IntegrationId", { ApiId }), (IntegrationId) =>
        valuesOf(api, "getIntegrationResponses", "Items", "IntegrationResponseId", { ApiId, IntegrationId }),
      ),
    ),
  create: async ({ send }) => (await send("createIntegrationResponse")).IntegrationResponseId,
  update: ({ send, id }) => send("updateIntegrationResponse", { IntegrationResponseId: id }),
  delete: ({ send, id }) => send("deleteIntegrationResponse", { IntegrationResponseId: id }),
  defaults: {
    ContentHandlingStrategy: "",
    ResponseParameters: {},
    ResponseTemplates: {},
    TemplateSelectionExpression: "",
  },
});

export const RouteResponse = declare(apiGatewayV2, {
  read: ({ send, id }) => send("getRouteResponse", { RouteResponseId: id }),
  find: async ({ send, text }) =>
    (await allItems((NextToken) => send("getRouteResponses", { NextToken })))
      .filter(({ RouteResponseKey }) => RouteResponseKey === text("RouteResponseKey"))
      .map(({ RouteResponseId }) => RouteResponseId),
  unavailable: needsOwnBackend("a route answers if it has a RouteResponseSelectionExpression"),
  list: (api) =>
    idsUnder(apiIds(api), (ApiId) =>
      idsUnder(valuesOf(api, "getRoutes", "Items", "RouteId", { ApiId }), (RouteId) =>
        valuesOf(api, "getRouteResponses", "Items", "RouteResponseId", { ApiId, RouteId }),
      ),
    ),
  create: async ({ send }) => (await send("createRouteResponse")).RouteResponseId,
  update: ({ send, id }) => send("updateRouteResponse", { RouteResponseId: id }),
  delete: ({ send, id }) => send("deleteRouteResponse", { RouteResponseId: id }),
  defaults: { ModelSelectionExpression: "", ResponseModels: {}, ResponseParameters: {} },
});

export const Model = declare(apiGatewayV2, {
  read: ({ send, id }) => send("getModel", { ModelId: id }),
  find: async ({ send, text }) =>
    (await allItems((NextToken) => send("getModels", { NextToken })))
      .filter(({ Name }) => Name === text("Name"))
      .map(({ ModelId }) => ModelId),
  unavailable: needsOwnBackend("no message is validated"),
  list: (api) => idsUnder(apiIds(api), (ApiId) => valuesOf(api, "getModels", "Items", "ModelId", { ApiId })),
  create: async ({ send }) => (await send("createModel")).ModelId,
  update: ({ send, id }) => send("updateModel", { ModelId: id }),
  delete: ({ send, id }) => send("deleteModel", { ModelId: id }),
  defaults: { ContentType: "", Description: "" },
});
