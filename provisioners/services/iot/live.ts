import type {
  DescribeDomainConfigurationResponse,
  GetPolicyResponse,
  IoT,
  TopicRuleListItem,
} from "@aws-sdk/client-iot";
import { changedExcept } from "../../backend/changes.js";
import type { Declaration } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { valuesOf } from "../../live/listing.js";
import { toTagList } from "../../live/tag-lists.js";

const iot = service("iot", () => import("@aws-sdk/client-iot"), "IoT");

function tagging<State>(arnOf: (current: State) => string | undefined): Declaration<IoT, State>["tags"] {
  return {
    add: ({ api, ifSupported, current }, tags) =>
      ifSupported("Tags", api.tagResource({ resourceArn: arnOf(current), tags: toTagList(tags) })),
    remove: ({ api, ifSupported, current }, tagKeys) =>
      ifSupported("Tags", api.untagResource({ resourceArn: arnOf(current), tagKeys })),
    list: async ({ api, current }) => (await api.listTagsForResource({ resourceArn: arnOf(current) })).tags,
  };
}

const Thing = declare(iot, {
  read: ({ api, id }) => api.describeThing({ thingName: id }),
  reads: { AttributePayload: ({ current }) => ({ Attributes: current.attributes }) },
  list: (api) => valuesOf(api, "listThings", "things", "thingName"),
  create: ({ send, resource }) => send("createThing", { thingName: resource.name }),
  update: ({ send, id }) => send("updateThing", { thingName: id }),
  delete: ({ api, id }) => api.deleteThing({ thingName: id }),
  attributes: ({ current }) => ({ Id: current.thingId }),
  defaults: { AttributePayload: { Attributes: {} } },
});

async function dropOldVersions(api: IoT, policyName: string): Promise<void> {
  const { policyVersions = [] } = await api.listPolicyVersions({ policyName });
  for (const { versionId, isDefaultVersion } of policyVersions) {
    if (!isDefaultVersion) await api.deletePolicyVersion({ policyName, policyVersionId: versionId });
  }
}

const Policy = declare<IoT, GetPolicyResponse>(iot, {
  read: ({ api, id }) => api.getPolicy({ policyName: id }),
  list: (api) => valuesOf(api, "listPolicies", "policies", "policyName"),
  create: ({ send, resource }) => send("createPolicy", { policyName: resource.name }),
  async update({ api, send, id: policyName, changed }) {
    if (changed("PolicyDocument")) await send("createPolicyVersion", { policyName, setAsDefault: true });
    await dropOldVersions(api, policyName);
  },
  async delete({ api, id }) {
    await dropOldVersions(api, id);
    await api.deletePolicy({ policyName: id });
  },
  tags: tagging(({ policyArn }) => policyArn),
  limits: "Stored, not enforced.",
});

const TopicRule = declare<IoT, TopicRuleListItem>(iot, {
  read: async ({ api, id }) => (await api.listTopicRules({})).rules?.find(({ ruleName }) => ruleName === id),
  reads: { TopicRulePayload: async ({ api, id }) => (await api.getTopicRule({ ruleName: id })).rule },
  list: (api) => valuesOf(api, "listTopicRules", "rules", "ruleName"),
  create: ({ send, resource }) => send("createTopicRule", { ruleName: resource.name }),
  update: ({ send, id }) => send("replaceTopicRule", { ruleName: id }),
  delete: ({ api, id }) => api.deleteTopicRule({ ruleName: id }),
  tags: tagging(({ ruleArn }) => ruleArn),
  limits: "There is no broker, so it never fires.",
});

const DomainConfiguration = declare<IoT, DescribeDomainConfigurationResponse>(iot, {
  read: ({ api, id }) => api.describeDomainConfiguration({ domainConfigurationName: id }),
  list: (api) => valuesOf(api, "listDomainConfigurations", "domainConfigurations", "domainConfigurationName"),
  create: ({ send, resource }) => send("createDomainConfiguration", { domainConfigurationName: resource.name }),
  async configure(change) {
    if (!changedExcept(change, "Tags")) return;
    const removeAuthorizerConfig = change.changed("AuthorizerConfig") && !change.properties.AuthorizerConfig;
    await change.send("updateDomainConfiguration", { domainConfigurationName: change.id, removeAuthorizerConfig });
  },
  tags: tagging(({ domainConfigurationArn }) => domainConfigurationArn),
  keptWhenDropped: "the rest",
  delete: ({ api, id }) => api.deleteDomainConfiguration({ domainConfigurationName: id }),
  attributes: ({ current }) => ({ Arn: current.domainConfigurationArn, DomainType: current.domainType }),
  limits: "Nothing is served at it.",
});

export const iotTypes = { DomainConfiguration, Policy, Thing, TopicRule };
