import type {
  ChangeAction,
  GetHostedZoneResponse,
  HostedZone as Zone,
  ResourceRecordSet,
  Route53,
} from "@aws-sdk/client-route-53";
import type { JsonObject } from "../../../common/json.js";
import { allPages } from "../../../common/pages.js";
import { asMap, asText, objectsIn, textAt, textsIn } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import { unlessGone } from "../../backend/gone.js";
import { declare } from "../../backend/provisioner.js";
import { only, reconcile, without } from "../../backend/values.js";
import type { Discovered } from "../../live/discovery.js";
import { refused } from "../../live/errors.js";
import { every, under, valuesOf } from "../../live/listing.js";
import { afterLast } from "../../registry/rules.js";
import { route53, tagging } from "./api.js";
import { HealthCheck } from "./health-check.js";
import { queryLoggingOf, setQueryLogging } from "./query-logging.js";
import { actualFeatures, changeFeatures, FEATURES } from "./zone-features.js";

const absolute = (name = ""): string => name.toLowerCase().replace("\\052", "*").replace(/\.?$/, ".");

async function zonesNamed(api: Route53, name: string | undefined): Promise<string[]> {
  const zones = await allPages(async (Marker) => {
    const page = await api.listHostedZones({ Marker });
    return [page.HostedZones, page.NextMarker];
  });
  return zones.filter(({ Name }) => absolute(Name) === absolute(name)).map(({ Id = "" }) => afterLast("/", Id));
}

const HostedZone = declare<Route53, GetHostedZoneResponse>(route53, {
  read: ({ api, id }) => api.getHostedZone({ Id: id }),
  find: ({ api, text }) => zonesNamed(api, text("Name")),
  aliases: { HostedZoneConfig: ["HostedZone.Config"] },
  allowsDuplicates: true,
  list: async (api) => (await valuesOf(api, "listHostedZones", "HostedZones", "Id")).map((id) => afterLast("/", id)),
  async create({ send, properties, resource }) {
    const [VPC = null] = objectsIn(properties.VPCs);
    const from = {
      Name: properties.Name ?? null,
      VPC,
      HostedZoneConfig: { Comment: "", ...asMap(properties.HostedZoneConfig), PrivateZone: VPC !== null },
    };
    const { HostedZone: zone } = await send("createHostedZone", { CallerReference: resource.random.uuid() }, { from });
    return afterLast("/", zone?.Id ?? "");
  },
  update: ({ api, id, text }) =>
    api.updateHostedZoneComment({ Id: id, Comment: text("HostedZoneConfig.Comment") ?? "" }),
  async configure(change) {
    const { send, id: HostedZoneId, properties, previous, current } = change;
    if (change.changed("QueryLoggingConfig")) await setQueryLogging(change);
    await changeFeatures(change);
    const associations = {
      add: (VPC: JsonObject) => send("associateVPCWithHostedZone", { HostedZoneId }, { from: { VPC } }),
      remove: (VPC: JsonObject) =>
        unlessGone(send("disassociateVPCFromHostedZone", { HostedZoneId }, { from: { VPC } })),
      keyOf: ({ VPCId }: JsonObject) => asText(VPCId) ?? "",
    };
    // A private zone cannot lose its last VPC, so the new ones come first.
    const [wanted, actual] = [objectsIn(properties.VPCs), current.VPCs?.map(({ VPCId = "" }) => ({ VPCId }))];
    await reconcile({ previous: [], wanted, actual }, associations);
    await reconcile({ previous: objectsIn(previous.VPCs), wanted, actual: wanted }, associations);
  },
  reads: {
    // The name cannot change, and comes back in lower case and with a final dot.
    Name: ({ current, text }) => {
      const [written, actual] = [text("Name"), current.HostedZone?.Name];
      return written && absolute(written) === absolute(actual) ? written : actual;
    },
    [FEATURES]: actualFeatures,
    QueryLoggingConfig: queryLoggingOf,
  },
  delete: ({ api, id }) => api.deleteHostedZone({ Id: id }),
  tags: tagging("hostedzone"),
  attributes: ({ current }) => ({ NameServers: current.DelegationSet?.NameServers }),
  applies: ["HostedZoneConfig", FEATURES, "QueryLoggingConfig", "VPCs"],
  // The first follows from the tier, and the second from the VPC.
  accepts: [`${FEATURES}.ChangeHistory`, "VPCs.VPCRegion"],
  limits: "No DNS is served, so no queries are logged. Guardrails are stored and not enforced, and no history is kept.",
});

async function zoneOf({ api, text }: ApiContext<Route53>): Promise<string> {
  const id = text("HostedZoneId") ?? (await zonesNamed(api, text("HostedZoneName")))[0];
  if (id === undefined)
    throw refused("NoSuchHostedZone", `No hosted zones named ${text("HostedZoneName") ?? ""} found`);
  return id;
}

const addressOf = ({
  Name,
  Type = "A",
  SetIdentifier = "",
}: {
  Name?: string;
  Type?: string;
  SetIdentifier?: string;
}): string => [absolute(Name), Type.toUpperCase(), SetIdentifier].join("|");

async function recordAt(context: ApiContext<Route53>, address: string): Promise<ResourceRecordSet | undefined> {
  const HostedZoneId = await zoneOf(context);
  const [name = ""] = address.split("|");
  const written = context.text("Name") ?? name;
  // moto keeps a name's capitals, and sorts by them.
  for (const StartRecordName of /[A-Z]/.test(written) ? [name, written] : [name]) {
    const { ResourceRecordSets } = await context.api.listResourceRecordSets({ HostedZoneId, StartRecordName });
    const found = ResourceRecordSets?.find((record) => addressOf(record) === address);
    if (found) return found;
  }
  return undefined;
}

async function recordsOf(api: Route53, { Id = "", Name: zoneName }: Zone): Promise<Discovered[]> {
  const HostedZoneId = afterLast("/", Id);
  const records = await every(api, "listResourceRecordSets", "ResourceRecordSets", { HostedZoneId });
  const comesWithZone = ({ Name, Type }: ResourceRecordSet): boolean =>
    absolute(Name) === absolute(zoneName) && (Type === "NS" || Type === "SOA");
  const isInZone = (properties: JsonObject): boolean =>
    properties.HostedZoneId
      ? afterLast("/", textAt(properties, "HostedZoneId") ?? "") === HostedZoneId
      : absolute(textAt(properties, "HostedZoneName")) === absolute(zoneName);
  return records
    .filter((record) => !comesWithZone(record))
    .map((record) => {
      const [Name, { Type, SetIdentifier }] = [record.Name?.replace("\\052", "*"), record];
      return {
        identifier: [Name, HostedZoneId, Type, SetIdentifier].join("|"),
        physicalId: Name,
        properties: { Name, HostedZoneId, Type, SetIdentifier },
        isSameAs: ({ properties }) => isInZone(properties) && addressOf(properties) === addressOf(record),
      };
    });
}

const RecordSet = declare(route53, {
  // An update can change a record's name and type, so look first at the `Address` attribute from the last call.
  read: async (context) =>
    (await recordAt(context, asText(context.storedAttributes.Address) ?? "")) ??
    recordAt(context, addressOf(context.target.properties)),
  confirms: ["AZAffinity", "CidrRoutingConfig"],
  // Route 53 returns the name in lower case and with a final dot, which is not drift.
  actual: ({ text, current }) => ({
    Name: text("Name") ?? null,
    ResourceRecords: current.ResourceRecords?.map(({ Value }) => Value ?? "") ?? null,
  }),
  discover: (api) => under(every(api, "listHostedZones", "HostedZones"), (zone) => recordsOf(api, zone)),
  async create(context) {
    const record = without(context.properties, ["Comment", "HostedZoneId", "HostedZoneName"]);
    record.Type = context.text("Type")?.toUpperCase() ?? "";
    if (record.ResourceRecords) record.ResourceRecords = textsIn(record.ResourceRecords).map((Value) => ({ Value }));
    const from = {
      ChangeBatch: {
        ...only(context.properties, ["Comment"]),
        Changes: [{ Action: "CREATE", ResourceRecordSet: record }],
      },
    };
    await context.send(
      "changeResourceRecordSets",
      { HostedZoneId: await zoneOf(context) },
      { from, applies: Object.keys(record) },
    );
    return context.text("Name");
  },
  recreateOn: "any change",
  async delete(found) {
    const Changes = [{ Action: "DELETE" as ChangeAction, ResourceRecordSet: found.current }];
    await found.api.changeResourceRecordSets({ HostedZoneId: await zoneOf(found), ChangeBatch: { Changes } });
  },
  attributes: ({ current }) => ({ Address: addressOf(current) }),
  applies: ["Comment", "HostedZoneName"],
  skips: ({ HostedZoneId }) => (HostedZoneId === undefined ? [] : ["HostedZoneName"]),
  limits: "No DNS is served.",
});

export const route53Types = { HealthCheck, HostedZone, RecordSet };
