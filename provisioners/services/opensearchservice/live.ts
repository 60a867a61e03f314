// Search domains. As on AWS, the OpenSearch API also manages those of the older Elasticsearch type.
import type { DomainStatus, OpenSearch } from "@aws-sdk/client-opensearch";
import type { JsonObject } from "../../../common/json.js";
import type { ApiContext } from "../../backend/context.js";
import type { Declaration } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { valuesOf } from "../../live/listing.js";
import { toTagList } from "../../live/tag-lists.js";

const openSearch = service("es", () => import("@aws-sdk/client-opensearch"), "OpenSearch");

const OPTIONS = [
  ...["AIMLOptions", "AdvancedOptions", "AdvancedSecurityOptions", "AutomatedSnapshotPauseOptions", "ClusterConfig"],
  ...["CognitoOptions", "DeploymentStrategyOptions", "DomainEndpointOptions", "EBSOptions"],
  ...["ElasticsearchClusterConfig", "EncryptionAtRestOptions", "IdentityCenterOptions", "LogPublishingOptions"],
  ...["NodeToNodeEncryptionOptions", "OffPeakWindowOptions", "SnapshotOptions", "SoftwareUpdateOptions", "VPCOptions"],
];
/** The backend takes an empty setting for its default. */
const DEFAULTS: JsonObject = {
  ...Object.fromEntries(OPTIONS.map((name) => [name, {}])),
  AccessPolicies: "",
  IPAddressType: "ipv4",
};

function domain(
  versionOf: (context: ApiContext<OpenSearch>) => string | undefined,
  rename: Record<string, string> = {},
): Declaration<OpenSearch, DomainStatus> {
  return {
    read: async ({ api, id }) => (await api.describeDomain({ DomainName: id })).DomainStatus,
    create: (context) =>
      context.send(
        "createDomain",
        { DomainName: context.resource.name, EngineVersion: versionOf(context) },
        { rename },
      ),
    async update(change) {
      const { api, send, id: DomainName, current } = change;
      const TargetVersion = versionOf(change) ?? current.EngineVersion;
      if (TargetVersion !== current.EngineVersion) await api.upgradeDomain({ DomainName, TargetVersion });
      await send("updateDomainConfig", { DomainName }, { rename });
    },
    delete: ({ api, id }) => api.deleteDomain({ DomainName: id }),
    tags: {
      add: ({ api, current }, tags) => api.addTags({ ARN: current.ARN, TagList: toTagList(tags) }),
      remove: ({ api, current }, TagKeys) => api.removeTags({ ARN: current.ARN, TagKeys }),
      list: async ({ api, current }) => (await api.listTags({ ARN: current.ARN })).TagList ?? [],
    },
    defaults: DEFAULTS,
    note: () => "No search engine runs at this domain's endpoint.",
    limits: "No search engine runs. A new version is always an upgrade in place.",
  };
}

const commonAttributes = ({
  ARN,
  DomainId,
  Endpoint,
  Endpoints,
}: DomainStatus): Record<string, string | undefined> => ({
  Arn: ARN,
  DomainArn: ARN,
  Id: DomainId,
  DomainEndpoint: Endpoint ?? Endpoints?.vpc,
});

const Domain = declare(openSearch, {
  ...domain(({ text }) => text("EngineVersion")),
  list: async (api) => ((await api.listDomainNames({})).DomainNames ?? []).map(({ DomainName }) => DomainName),
  attributes: ({ current }) => ({
    ...commonAttributes(current),
    DomainEndpoints: current.Endpoints,
    DomainEndpointV2: current.EndpointV2 ?? current.Endpoints?.vpcv2 ?? null,
  }),
  applies: ["EngineVersion"],
  heldOnly: ["EncryptionAtRestOptions.EncryptionMode"],
  keptWhenDropped: ["EngineVersion", "UseCase"],
  accepts: [
    // Options for one update.
    ...["AcceptedWarnings", "SkipShardMigrationWait"],
    // These only describe the domain.
    ...["DomainArn", "AdvancedSecurityOptions.AnonymousAuthDisableDate"],
    ...["IdentityCenterOptions.IdentityCenterApplicationARN", "IdentityCenterOptions.IdentityStoreId"],
  ],
});

const ElasticsearchDomain = declare(openSearch, {
  ...domain(({ text }) => (text("ElasticsearchVersion") ?? "1.5").replace(/^(?=\d)/, "Elasticsearch_"), {
    ClusterConfig: "ElasticsearchClusterConfig",
  }),
  discover: async (api, { accountId }) =>
    (await valuesOf(api, "listDomainNames", "DomainNames", "DomainName", { EngineType: "Elasticsearch" })).map(
      (DomainName) => ({
        identifier: `${accountId}/${DomainName}`,
        physicalId: DomainName,
        properties: { DomainName },
      }),
    ),
  reads: {
    ElasticsearchClusterConfig: ({ current }): unknown =>
      JSON.parse(JSON.stringify(current.ClusterConfig ?? {}).replaceAll('.search"', '.elasticsearch"')),
    ElasticsearchVersion: ({ current }) => current.EngineVersion?.replace("Elasticsearch_", ""),
  },
  attributes: ({ current }) => commonAttributes(current),
  applies: ["ElasticsearchVersion"],
  // It only describes the domain.
  accepts: ["DomainArn"],
});

export const openSearchServiceTypes = { Domain };
export const elasticsearchTypes = { Domain: ElasticsearchDomain };
