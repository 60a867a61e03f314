// A REST API and what it consists of.
import type { APIGateway, PatchOperation, RestApi as Described } from "@aws-sdk/client-api-gateway";
import { textsIn, valueAt } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import type { Change } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import type { Discovered } from "../../live/discovery.js";
import { every, idsUnder, under, valuesOf } from "../../live/listing.js";
import {
  addressTypeChange,
  allItems,
  apiGateway,
  arnAt,
  endpointTypeChange,
  listChanges,
  replacing,
  restApiIds,
} from "./api.js";
import { DEFINED_PROPERTIES, settingChanges } from "./import-settings.js";
import { importDefinition } from "./import.js";
import { putMethod, putMethodParts } from "./methods.js";
import { definitionNote, integrationNote, REACH } from "./notes.js";
import { type Definition, definitionIn } from "./openapi.js";

const nameOf = ({ text, resource }: ApiContext<APIGateway>, definition: Definition | undefined): string =>
  text("Name") ?? definition?.title ?? resource.name;

function mediaTypesOf({ properties }: ApiContext<APIGateway>, definition: Definition | undefined): string[] {
  const given = [...textsIn(properties.BinaryMediaTypes), ...textsIn(definition?.extension("binary-media-types"))];
  return [...new Set(given.map((type) => type.replaceAll("~1", "/")))];
}

const versionOf = ({ text }: ApiContext<APIGateway>, definition: Definition | undefined): string | undefined =>
  text("Version") ?? definition?.version;

function endpointChanges(change: Change<APIGateway, Described>): PatchOperation[] {
  const { properties, changed, current } = change;
  if (!changed("EndpointConfiguration")) return [];
  const { types, vpcEndpointIds = [], ipAddressType } = current.endpointConfiguration ?? {};
  const wanted = textsIn(valueAt(properties, "EndpointConfiguration.VpcEndpointIds"));
  return [
    ...endpointTypeChange(change, types),
    ...listChanges(vpcEndpointIds, wanted, (value) => ({ path: "/endpointConfiguration/vpcEndpointIds", value })),
    ...addressTypeChange(change, ipAddressType),
  ];
}

/** A moto that is selected by URL accepts `CloneFrom`, and clones nothing. */
async function confirmClone(
  { api, text, markUnsupported }: ApiContext<APIGateway>,
  id: string | undefined,
): Promise<void> {
  if (!text("CloneFrom") || !id) return;
  const sizeOf = async (restApiId: string | undefined): Promise<number> =>
    (await allItems((position) => api.getResources({ restApiId, position }))).length;
  if ((await sizeOf(id)) < (await sizeOf(text("CloneFrom")))) markUnsupported("CloneFrom");
}

const API_SETTINGS = [
  ...["Description", "DisableExecuteApiEndpoint", "EndpointAccessMode"],
  ...["MinimumCompressionSize", "Policy", "SecurityPolicy"],
];

export const RestApi = declare(apiGateway, {
  read: ({ api, id }) => api.getRestApi({ restApiId: id }),
  aliases: { ApiKeySourceType: ["apiKeySource"] },
  find: async ({ api }) => (await allItems((position) => api.getRestApis({ position }))).map(({ id }) => id),
  allowsDuplicates: true,
  list: restApiIds,
  async create(context) {
    const definition = await definitionIn(context, context.properties);
    const given = { name: nameOf(context, definition), version: versionOf(context, definition), tags: context.tags };
    const rename = { apiKeySource: "ApiKeySourceType" };
    const { id } = await context.send("createRestApi", given, { rename });
    await confirmClone(context, id);
    return id;
  },
  async update(change) {
    const { api, id: restApiId, text, changed } = change;
    const patchOperations = [...replacing(change, API_SETTINGS).patchOperations, ...endpointChanges(change)];
    const replace = (path: string, value?: string): number => patchOperations.push({ op: "replace", path, value });
    if (changed("ApiKeySourceType")) replace("/apiKeySource", text("ApiKeySourceType") ?? "HEADER");
    if (changed("Name", "Version", "Body", "BodyS3Location")) {
      const definition = await definitionIn(change, change.properties);
      replace("/name", nameOf(change, definition));
      replace("/version", versionOf(change, definition));
    }
    await api.updateRestApi({ restApiId, patchOperations });
  },
  async configure(change) {
    const { api, id: restApiId, current, changed } = change;
    if (!changed("BinaryMediaTypes", "Body", "BodyS3Location", "Parameters", ...DEFINED_PROPERTIES)) return;
    const before = await definitionIn(change, change.previous).catch(() => undefined);
    const definition = await definitionIn(change, change.properties);
    const at = (value: string): object => ({ path: `/binaryMediaTypes/${value.replaceAll("/", "~1")}`, value });
    const types = listChanges(current.binaryMediaTypes ?? [], mediaTypesOf(change, definition), at);
    await api.updateRestApi({ restApiId, patchOperations: [...types, ...settingChanges(change, before, definition)] });
    await importDefinition(change, before, definition);
  },
  delete: ({ api, id }) => api.deleteRestApi({ restApiId: id }),
  taggedAs: (found) => arnAt(found, `/restapis/${found.id}`),
  createSendsTags: true,
  hasSystemTags: true,
  attributes: ({ current }) => ({ RootResourceId: current.rootResourceId }),
  applies: [
    ...API_SETTINGS,
    "ApiKeySourceType",
    "BinaryMediaTypes",
    "Body",
    "BodyS3Location",
    "EndpointConfiguration",
    "Version",
  ],
  skips: ({ BodyS3Location }) => (BodyS3Location ? ["Body"] : []),
  // An API is cloned only when it is made.
  fixedOnAws: ["CloneFrom"],
  accepts: ["FailOnWarnings", "Mode", "Parameters"],
  async note(found) {
    const definition = await definitionIn(found, found.properties).catch(() => undefined);
    return definition && definitionNote(found.connection, definition);
  },
});

export const Resource = declare(apiGateway, {
  read: async ({ send, id }) =>
    (await allItems((position) => send("getResources", { position }))).find((one) => one.id === id),
  find: async ({ send, text }) =>
    (await allItems((position) => send("getResources", { position })))
      .filter(({ parentId, pathPart }) => parentId === text("ParentId") && pathPart === text("PathPart"))
      .map(({ id }) => id),
  // The root comes with its API.
  list: (api) =>
    idsUnder(restApiIds(api), async (restApiId) =>
      (await every(api, "getResources", "items", { restApiId })).flatMap(({ id = "", parentId }) =>
        parentId ? id : [],
      ),
    ),
  create: async ({ send }) => (await send("createResource")).id,
  delete: ({ send, id }) => send("deleteResource", { resourceId: id }),
});

export const Method = declare(apiGateway, {
  read: ({ api, text }) =>
    api.getMethod({ restApiId: text("RestApiId"), resourceId: text("ResourceId"), httpMethod: text("HttpMethod") }),
  reads: {
    Integration: ({ current: { methodIntegration: integration } }) =>
      integration && {
        ...integration,
        integrationHttpMethod: integration.httpMethod,
        integrationResponses: Object.values(integration.integrationResponses ?? {}),
      },
    MethodResponses: ({ current }) => Object.values(current.methodResponses ?? {}),
  },
  list: (api) =>
    idsUnder(restApiIds(api), async (restApiId) =>
      (await every(api, "getResources", "items", { restApiId, embed: ["methods"] })).flatMap(
        ({ id = "", resourceMethods = {} }) => Object.keys(resourceMethods).map((method) => `${id}|${method}`),
      ),
    ),
  create: (context) => putMethod(context, context.properties),
  async configure(change) {
    if (change.changed("Integration", "MethodResponses")) await putMethodParts(change, change.properties);
  },
  recreateOn: "any change",
  delete: ({ send }) => send("deleteMethod"),
  applies: ["Integration", "MethodResponses"],
  note: ({ connection, text }) =>
    integrationNote(connection, text("Integration.Uri"), text("Integration.ConnectionType")),
  limits: REACH,
});

const AUTHORIZER_SETTINGS = [
  "AuthType",
  "AuthorizerCredentials",
  "AuthorizerResultTtlInSeconds",
  "AuthorizerUri",
  "IdentitySource",
  "IdentityValidationExpression",
  "Name",
  "Type",
];

export const Authorizer = declare(apiGateway, {
  read: ({ send, id }) => send("getAuthorizer", { authorizerId: id }),
  find: async ({ send, text }) =>
    (await allItems((position) => send("getAuthorizers", { position })))
      .filter(({ name }) => name === text("Name"))
      .map(({ id }) => id),
  list: (api) =>
    idsUnder(restApiIds(api), (restApiId) => valuesOf(api, "getAuthorizers", "items", "id", { restApiId })),
  create: async ({ send }) => (await send("createAuthorizer")).id,
  update(change) {
    const { send, id, current, properties } = change;
    const patchOperations = [
      ...replacing(change, AUTHORIZER_SETTINGS).patchOperations,
      ...listChanges(current.providerARNs ?? [], textsIn(properties.ProviderARNs), (value) => ({
        path: "/providerARNs",
        value,
      })),
    ];
    return send("updateAuthorizer", { authorizerId: id, patchOperations });
  },
  delete: ({ send, id }) => send("deleteAuthorizer", { authorizerId: id }),
  defaults: { AuthorizerResultTtlInSeconds: 300 },
  applies: [...AUTHORIZER_SETTINGS, "ProviderARNs"],
  heldOnly: ["JwtConfiguration"],
});

export const GatewayResponse = declare(apiGateway, {
  async read({ send }) {
    const response = await send("getGatewayResponse");
    return response.defaultResponse ? undefined : response;
  },
  discover: (api) =>
    under(restApiIds(api), async (restApiId) =>
      (await every(api, "getGatewayResponses", "items", { restApiId }))
        .filter(({ defaultResponse }) => !defaultResponse)
        .map(({ responseType = "" }): Discovered => ({
          identifier: `${restApiId}:${responseType}`,
          properties: { RestApiId: restApiId, ResponseType: responseType },
          isSameAs: ({ properties }) => properties.RestApiId === restApiId && properties.ResponseType === responseType,
        })),
    ),
  create: ({ send }) => send("putGatewayResponse"),
  update: ({ send }) => send("putGatewayResponse"),
  updateResetsOmitted: true,
  delete: ({ send }) => send("deleteGatewayResponse"),
});
