import { Route53 } from "@aws-sdk/client-route-53";
import { ServiceDiscovery } from "@aws-sdk/client-servicediscovery";
import type { Case } from "../case.js";
import { arnLike, FIRST_TAGS, keysOf, needed, ref, SECOND_TAGS, Vpc } from "../shared.js";

const Name = "example.com";
const record = { HostedZoneId: ref("Zone"), Name: "www.example.com", TTL: "60" };

const namespace = (kind: string, more = {}, needs = {}): Case => ({
  type: `AWS::ServiceDiscovery::${kind}Namespace`,
  needs,
  ref: /^ns-\w+$/,
  attributes: { Arn: arnLike("servicediscovery", "namespace/ns-\\w+") },
  async observe({ client, id }) {
    const { Namespace } = await client(ServiceDiscovery).getNamespace({ Id: id });
    return {
      ...Namespace,
      tags: keysOf((await client(ServiceDiscovery).listTagsForResource({ ResourceARN: Namespace!.Arn })).Tags),
    };
  },
  states: [
    [
      { Name, ...more, Description: "one", Tags: FIRST_TAGS },
      { Description: "one", tags: ["a"] },
    ],
    [
      { Name, ...more, Description: "two", Tags: SECOND_TAGS },
      { Description: "two", tags: ["b"] },
    ],
  ],
});

export default [
  {
    type: "AWS::Route53::HostedZone",
    // Route 53 adds a final dot.
    unread: ["Name"],
    ref: /^[A-Z0-9]{10,32}$/,
    async observe({ client, id }) {
      const { HostedZone } = await client(Route53).getHostedZone({ Id: id });
      const { ResourceTagSet } = await client(Route53).listTagsForResource({
        ResourceType: "hostedzone",
        ResourceId: id,
      });
      return { ...HostedZone!.Config, tags: keysOf(ResourceTagSet!.Tags) };
    },
    states: [
      [
        { Name, HostedZoneConfig: { Comment: "one" }, HostedZoneTags: FIRST_TAGS },
        { Comment: "one", tags: ["a"] },
      ],
      [
        { Name, HostedZoneConfig: { Comment: "two" }, HostedZoneTags: SECOND_TAGS },
        { Comment: "two", tags: ["b"] },
      ],
    ],
  },
  {
    type: "AWS::Route53::RecordSet",
    unread: ["Name"],
    needs: { Zone: needed("Route53::HostedZone", { Name }) },
    ref: /^www\.example\.com$/,
    async observe({ client, values }) {
      const { ResourceRecordSets } = await client(Route53).listResourceRecordSets({ HostedZoneId: values.Zone });
      const found = ResourceRecordSets!.filter((one) => one.Name!.startsWith("www"));
      return found.length > 0 ? found : undefined;
    },
    states: [
      [
        { ...record, Type: "A", ResourceRecords: ["192.0.2.1"] },
        [{ Type: "A", ResourceRecords: [{ Value: "192.0.2.1" }] }],
      ],
      [{ ...record, Type: "CNAME", ResourceRecords: ["example.org"] }, [{ Type: "CNAME" }]],
    ],
  },
  namespace("Http"),
  namespace("PublicDns"),
  namespace("PrivateDns", { Vpc: ref("Vpc") }, { Vpc }),
  {
    type: "AWS::ServiceDiscovery::Service",
    needs: { Namespace: needed("ServiceDiscovery::HttpNamespace", { Name }) },
    ref: /^srv-\w+$/,
    attributes: { Name: /^web$/ },
    observe: async ({ client, id }) => (await client(ServiceDiscovery).getService({ Id: id })).Service,
    states: [
      [{ Name: "web", NamespaceId: ref("Namespace"), Description: "one" }, { Description: "one" }],
      [{ Name: "web", NamespaceId: ref("Namespace"), Description: "two" }, { Description: "two" }],
    ],
  },
] satisfies Case[];
