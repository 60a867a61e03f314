import type { AppSync, GraphqlApi } from "@aws-sdk/client-appsync";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { ignoring } from "../../live/errors.js";
import { idsUnder, valuesOf } from "../../live/listing.js";
import { hasNoTemplate } from "../../live/ownership.js";
import { afterLast } from "../../registry/rules.js";
import { resolverTypes } from "./resolvers.js";
import { apiIds, appSync, textInS3 } from "./service.js";

function apiNote(api: GraphqlApi): string | undefined {
  if (api.apiType === "MERGED") return "Its source APIs are not merged, so it answers no queries.";
  const issuers = [api, ...(api.additionalAuthenticationProviders ?? [])].map((one) => one.openIDConnectConfig?.issuer);
  if (issuers.some((issuer) => issuer && !issuer.startsWith("https://cognito-idp.")))
    return "Tokens of OpenID Connect issuers other than user pools are refused.";
  return (api.logConfig?.fieldLogLevel ?? "NONE") === "NONE" ? undefined : "Only what resolvers print is logged.";
}

const GraphQLApi = declare(appSync, {
  read: async ({ api, id }) => (await api.getGraphqlApi({ apiId: afterLast("/", id) })).graphqlApi,
  find: async ({ api, text }) =>
    (await api.listGraphqlApis({})).graphqlApis?.filter(({ name }) => name === text("Name")).map(({ arn }) => arn) ??
    [],
  allowsDuplicates: true,
  list: (api) => valuesOf(api, "listGraphqlApis", "graphqlApis", "arn"),
  reads: {
    EnvironmentVariables: async ({ api, current: { apiId } }) =>
      (await api.getGraphqlApiEnvironmentVariables({ apiId })).environmentVariables,
  },
  create: async ({ send }) => (await send("createGraphqlApi")).graphqlApi?.arn,
  update: ({ send, current }) => send("updateGraphqlApi", { apiId: current.apiId }),
  updateResetsOmitted: true,
  async configure({ send, ifSupported, current: { apiId }, changed }) {
    if (changed("EnvironmentVariables"))
      await ifSupported("EnvironmentVariables", send("putGraphqlApiEnvironmentVariables", { apiId }));
  },
  delete: ({ api, current }) => api.deleteGraphqlApi({ apiId: current.apiId }),
  taggedAs: ({ id }) => id,
  attributes: ({ current: { apiId = "", arn, dns, uris }, resource }) => ({
    ApiId: apiId,
    Arn: arn,
    GraphQLDns: dns?.GRAPHQL,
    GraphQLUrl: uris?.GRAPHQL,
    RealtimeDns: dns?.REALTIME,
    RealtimeUrl: uris?.REALTIME,
    GraphQLEndpointArn: resource.arnOf("appsync", `endpoints/graphql-api/${apiId}`),
  }),
  defaults: { EnvironmentVariables: {}, XrayEnabled: false },
  note: ({ current }) => apiNote(current),
  limits: "Merged APIs answer no queries.",
});

async function putSchema(context: ApiContext<AppSync>): Promise<unknown> {
  const { send, text } = context;
  const location = text("DefinitionS3Location");
  if (text("Definition") || !location) return send("startSchemaCreation");
  return send("startSchemaCreation", { definition: Buffer.from(await textInS3(context, location)) });
}

const GraphQLSchema = declare(appSync, {
  // moto fails on an API that has no schema.
  read: async ({ send }) =>
    (await ignoring(["BackendFailure"], send("getSchemaCreationStatus")))?.status ?? "NOT_APPLICABLE",
  isInEffect: (status) => status === "SUCCESS",
  find: () => Promise.resolve([]),
  discover: async (api) =>
    (await apiIds(api)).map((ApiId) => ({ identifier: `${ApiId}GraphQLSchema`, properties: { ApiId } })),
  reads: {
    // The service rewrites a definition, so it cannot be compared with a template's.
    async Definition({ api, text, target }) {
      if (!hasNoTemplate(target)) return undefined;
      return (await api.getIntrospectionSchema({ apiId: text("ApiId"), format: "SDL" })).schema?.transformToString();
    },
  },
  create: putSchema,
  update: putSchema,
  applies: ["Definition", "DefinitionS3Location"],
  // As on AWS, a schema cannot be removed from its API.
  delete: () => Promise.resolve(),
});

const keyArn = ({ resource, text }: ApiContext<AppSync>, id = ""): string =>
  resource.arnOf("appsync", `apis/${text("ApiId") ?? ""}/apikeys/${id}`);

const ApiKey = declare(appSync, {
  read: async ({ send, id }) => (await send("listApiKeys")).apiKeys?.find((key) => key.id === afterLast("/", id)),
  idOf: (found) => keyArn(found, found.current.id),
  find: async (context) => (await context.send("listApiKeys")).apiKeys?.map(({ id }) => keyArn(context, id)) ?? [],
  allowsDuplicates: true,
  list: (api) => idsUnder(apiIds(api), (apiId) => valuesOf(api, "listApiKeys", "apiKeys", "id", { apiId })),
  create: async (context) => keyArn(context, (await context.send("createApiKey")).apiKey?.id),
  update: ({ send, current }) => send("updateApiKey", { id: current.id }),
  delete: ({ send, current }) => send("deleteApiKey", { id: current.id }),
  keptWhenDropped: ["Description", "Expires"],
  attributes: ({ id, current }) => ({ ApiKey: current.id, ApiKeyId: current.id, Arn: id }),
});

export const appSyncTypes = { ApiKey, GraphQLApi, GraphQLSchema, ...resolverTypes };
