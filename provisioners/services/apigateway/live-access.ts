// Keys, usage plans and the account's settings.
import type { APIGateway, PatchOperation } from "@aws-sdk/client-api-gateway";
import type { JsonObject } from "../../../common/json.js";
import { mapValues } from "../../../common/records.js";
import { asMap, asText, objectsIn, textsIn } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import type { Change } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import { under, valuesOf } from "../../live/listing.js";
import { allItems, apiGateway, arnAt, listChanges, memberOf, replacing } from "./api.js";

export const ApiKey = declare(apiGateway, {
  read: ({ api, id }) => api.getApiKey({ apiKey: id }),
  find: async ({ api, resource }) =>
    (await allItems((position) => api.getApiKeys({ position })))
      .filter(({ name }) => name === resource.name)
      .map(({ id }) => id),
  allowsDuplicates: true,
  list: (api) => valuesOf(api, "getApiKeys", "items", "id"),
  create: async ({ send, resource, tags }) => (await send("createApiKey", { name: resource.name, tags })).id,
  async update(change) {
    const { api, id: apiKey, properties, current } = change;
    await api.updateApiKey({ apiKey, ...replacing(change, ["CustomerId", "Description", "Enabled"]) });
    if (!change.changed("StageKeys")) return;
    const wanted = objectsIn(properties.StageKeys).map((one) =>
      textsIn([one.RestApiId ?? null, one.StageName ?? null]).join("/"),
    );
    const patchOperations = listChanges(current.stageKeys ?? [], wanted, (value) => ({ path: "/stages", value }));
    await change.ifSupported("StageKeys", api.updateApiKey({ apiKey, patchOperations }));
  },
  reads: {
    StageKeys: ({ current }) =>
      current.stageKeys?.map((key) => key.split("/")).map(([RestApiId, StageName]) => ({ RestApiId, StageName })),
  },
  delete: ({ api, id }) => api.deleteApiKey({ apiKey: id }),
  taggedAs: (found) => arnAt(found, `/apikeys/${found.id}`),
  createSendsTags: true,
  defaults: { Enabled: false },
  applies: ["CustomerId", "Description", "Enabled", "StageKeys"],
});

const stagesIn = ({ ApiStages }: JsonObject): string[] =>
  objectsIn(ApiStages).map(({ ApiId, Stage }) => textsIn([ApiId ?? null, Stage ?? null]).join(":"));

function limitChanges({ properties, previous, changed }: Change<APIGateway, unknown>, name: string): PatchOperation[] {
  if (!changed(name)) return [];
  const path = `/${memberOf(name)}`;
  const wanted = asMap(properties[name]);
  const settings = Object.entries(wanted).map(([key, value]): PatchOperation => ({
    op: "replace",
    path: `${path}/${memberOf(key)}`,
    value: asText(value),
  }));
  // A member cannot be removed by itself.
  const losesMember = Object.keys(asMap(previous[name])).some((key) => !Object.hasOwn(wanted, key));
  return losesMember ? [{ op: "remove", path }, ...settings] : settings;
}

function methodLimitChanges({ properties, changed }: Change<APIGateway, unknown>): PatchOperation[] {
  const names = stagesIn(properties);
  return (changed("ApiStages") ? objectsIn(properties.ApiStages) : []).map(({ Throttle }, index) => {
    const path = `/apiStages/${names[index] ?? ""}/throttle`;
    const limits = mapValues(asMap(Throttle), (one) => ({
      burstLimit: asMap(one).BurstLimit,
      rateLimit: asMap(one).RateLimit,
    }));
    return Throttle ? { op: "replace", path, value: JSON.stringify(limits) } : { op: "remove", path };
  });
}

export const UsagePlan = declare(apiGateway, {
  read: ({ api, id }) => api.getUsagePlan({ usagePlanId: id }),
  find: async ({ api }) => (await allItems((position) => api.getUsagePlans({ position }))).map(({ id }) => id),
  allowsDuplicates: true,
  list: (api) => valuesOf(api, "getUsagePlans", "items", "id"),
  aliases: { UsagePlanName: ["name"] },
  create: async ({ send, resource, tags }) => (await send("createUsagePlan", { name: resource.name, tags })).id,
  update(change) {
    const { api, id, properties, current, resource } = change;
    const actual = current.apiStages?.map(({ apiId, stage }) => [apiId, stage].join(":")) ?? [];
    const patchOperations: PatchOperation[] = [
      { op: "replace", path: "/name", value: resource.name },
      ...replacing(change, ["Description"]).patchOperations,
      ...listChanges(actual, stagesIn(properties), (value) => ({ path: "/apiStages", value })),
      ...methodLimitChanges(change),
      ...limitChanges(change, "Quota"),
      ...limitChanges(change, "Throttle"),
    ];
    return api.updateUsagePlan({ usagePlanId: id, patchOperations });
  },
  delete: ({ api, id }) => api.deleteUsagePlan({ usagePlanId: id }),
  taggedAs: (found) => arnAt(found, `/usageplans/${found.id}`),
  createSendsTags: true,
  hasSystemTags: true,
  applies: ["ApiStages", "Description", "Quota", "Throttle"],
  limits: "Each gateway throttles by itself. GetUsage does not show what its quota has counted.",
});

export const UsagePlanKey = declare(apiGateway, {
  read: ({ send }) => send("getUsagePlanKey"),
  discover: (api) =>
    under(valuesOf(api, "getUsagePlans", "items", "id"), async (usagePlanId) =>
      (await valuesOf(api, "getUsagePlanKeys", "items", "id", { usagePlanId })).map((KeyId) => ({
        identifier: `${KeyId}:${usagePlanId}`,
        properties: { KeyId, KeyType: "API_KEY", UsagePlanId: usagePlanId },
      })),
    ),
  create: ({ send }) => send("createUsagePlanKey"),
  delete: ({ send }) => send("deleteUsagePlanKey"),
});

function setRole({ api, text }: ApiContext<APIGateway>): Promise<unknown> {
  const value = text("CloudWatchRoleArn") ?? "";
  return api.updateAccount({ patchOperations: [{ op: "replace", path: "/cloudwatchRoleArn", value }] });
}

export const Account = declare(apiGateway, {
  read: async ({ api, text }) => ({
    isOurs: (await api.getAccount({})).cloudwatchRoleArn === text("CloudWatchRoleArn"),
  }),
  isInEffect: ({ isOurs }) => isOurs,
  reads: { CloudWatchRoleArn: async ({ api }) => (await api.getAccount({})).cloudwatchRoleArn },
  // As on AWS, the last stack to set the role wins.
  find: () => Promise.resolve([]),
  create: setRole,
  update: setRole,
  delete: () => Promise.resolve(),
  applies: ["CloudWatchRoleArn"],
  limits: "As on AWS, its delete leaves the role set.",
});
