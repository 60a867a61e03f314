import type { ApiGatewayV2, CreateIntegrationRequest } from "@aws-sdk/client-apigatewayv2";
import type { Json, JsonObject } from "../../../common/json.js";
import { mapValues } from "../../../common/records.js";
import { asMap, objectsIn, textAt } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import { unlessGone } from "../../backend/gone.js";
import { declare } from "../../backend/provisioner.js";
import { without } from "../../backend/values.js";
import { ignoring } from "../../live/errors.js";
import { idsUnder, valuesOf } from "../../live/listing.js";
import { noEffectNote } from "../../live/no-effect.js";
import { arnAt } from "../apigateway/api.js";
import { definitionNote, integrationNote, issuerNote, REACH } from "../apigateway/notes.js";
import { allItems, apiGatewayV2, apiIds } from "./api.js";
import { httpDefinitionIn, importRoutes, routesOf } from "./import.js";
import { IntegrationResponse, Model, RouteResponse } from "./live-responses.js";
import { Deployment, Stage } from "./live-stages.js";

const SOURCES = ["BasePath", "Body", "BodyS3Location", "Target", "RouteKey", "CredentialsArn"];

/** The API's settings from its properties, with the OpenAPI definition filling in those that are not set. */
async function settingsOf(context: ApiContext<ApiGatewayV2>): Promise<{ from: JsonObject; applies: string[] }> {
  const definition = await httpDefinitionIn(context, context.properties);
  const cors = definition?.extension("cors");
  const implied = {
    Name: definition?.title ?? context.resource.name,
    ProtocolType: "HTTP",
    Version: definition?.version ?? null,
    CorsConfiguration: Array.isArray(cors) ? { AllowOrigins: cors } : (cors ?? null),
  };
  const written = without(context.properties, [...SOURCES, "Tags"]);
  return { from: { ...implied, ...written }, applies: Object.keys(written) };
}

/** `Target` wins over `BodyS3Location`, and that wins over `Body`. */
function unusedSources({ Target, BodyS3Location }: JsonObject): string[] {
  if (Target !== undefined) return ["BasePath", "Body", "BodyS3Location"];
  return ["RouteKey", "CredentialsArn", ...(BodyS3Location ? ["Body"] : [])];
}

const Api = declare(apiGatewayV2, {
  read: ({ api, id }) => api.getApi({ ApiId: id }),
  find: async ({ api }) => (await allItems((NextToken) => api.getApis({ NextToken }))).map(({ ApiId }) => ApiId),
  allowsDuplicates: true,
  list: apiIds,
  create: async (context) => (await context.send("createApi", {}, await settingsOf(context))).ApiId,
  async update(change) {
    const { api, send, id: ApiId, current } = change;
    const settings = await settingsOf(change);
    await send("updateApi", { ApiId }, settings);
    if (current.CorsConfiguration && !settings.from.CorsConfiguration) await api.deleteCorsConfiguration({ ApiId });
  },
  updateResetsOmitted: true,
  async configure(change) {
    const { api, id: ApiId, text, changed } = change;
    if (!changed(...SOURCES)) return;
    const before = await httpDefinitionIn(change, change.previous).catch(() => undefined);
    await importRoutes(change, before, await httpDefinitionIn(change, change.properties));
    const stage = { ApiId, StageName: "$default" };
    if (text("Target") && !(await unlessGone(api.getStage(stage))))
      await api.createStage({ ...stage, AutoDeploy: true });
  },
  delete: ({ api, id }) => api.deleteApi({ ApiId: id }),
  taggedAs: (found) => arnAt(found, `/apis/${found.id}`),
  hasSystemTags: true,
  attributes: ({ id, current, resource }) => ({
    ApiEndpoint: current.ApiEndpoint,
    ExecuteApiArn: resource.arnOf("execute-api", id),
  }),
  // moto keeps what an update leaves out.
  defaults: {
    ApiKeySelectionExpression: "$request.header.x-api-key",
    Description: "",
    DisableExecuteApiEndpoint: false,
    DisableSchemaValidation: false,
    IpAddressType: "ipv4",
    RouteSelectionExpression: "$request.method $request.path",
    Version: "",
  },
  applies: SOURCES,
  skips: unusedSources,
  accepts: ["FailOnWarnings"],
  async note(found) {
    const definition = await httpDefinitionIn(found, found.properties).catch(() => undefined);
    return definition && definitionNote(found.connection, definition);
  },
  limits: "`ApiEndpoint` is a URL of the gateway.",
});

const Route = declare(apiGatewayV2, {
  read: ({ send, id }) => send("getRoute", { RouteId: id }),
  find: async ({ api, text }) =>
    (await routesOf(api, text("ApiId")))
      .filter(({ RouteKey }) => RouteKey === text("RouteKey"))
      .map(({ RouteId }) => RouteId),
  list: (api) => idsUnder(apiIds(api), (ApiId) => valuesOf(api, "getRoutes", "Items", "RouteId", { ApiId })),
  create: async ({ send }) => (await send("createRoute")).RouteId,
  update: ({ send, id }) => send("updateRoute", { RouteId: id }),
  delete: ({ send, id }) => send("deleteRoute", { RouteId: id }),
  defaults: {
    ApiKeyRequired: false,
    AuthorizationScopes: [],
    AuthorizationType: "NONE",
    AuthorizerId: "",
    ModelSelectionExpression: "",
    OperationName: "",
    RequestModels: {},
    RequestParameters: {},
    RouteResponseSelectionExpression: "",
    Target: "",
  },
});

/** By status code, a template lists the mappings, and the API takes a map from destination to source. */
function responseMappings({
  properties,
}: ApiContext<ApiGatewayV2>): Pick<CreateIntegrationRequest, "ResponseParameters"> {
  const mapOf = (mappings: Json): Record<string, string> =>
    Object.fromEntries(
      objectsIn(asMap(mappings).ResponseParameters).map((one) => [
        textAt(one, "Destination") ?? "",
        textAt(one, "Source") ?? "",
      ]),
    );
  return {
    ResponseParameters: properties.ResponseParameters
      ? mapValues(asMap(properties.ResponseParameters), mapOf)
      : undefined,
  };
}

const Integration = declare(apiGatewayV2, {
  read: ({ send, id }) => send("getIntegration", { IntegrationId: id }),
  reads: {
    ResponseParameters: ({ current }) =>
      mapValues(current.ResponseParameters ?? {}, (mappings) => ({
        ResponseParameters: Object.entries(mappings).map(([Destination, Source]) => ({ Destination, Source })),
      })),
  },
  find: async ({ send }) =>
    (await allItems((NextToken) => send("getIntegrations", { NextToken }))).map(({ IntegrationId }) => IntegrationId),
  allowsDuplicates: true,
  list: (api) =>
    idsUnder(apiIds(api), (ApiId) => valuesOf(api, "getIntegrations", "Items", "IntegrationId", { ApiId })),
  create: async (context) => (await context.send("createIntegration", responseMappings(context))).IntegrationId,
  update: (change) => change.send("updateIntegration", { IntegrationId: change.id, ...responseMappings(change) }),
  delete: ({ send, id }) => send("deleteIntegration", { IntegrationId: id }),
  defaults: {
    ConnectionId: "",
    ConnectionType: "INTERNET",
    ContentHandlingStrategy: "",
    CredentialsArn: "",
    Description: "",
    IntegrationMethod: "",
    IntegrationSubtype: "",
    IntegrationUri: "",
    PassthroughBehavior: "WHEN_NO_MATCH",
    PayloadFormatVersion: "1.0",
    RequestParameters: {},
    RequestTemplates: {},
    ResponseParameters: {},
    TemplateSelectionExpression: "",
    TimeoutInMillis: 30_000,
    TlsConfig: {},
  },
  applies: ["ResponseParameters"],
  note: ({ connection, current }) => integrationNote(connection, current.IntegrationUri, current.ConnectionType),
  limits: REACH,
});

const Authorizer = declare(apiGatewayV2, {
  read: ({ send, id }) => send("getAuthorizer", { AuthorizerId: id }),
  async find({ send, text }) {
    const listed = await ignoring(["BackendFailure"], send("getAuthorizers"));
    return listed?.Items?.filter(({ Name }) => Name === text("Name")).map(({ AuthorizerId }) => AuthorizerId) ?? [];
  },
  list: (api) =>
    idsUnder(
      apiIds(api),
      (ApiId) => valuesOf(api, "getAuthorizers", "Items", "AuthorizerId", { ApiId }),
      "child first",
    ),
  create: async ({ send }) => (await send("createAuthorizer")).AuthorizerId,
  update: ({ send, id }) => send("updateAuthorizer", { AuthorizerId: id }),
  delete: ({ send, id }) => send("deleteAuthorizer", { AuthorizerId: id }),
  defaults: {
    AuthorizerCredentialsArn: "",
    AuthorizerPayloadFormatVersion: "",
    AuthorizerResultTtlInSeconds: 300,
    AuthorizerUri: "",
    EnableSimpleResponses: false,
    IdentitySource: [],
    IdentityValidationExpression: "",
    JwtConfiguration: {},
  },
  note: ({ connection, current }) => issuerNote(connection, current.JwtConfiguration?.Issuer),
  limits:
    "A JWT issuer must be one of the backend's user pools, or in `STACKYARD_OUTBOUND_HOSTS`. moto cannot list authorizers, so a crash during a create can leave an unused one in a moto that is selected by URL.",
});

const DomainName = declare(apiGatewayV2, {
  read: ({ send }) => send("getDomainName"),
  list: (api) => valuesOf(api, "getDomainNames", "Items", "DomainName"),
  create: ({ send, tags }) => send("createDomainName", { Tags: tags }),
  async update({ send, changed }) {
    if (changed("DomainNameConfigurations", "MutualTlsAuthentication", "RoutingMode")) await send("updateDomainName");
  },
  confirms: ["RoutingMode"],
  defaults: { DomainNameConfigurations: [], MutualTlsAuthentication: {}, RoutingMode: "API_MAPPING_ONLY" },
  delete: ({ send }) => send("deleteDomainName"),
  taggedAs: (found) => arnAt(found, `/domainnames/${found.id}`),
  createSendsTags: true,
  attributes: ({ current }) => ({
    RegionalDomainName: current.DomainNameConfigurations?.[0]?.ApiGatewayDomainName,
    RegionalHostedZoneId: current.DomainNameConfigurations?.[0]?.HostedZoneId,
  }),
  note: ({ properties }) => noEffectNote(properties, ["MutualTlsAuthentication"]),
  limits: "It is served without TLS.",
});

const ApiMapping = declare(apiGatewayV2, {
  read: ({ send, id }) => send("getApiMapping", { ApiMappingId: id }),
  find: async ({ send, text }) =>
    (await send("getApiMappings")).Items?.filter(
      ({ ApiMappingKey = "" }) => ApiMappingKey === (text("ApiMappingKey") ?? ""),
    ).map((one) => one.ApiMappingId) ?? [],
  list: (api) =>
    idsUnder(
      valuesOf(api, "getDomainNames", "Items", "DomainName"),
      (DomainName) => valuesOf(api, "getApiMappings", "Items", "ApiMappingId", { DomainName }),
      "child first",
    ),
  create: async ({ send, text }) =>
    (await send("createApiMapping", { ApiMappingKey: text("ApiMappingKey") ?? "" })).ApiMappingId,
  recreateOn: "any change",
  delete: ({ send, id }) => send("deleteApiMapping", { ApiMappingId: id }),
  applies: ["ApiMappingKey"],
  limits: "An update may give it another id.",
});

const VpcLink = declare(apiGatewayV2, {
  read: ({ api, id }) => api.getVpcLink({ VpcLinkId: id }),
  find: async ({ api }) => (await api.getVpcLinks({})).Items?.map(({ VpcLinkId }) => VpcLinkId) ?? [],
  allowsDuplicates: true,
  list: (api) => valuesOf(api, "getVpcLinks", "Items", "VpcLinkId"),
  create: async ({ send }) => (await send("createVpcLink")).VpcLinkId,
  update: ({ send, id }) => send("updateVpcLink", { VpcLinkId: id }),
  delete: ({ api, id }) => api.deleteVpcLink({ VpcLinkId: id }),
  taggedAs: (found) => arnAt(found, `/vpclinks/${found.id}`),
  limits: "No traffic flows.",
});

export const apiGatewayV2Types = {
  Api,
  ApiMapping,
  Authorizer,
  Deployment,
  DomainName,
  Integration,
  IntegrationResponse,
  Model,
  Route,
  RouteResponse,
  Stage,
  VpcLink,
};
