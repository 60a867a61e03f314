import type { Scope, WAFV2 } from "@aws-sdk/client-wafv2";
import type { Location } from "../../../common/regions.js";
import type { ApiContext } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import type { Discovered } from "../../live/discovery.js";
import { handlerError } from "../../live/errors.js";
import { every, idsUnder, under, valuesOf } from "../../live/listing.js";

const waf = service("wafv2", () => import("@aws-sdk/client-wafv2"), "WAFV2");

/** `Ref` is `<name>|<id>|<scope>`. */
const addressIn = (ref: string): { Name?: string; Id?: string } => ({ Name: ref.split("|")[0], Id: ref.split("|")[1] });
const refOf = ({ text }: ApiContext<WAFV2>, { Name, Id }: { Name?: string; Id?: string } = {}): string =>
  [Name, Id, text("Scope")].join("|");

/** CloudFront's are all in one region. */
const scopesIn = ({ region }: Location): Scope[] =>
  region === "us-east-1" ? ["REGIONAL", "CLOUDFRONT"] : ["REGIONAL"];

function listInScopes(
  location: Location,
  list: (Scope: Scope) => Promise<{ Name?: string; Id?: string }[]>,
): Promise<Discovered[]> {
  return under(scopesIn(location), async (Scope) =>
    (await list(Scope)).map(({ Name, Id }) => ({
      identifier: [Name, Id, Scope].join("|"),
      properties: { Name, Scope },
    })),
  );
}

/** ListResourcesForWebACL takes one type of resource at a time. */
async function listAssociations(api: WAFV2): Promise<string[]> {
  const types = Object.values((await import("@aws-sdk/client-wafv2")).ResourceType);
  return idsUnder(
    valuesOf(api, "listWebACLs", "WebACLs", "ARN", { Scope: "REGIONAL" }),
    (WebACLArn) =>
      under(types, (ResourceType) => every(api, "listResourcesForWebACL", "ResourceArns", { WebACLArn, ResourceType })),
    "child first",
  );
}

const WebACL = declare(waf, {
  async read({ send, id }) {
    const { WebACL: acl, LockToken } = await send("getWebACL", addressIn(id));
    return { ...acl, LockToken };
  },
  find: async (context) =>
    (await context.send("listWebACLs")).WebACLs?.filter(({ Name }) => Name === context.resource.name).map((one) =>
      refOf(context, one),
    ) ?? [],
  discover: (api, location) => listInScopes(location, (Scope) => every(api, "listWebACLs", "WebACLs", { Scope })),
  create: async (context) =>
    refOf(context, (await context.send("createWebACL", { Name: context.resource.name })).Summary),
  update: ({ send, id, current }) => send("updateWebACL", { ...addressIn(id), LockToken: current.LockToken }),
  delete: ({ send, id, current }) => send("deleteWebACL", { ...addressIn(id), LockToken: current.LockToken }),
  taggedAs: ({ current }) => current.ARN,
  attributes: ({ current }) => ({
    Arn: current.ARN,
    Capacity: current.Capacity,
    Id: current.Id,
  }),
  updateResetsOmitted: true,
  heldOnly: [
    "AnalyticsConfig",
    "AssociationConfig.ChallengeJavascriptSdkInjection",
    "MonetizationConfig.ConnectedAccountConfigs",
  ],
  confirms: ["ApplicationConfig", "DataProtectionConfig", "MonetizationConfig", "OnSourceDDoSProtectionConfig"],
  limits: "No request is inspected.",
});

const WebACLAssociation = declare(waf, {
  async read({ send, text }) {
    const { WebACL: acl } = await send("getWebACLForResource");
    return acl?.ARN === text("WebACLArn") ? acl : undefined;
  },
  list: listAssociations,
  create: ({ send }) => send("associateWebACL"),
  delete: ({ send }) => send("disassociateWebACL"),
  applies: ["WebACLArn"],
  limits: "No request is inspected.",
});

const IPSet = declare(waf, {
  async read({ send, id }) {
    const { IPSet: found, LockToken } = await send("getIPSet", addressIn(id));
    return { ...found, LockToken };
  },
  find: async (context) =>
    (await context.send("listIPSets")).IPSets?.filter(({ Name }) => Name === context.resource.name).map((one) =>
      refOf(context, one),
    ) ?? [],
  discover: (api, location) => listInScopes(location, (Scope) => every(api, "listIPSets", "IPSets", { Scope })),
  create: async (context) =>
    refOf(context, (await context.send("createIPSet", { Name: context.resource.name })).Summary),
  async update({ send, id, current, text }) {
    if (text("IPAddressVersion") !== current.IPAddressVersion) {
      throw handlerError("The IPAddressVersion of an IP set cannot be changed.", "NotUpdatable");
    }
    await send("updateIPSet", { ...addressIn(id), LockToken: current.LockToken });
  },
  delete: ({ send, id, current }) => send("deleteIPSet", { ...addressIn(id), LockToken: current.LockToken }),
  taggedAs: ({ current }) => current.ARN,
  attributes: ({ current }) => ({ Arn: current.ARN, Id: current.Id }),
  defaults: { Description: "" },
});

export const wafv2Types = { IPSet, WebACL, WebACLAssociation };
