import { asMap } from "../../../common/values.js";
import { declare, type DeclaredType } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { namesExcept, only } from "../../backend/values.js";
import { refused } from "../../live/errors.js";
import { every, valuesOf } from "../../live/listing.js";

const cloudMap = service("servicediscovery", () => import("@aws-sdk/client-servicediscovery"), "ServiceDiscovery");

const NAMESPACE_TYPES = { Http: "HTTP", PrivateDns: "DNS_PRIVATE", PublicDns: "DNS_PUBLIC" };

function namespace(kind: "Http" | "PrivateDns" | "PublicDns"): DeclaredType {
  return declare(cloudMap, {
    read: async ({ api, id }) => (await api.getNamespace({ Id: id })).Namespace,
    find: async ({ api, text }) =>
      (await api.listNamespaces({})).Namespaces?.filter(({ Name }) => Name === text("Name")).map(({ Id }) => Id) ?? [],
    // Different VPCs may each have a private namespace of the same name.
    allowsDuplicates: kind === "PrivateDns",
    list: async (api) =>
      (await every(api, "listNamespaces", "Namespaces"))
        .filter(({ Type }) => Type === NAMESPACE_TYPES[kind])
        .map(({ Id }) => Id),
    async create({ api, send }) {
      const { OperationId } = await send(`create${kind}Namespace`);
      return (await api.getOperation({ OperationId })).Operation?.Targets?.NAMESPACE;
    },
    update({ send, id, properties, text, changed }) {
      const applies = changed("Properties") ? ["Properties"] : [];
      const Namespace = { ...only(properties, applies), Description: text("Description") ?? "" };
      return send(`update${kind}Namespace`, { Id: id }, { from: { Namespace }, applies });
    },
    async delete({ api, id }) {
      const { Services = [] } = await api.listServices({});
      const services = await Promise.all(Services.map(({ Id }) => api.getService({ Id })));
      if (services.some(({ Service: one }) => one?.NamespaceId === id)) {
        throw refused(
          "ResourceInUse",
          "Namespace has associated services; delete the services before deleting the namespace",
        );
      }
      await api.deleteNamespace({ Id: id });
    },
    taggedAs: ({ current }) => current.Arn,
    attributes: ({ current }) => ({ Arn: current.Arn, HostedZoneId: current.Properties?.DnsProperties?.HostedZoneId }),
    applies: ["Description"],
    limits: kind === "Http" ? undefined : "No DNS is served.",
  });
}

const ATTRIBUTES = "ServiceAttributes";

const Service = declare(cloudMap, {
  read: async ({ api, id }) => (await api.getService({ Id: id })).Service,
  find: async ({ api, resource }) =>
    (await api.listServices({})).Services?.filter(({ Name }) => Name === resource.name).map(({ Id }) => Id) ?? [],
  allowsDuplicates: true,
  list: (api) => valuesOf(api, "listServices", "Services", "Id"),
  reads: {
    [ATTRIBUTES]: async ({ api, id }) =>
      (await api.getServiceAttributes({ ServiceId: id })).ServiceAttributes?.Attributes,
  },
  create: async ({ send, resource, text }) =>
    (
      await send("createService", {
        Name: resource.name,
        NamespaceId: text("NamespaceId") ?? text("DnsConfig.NamespaceId"),
      })
    ).Service?.Id,
  update({ send, id, properties }) {
    const DnsConfig = properties.DnsConfig ? only(asMap(properties.DnsConfig), ["DnsRecords"]) : null;
    return send(
      "updateService",
      { Id: id },
      { from: { Service: { ...only(properties, ["Description", "HealthCheckConfig"]), DnsConfig } } },
    );
  },
  async configure({ api, send, ifSupported, id: ServiceId, properties, previous, changed }) {
    if (!changed(ATTRIBUTES)) return;
    const wanted = asMap(properties[ATTRIBUTES]);
    const Attributes = namesExcept(asMap(previous[ATTRIBUTES]), Object.keys(wanted));
    if (Attributes.length > 0) await ifSupported(ATTRIBUTES, api.deleteServiceAttributes({ ServiceId, Attributes }));
    if (Object.keys(wanted).length > 0)
      await ifSupported(ATTRIBUTES, send("updateServiceAttributes", { ServiceId }, { from: { Attributes: wanted } }));
  },
  delete: ({ api, id }) => api.deleteService({ Id: id }),
  taggedAs: ({ current }) => current.Arn,
  attributes: ({ current }) => ({ Arn: current.Arn, Name: current.Name }),
  defaults: { Description: "" },
  applies: ["Description", "DnsConfig", "HealthCheckConfig", ATTRIBUTES],
  appliesOnCreate: ["NamespaceId"],
  // UpdateService has no member for it.
  fixedOnAws: ["DnsConfig.RoutingPolicy"],
});

export const serviceDiscoveryTypes = {
  HttpNamespace: namespace("Http"),
  PrivateDnsNamespace: namespace("PrivateDns"),
  PublicDnsNamespace: namespace("PublicDns"),
  Service,
};
