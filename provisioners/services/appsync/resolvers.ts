// Data sources, and the resolvers and functions that use them.
import type { AppSync, DataSource as Source, FunctionConfiguration as Step } from "@aws-sdk/client-appsync";
import { isAwsServiceUrl } from "../../../common/aws-hosts.js";
import { allPages } from "../../../common/pages.js";
import { outboundProblem } from "../../../crds/outbound-hosts.js";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { Outage } from "../../live/errors.js";
import { under, valuesOf } from "../../live/listing.js";
import { apiIds, appSync, textInS3 } from "./service.js";

/** `arn:…:apis/<api>/<kind>/<name>`, and for a resolver `…/resolvers/<field>`. */
function partsOf(arn: string): { apiId: string; name: string; fieldName: string } {
  const [, apiId = "", , name = "", , fieldName = ""] = arn.split("/");
  return { apiId, name, fieldName };
}

const API_ID = { ApiId: ({ id }: { id: string }) => partsOf(id).apiId };

const SERVED = ["NONE", "AMAZON_DYNAMODB", "AWS_LAMBDA", "AMAZON_EVENTBRIDGE", "HTTP"];

function sourceNote({ connection }: ApiContext<AppSync>, source: Source): string | undefined {
  const { type = "", dynamodbConfig, httpConfig } = source;
  if (!SERVED.includes(type)) return `Resolvers that use a data source of the type ${type} fail.`;
  if (dynamodbConfig?.versioned) return "Items get no versions, and Sync fails.";
  if (dynamodbConfig?.useCallerCredentials) return "The table is called as the service role, and not as the caller.";
  const { endpoint, authorizationConfig } = httpConfig ?? {};
  if (!endpoint || (authorizationConfig && isAwsServiceUrl(endpoint))) return undefined;
  const problem = outboundProblem(connection, endpoint);
  return problem && `Resolvers that use it fail. ${problem}`;
}

const DataSource = declare(appSync, {
  read: async ({ api, id }) => (await api.getDataSource(partsOf(id))).dataSource,
  list: (api) =>
    under(apiIds(api), (apiId) => valuesOf(api, "listDataSources", "dataSources", "dataSourceArn", { apiId })),
  reads: API_ID,
  create: ({ send }) => send("createDataSource"),
  update: ({ send }) => send("updateDataSource"),
  updateResetsOmitted: true,
  delete: ({ api, id }) => api.deleteDataSource(partsOf(id)),
  attributes: ({ id, current }) => ({ DataSourceArn: id, Name: current.name }),
  note: (found) => sourceNote(found, found.current),
  limits: "OpenSearch, RDS and Bedrock sources are not called.",
});

const TEXTS = {
  code: "Code",
  requestMappingTemplate: "RequestMappingTemplate",
  responseMappingTemplate: "ResponseMappingTemplate",
};
const LOCATIONS = Object.values(TEXTS).map((property) => `${property}S3Location`);

/** The members whose text is in S3. */
async function textsInS3(context: ApiContext<AppSync>): Promise<Record<string, string>> {
  const texts: Record<string, string> = {};
  for (const [member, property] of Object.entries(TEXTS)) {
    const location = context.text(`${property}S3Location`);
    if (location && !context.text(property)) texts[member] = await textInS3(context, location);
  }
  return texts;
}

function codeNote(step: Pick<Step, keyof typeof TEXTS | "syncConfig">): string | undefined {
  const text = [step.code, step.requestMappingTemplate, step.responseMappingTemplate].join("\n");
  const [lacking] =
    /\butils?\.(xml|rds|transform\.toElasticsearchQueryDSL)\b|@aws-appsync\/utils\/(rds|ai)/.exec(text) ?? [];
  if (lacking) return `It fails where it uses ${lacking}.`;
  return step.syncConfig?.conflictDetection === "VERSION" ? "Conflicts are not detected." : undefined;
}

const FunctionConfiguration = declare(appSync, {
  read: async ({ api, id }) =>
    (await api.getFunction({ apiId: partsOf(id).apiId, functionId: partsOf(id).name })).functionConfiguration,
  async find({ api, text }) {
    const all = await allPages(async (nextToken) => {
      const page = await api.listFunctions({ apiId: text("ApiId"), nextToken });
      return [page.functions, page.nextToken];
    });
    return all.filter(({ name }) => name === text("Name")).map(({ functionArn }) => functionArn);
  },
  allowsDuplicates: true,
  list: (api) => under(apiIds(api), (apiId) => valuesOf(api, "listFunctions", "functions", "functionArn", { apiId })),
  reads: API_ID,
  create: async (context) =>
    (await context.send("createFunction", await textsInS3(context))).functionConfiguration?.functionArn,
  update: async (change) =>
    change.send("updateFunction", { functionId: change.current.functionId, ...(await textsInS3(change)) }),
  updateResetsOmitted: true,
  applies: LOCATIONS,
  delete: ({ api, id, current: { functionId } }) => api.deleteFunction({ apiId: partsOf(id).apiId, functionId }),
  attributes: ({ id, current }) => ({
    DataSourceName: current.dataSourceName,
    FunctionArn: id,
    FunctionId: current.functionId,
    Name: current.name,
  }),
  note: ({ current }) => codeNote(current),
});

function fieldOf(arn: string): { apiId: string; typeName: string; fieldName: string } {
  const { name: typeName, ...rest } = partsOf(arn);
  return { typeName, ...rest };
}

/** On AWS a schema is ready long before a data source's role, so templates get by without `DependsOn`. */
function afterSchema(context: ApiContext<AppSync>): Promise<Record<string, string>> {
  if (context.target.records?.isUnderWay("AWS::AppSync::GraphQLSchema"))
    throw new Outage("The schema is not ready yet.");
  return textsInS3(context);
}

const Resolver = declare(appSync, {
  read: async ({ api, id }) => (await api.getResolver(fieldOf(id))).resolver,
  list: (api) =>
    under(apiIds(api), (apiId) =>
      under(valuesOf(api, "listTypes", "types", "name", { apiId, format: "SDL" }), (typeName) =>
        valuesOf(api, "listResolvers", "resolvers", "resolverArn", { apiId, typeName }),
      ),
    ),
  reads: API_ID,
  create: async (context) => context.send("createResolver", await afterSchema(context)),
  update: async (change) => change.send("updateResolver", await afterSchema(change)),
  updateResetsOmitted: true,
  applies: LOCATIONS,
  delete: ({ api, id }) => api.deleteResolver(fieldOf(id)),
  attributes: ({ id, current }) => ({ FieldName: current.fieldName, ResolverArn: id, TypeName: current.typeName }),
  note: ({ current }) => codeNote(current) ?? (current.cachingConfig?.ttl ? "Nothing is cached." : undefined),
  limits: "Nothing is cached, and conflicts are not detected.",
});

export const resolverTypes = { DataSource, FunctionConfiguration, Resolver };
