import type { CloudFront } from "@aws-sdk/client-cloudfront";
import { sameValue } from "../../../common/equality.js";
import { isJsonObject, type Json, type JsonObject } from "../../../common/json.js";
import { allPages } from "../../../common/pages.js";
import { mapValues, own } from "../../../common/records.js";
import { asMap } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { toTagList } from "../../live/tag-lists.js";
import { withoutLegacy } from "./legacy.js";
import { distributionNote } from "./notes.js";

const cloudFront = service("cloudfront", () => import("@aws-sdk/client-cloudfront"), "CloudFront");

const API_NAMES: Record<string, string> = { IPV6Enabled: "IsIPV6Enabled", OriginCustomHeaders: "CustomHeaders" };

const SWITCHED_ON = ["Logging", "TrustedKeyGroups", "TrustedSigners"];

/** CloudFront's API wants each list as `{ Quantity, Items }`. This also renames the members in `API_NAMES`. */
function counted(value: Json): Json {
  if (Array.isArray(value)) return { Quantity: value.length, Items: value.map(counted) };
  if (!isJsonObject(value)) return value;
  // An origin group's lists have that form already, and a geographic restriction has it with `Locations`.
  const { Items, Locations = Items, ...rest } = value;
  const { CachedMethods, ...members } = Object.fromEntries(
    Object.entries(rest).map(([name, member]) => [own(API_NAMES, name) ?? name, memberOf(name, member)]),
  );
  if (CachedMethods)
    members.AllowedMethods = { ...asMap(members.AllowedMethods ?? counted(["GET", "HEAD"])), CachedMethods };
  return { ...members, ...asMap(Locations && counted(Locations)) };
}

function memberOf(name: string, value: Json): Json {
  // Its list is a plain one in the API too.
  if (name === "TenantConfig") return value;
  if (!SWITCHED_ON.includes(name)) return counted(value);
  return { ...asMap(counted(value)), Enabled: !Array.isArray(value) || value.length > 0 };
}

/** The reverse of `counted`, apart from names, for which there are aliases. */
function uncounted(value: Json): Json {
  if (Array.isArray(value)) return value.map(uncounted);
  if (!isJsonObject(value)) return value;
  const members = mapValues(value, uncounted);
  if (value.Quantity === undefined)
    return { CachedMethods: uncounted(asMap(value.AllowedMethods).CachedMethods ?? null), ...members };
  return value.RestrictionType ? { ...members, Locations: members.Items ?? [] } : (members.Items ?? []);
}

function configOf({ properties, resource }: ApiContext<CloudFront>): { from: JsonObject } {
  const DistributionConfig = {
    Comment: "",
    ...asMap(counted(withoutLegacy(asMap(properties.DistributionConfig)))),
    CallerReference: resource.random.uuid(),
  };
  return { from: { DistributionConfig } };
}

/** CloudFront has a listing's items and its marker one level down. */
function idsIn(
  read: (Marker?: string) => Promise<{ Items?: { Id?: string }[]; NextMarker?: string } | undefined>,
): Promise<(string | undefined)[]> {
  return allPages(async (Marker) => {
    const page = await read(Marker);
    return [page?.Items?.map(({ Id }) => Id), page?.NextMarker];
  });
}

const Distribution = declare(cloudFront, {
  read: ({ api, id }) => api.getDistribution({ Id: id }),
  find: async ({ api }) => (await api.listDistributions({})).DistributionList?.Items?.map(({ Id }) => Id) ?? [],
  allowsDuplicates: true,
  aliases: mapValues(API_NAMES, (name) => [name]),
  reads: { DistributionConfig: ({ current }) => uncounted((current.Distribution?.DistributionConfig ?? null) as Json) },
  list: (api) => idsIn(async (Marker) => (await api.listDistributions({ Marker })).DistributionList),
  create: async (context) => (await context.send("createDistribution", {}, configOf(context))).Distribution?.Id,
  update: (change) =>
    change.send("updateDistribution", { Id: change.id, IfMatch: change.current.ETag }, configOf(change)),
  delete: ({ api, id, current }) => api.deleteDistribution({ Id: id, IfMatch: current.ETag }),
  tags: {
    add: ({ api, current }, tags) =>
      api.tagResource({ Resource: current.Distribution?.ARN, Tags: { Items: toTagList(tags) } }),
    remove: ({ api, current }, Items) => api.untagResource({ Resource: current.Distribution?.ARN, TagKeys: { Items } }),
    list: async ({ api, current }) =>
      (await api.listTagsForResource({ Resource: current.Distribution?.ARN })).Tags?.Items ?? [],
  },
  attributes: ({ current }) => ({ DomainName: current.Distribution?.DomainName }),
  applies: ["DistributionConfig"],
  // These follow from the lists beside them.
  accepts: ["FailoverCriteria.StatusCodes", "Members"].map(
    (list) => `DistributionConfig.OriginGroups.Items.${list}.Quantity`,
  ),
  note: ({ connection, target, current }) =>
    distributionNote(connection, target.accountId, current.Distribution?.DistributionConfig),
  limits: "[Served](sites.md#distributions) with no cache, edge functions or signed URLs.",
});

const OriginAccessControl = declare(cloudFront, {
  read: ({ api, id }) => api.getOriginAccessControl({ Id: id }),
  find: async ({ api, text }) =>
    (await api.listOriginAccessControls({})).OriginAccessControlList?.Items?.filter(
      ({ Name }) => Name === text("OriginAccessControlConfig.Name"),
    ).map(({ Id }) => Id) ?? [],
  aliases: { OriginAccessControlConfig: ["OriginAccessControl.OriginAccessControlConfig"] },
  list: (api) => idsIn(async (Marker) => (await api.listOriginAccessControls({ Marker })).OriginAccessControlList),
  create: async ({ send }) => (await send("createOriginAccessControl")).OriginAccessControl?.Id,
  update: ({ send, id, current }) => send("updateOriginAccessControl", { Id: id, IfMatch: current.ETag }),
  delete: ({ api, id, current }) => api.deleteOriginAccessControl({ Id: id, IfMatch: current.ETag }),
});

async function keysOf(api: CloudFront): Promise<{ Id?: string; Name?: string }[]> {
  return (await api.listPublicKeys({})).PublicKeyList?.Items ?? [];
}

const PublicKey = declare(cloudFront, {
  read: async ({ api, id }) =>
    (await keysOf(api)).some(({ Id }) => Id === id) ? api.getPublicKey({ Id: id }) : undefined,
  find: async ({ api, text }) =>
    (await keysOf(api)).filter(({ Name }) => Name === text("PublicKeyConfig.Name")).map(({ Id }) => Id),
  reads: {
    // The key cannot change, and comes back with a final newline.
    PublicKeyConfig: ({ current, text }) => ({
      ...current.PublicKey?.PublicKeyConfig,
      EncodedKey: text("PublicKeyConfig.EncodedKey") ?? current.PublicKey?.PublicKeyConfig?.EncodedKey,
    }),
  },
  list: (api) => idsIn(async (Marker) => (await api.listPublicKeys({ Marker })).PublicKeyList),
  create: async ({ send }) => (await send("createPublicKey")).PublicKey?.Id,
  async configure({ send, id, current, text }) {
    const { Name, Comment = "", EncodedKey = "" } = current.PublicKey?.PublicKeyConfig ?? {};
    const wanted = ["Name", "Comment", "EncodedKey"].map((name) => text(`PublicKeyConfig.${name}`)?.trim() ?? "");
    if (!sameValue(wanted, [Name ?? "", Comment.trim(), EncodedKey.trim()]))
      await send("updatePublicKey", { Id: id, IfMatch: current.ETag });
  },
  applies: ["PublicKeyConfig"],
  delete: ({ api, id, current }) => api.deletePublicKey({ Id: id, IfMatch: current.ETag }),
});

export const cloudFrontTypes = { Distribution, OriginAccessControl, PublicKey };
