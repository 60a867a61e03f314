// The deployments and stages of HTTP and WebSocket APIs.
import { mapValues } from "../../../common/records.js";
import { asMap, asText } from "../../../common/values.js";
import { declare } from "../../backend/provisioner.js";
import { idsUnder, valuesOf } from "../../live/listing.js";
import { arnAt } from "../apigateway/api.js";
import { allItems, apiGatewayV2, apiIds, isExternal, needsOwnBackend } from "./api.js";

export const Deployment = declare(apiGatewayV2, {
  read: ({ send, id }) => send("getDeployment", { DeploymentId: id }),
  find: async ({ send }) =>
    (await allItems((NextToken) => send("getDeployments", { NextToken }))).map(({ DeploymentId }) => DeploymentId),
  allowsDuplicates: true,
  unavailable: needsOwnBackend("a stage serves the API's current routes"),
  list: (api) => idsUnder(apiIds(api), (ApiId) => valuesOf(api, "getDeployments", "Items", "DeploymentId", { ApiId })),
  create: async ({ send }) => (await send("createDeployment")).DeploymentId,
  async update({ api, send, id: DeploymentId, text, changed }) {
    await send("updateDeployment", { DeploymentId });
    const [ApiId, StageName] = [text("ApiId"), text("StageName")];
    if (StageName && changed("StageName")) await api.updateStage({ ApiId, StageName, DeploymentId });
  },
  delete: ({ send, id }) => send("deleteDeployment", { DeploymentId: id }),
  defaults: { Description: "" },
  applies: ["StageName"],
  keptWhenDropped: ["StageName"],
  limits: "As on AWS, a stage serves the API as it was when it was deployed. An API without routes can be deployed.",
});

export const Stage = declare(apiGatewayV2, {
  read: ({ send }) => send("getStage"),
  list: (api) => idsUnder(apiIds(api), (ApiId) => valuesOf(api, "getStages", "Items", "StageName", { ApiId })),
  create: ({ send, tags }) => send("createStage", { Tags: tags }),
  async update(change) {
    const { send, properties, previous, tags } = change;
    if (isExternal(change)) {
      await send("deleteStage");
      await send("createStage", { Tags: tags });
      return;
    }
    // The service merges variables and routes' settings with those that it has.
    const StageVariables = {
      ...mapValues(asMap(previous.StageVariables), () => ""),
      ...mapValues(asMap(properties.StageVariables), (value) => asText(value) ?? ""),
    };
    await send("updateStage", { StageVariables });
    for (const RouteKey of Object.keys(asMap(previous.RouteSettings)))
      if (!Object.hasOwn(asMap(properties.RouteSettings), RouteKey)) await send("deleteRouteSettings", { RouteKey });
    if (previous.AccessLogSettings && !properties.AccessLogSettings) await send("deleteAccessLogSettings");
  },
  defaults: { AutoDeploy: false, ClientCertificateId: "", DefaultRouteSettings: {}, Description: "" },
  applies: ["AccessLogSettings", "RouteSettings", "StageVariables"],
  keptWhenDropped: ["DeploymentId"],
  delete: ({ send }) => send("deleteStage"),
  taggedAs: (found) => arnAt(found, `/apis/${found.text("ApiId") ?? ""}/stages/${found.id}`),
  createSendsTags: true,
  hasSystemTags: true,
  // AWS documents it as not supported.
  accepts: ["AccessPolicyId"],
  limits: "Each gateway throttles by itself. There are access logs, and no execution logs or metrics.",
});
