// `cdk migrate` refuses a whole template for one property that is newer than its own schemas. These are the newer
// properties that a service fills in. A template that leaves out such a value describes the same resource.
import type { Json, JsonObject } from "../../common/json.js";
import { own } from "../../common/records.js";
import { asMap } from "../../common/values.js";
import { same } from "../../engine/values.js";
import { editAt } from "../../provisioners/registry/write-only.js";

type Default = Json | ((value: Json) => boolean);

/** Every table starts with this much, or with less if it is provisioned. */
function isNotWarmed(value: Json): boolean {
  const { ReadUnitsPerSecond = 0, WriteUnitsPerSecond = 0 } = asMap(value);
  return Number(ReadUnitsPerSecond) <= 12_000 && Number(WriteUnitsPerSecond) <= 4000;
}

const NO_REMOTE_DNS = { AllowDnsResolutionFromRemoteVpc: false };

const DEFAULTS: Record<string, Record<string, Default>> = {
  "AWS::ApiGatewayV2::Api": { IpAddressType: "ipv4" },
  "AWS::DynamoDB::Table": { WarmThroughput: isNotWarmed, "GlobalSecondaryIndexes.WarmThroughput": isNotWarmed },
  "AWS::EC2::Instance": {
    MetadataOptions: {
      HttpEndpoint: "enabled",
      HttpProtocolIpv6: "disabled",
      HttpPutResponseHopLimit: 1,
      HttpTokens: "optional",
      InstanceMetadataTags: "disabled",
    },
  },
  "AWS::EC2::TransitGateway": { SecurityGroupReferencingSupport: "disable" },
  "AWS::EC2::VPCEndpoint": { DnsOptions: { PrivateDnsOnlyForInboundResolverEndpoint: "NotSpecified" } },
  "AWS::EC2::VPCPeeringConnection": {
    PeerVpcPeeringConnectionOptions: NO_REMOTE_DNS,
    VpcPeeringConnectionOptions: NO_REMOTE_DNS,
  },
  "AWS::EKS::Cluster": { CertificateAuthority: () => true },
  "AWS::ElasticLoadBalancingV2::Listener": { ListenerAttributes: [{ Key: "tcp.idle_timeout.seconds", Value: "350" }] },
  "AWS::ElasticLoadBalancingV2::LoadBalancer": { MinimumLoadBalancerCapacity: { CapacityUnits: 0 } },
  "AWS::Kinesis::Stream": { MaxRecordSizeInKiB: 1024, RecordDistributionStrategy: "USER_PARTITION_KEY" },
  "AWS::Lambda::Function": { RecursiveLoop: "Terminate" },
  "AWS::Logs::MetricFilter": { ApplyOnTransformedLogs: false },
  "AWS::Logs::SubscriptionFilter": { ApplyOnTransformedLogs: false },
  "AWS::Route53::HostedZone": {
    HostedZoneFeatures: { EnableAcceleratedRecovery: false, EnablePublicDNSFallback: false },
  },
  "AWS::StepFunctions::StateMachine": { EncryptionConfiguration: { Type: "AWS_OWNED_KEY" } },
};

export function withoutFilledIn(type: string, properties: JsonObject): JsonObject {
  return Object.entries(own(DEFAULTS, type) ?? {}).reduce((rest, [path, usual]) => {
    const isUsual = (value: Json): boolean => (typeof usual === "function" ? usual(value) : same(value, usual));
    return editAt(rest, path.split("."), (value) => (isUsual(value as Json) ? undefined : value)) as JsonObject;
  }, properties);
}
