import { ACM } from "@aws-sdk/client-acm";
import { AppSync } from "@aws-sdk/client-appsync";
import { CloudFront } from "@aws-sdk/client-cloudfront";
import { WAFV2 } from "@aws-sdk/client-wafv2";
import type { Case } from "../case.js";
import {
  arnLike,
  FIRST_TAGS,
  getAtt,
  keysOf,
  needed,
  ref,
  SECOND_TAGS,
  SubnetA,
  SubnetB,
  UUID,
  Vpc,
} from "../shared.js";

const graph = { Name: "shop", AuthenticationType: "API_KEY" };
const Api = needed("AppSync::GraphQLApi", graph);
const ApiId = getAtt("Api", "ApiId");
const Source = needed("AppSync::DataSource", { ApiId, Name: "none", Type: "NONE" });
const Schema = needed("AppSync::GraphQLSchema", { ApiId, Definition: "type Query { one: String }" });
const step = (ResponseMappingTemplate: string) => ({
  ApiId,
  DataSourceName: getAtt("Source", "Name"),
  RequestMappingTemplate: "{}",
  ResponseMappingTemplate,
});
const distribution = (Comment: string) => ({
  DistributionConfig: {
    Comment,
    Enabled: true,
    Aliases: ["example.com"],
    Origins: [{ Id: "site", DomainName: "example.org", CustomOriginConfig: { OriginProtocolPolicy: "https-only" } }],
    DefaultCacheBehavior: {
      TargetOriginId: "site",
      ViewerProtocolPolicy: "allow-all",
      AllowedMethods: ["GET", "HEAD"],
      CachedMethods: ["GET", "HEAD"],
    },
  },
});
const access = (SigningBehavior: string) => ({
  OriginAccessControlConfig: {
    Name: "site",
    OriginAccessControlOriginType: "s3",
    SigningProtocol: "sigv4",
    SigningBehavior,
  },
});
const key = (Name: string) => ({ PublicKeyConfig: { Name, CallerReference: Name, EncodedKey: "key" } });
const acl = (action: string) => ({
  Scope: "REGIONAL",
  DefaultAction: { [action]: {} },
  VisibilityConfig: { CloudWatchMetricsEnabled: false, MetricName: "acl", SampledRequestsEnabled: false },
});
const balancer = () => needed("ElasticLoadBalancingV2::LoadBalancer", { Subnets: [ref("SubnetA"), ref("SubnetB")] });
const ipSet = { Name: "office", Scope: "REGIONAL", IPAddressVersion: "IPV4" };

export default [
  {
    type: "AWS::AppSync::GraphQLApi",
    ref: arnLike("appsync", "apis/[\\w-]+"),
    observe: async ({ client, id }) => (await client(AppSync).getGraphqlApi({ apiId: id.split("/")[1] })).graphqlApi,
    states: [
      [
        { ...graph, Tags: FIRST_TAGS },
        { name: "shop", tags: { a: "1" } },
      ],
      [{ ...graph, Name: "store" }, { name: "store" }],
    ],
  },
  {
    type: "AWS::AppSync::GraphQLSchema",
    unread: ["Definition"],
    needs: { Api },
    ref: /GraphQLSchema$/,
    uncompared: "Definition",
    staysUntilParentGoes: true,
    async observe({ client, values }) {
      const { schema } = await client(AppSync).getIntrospectionSchema({
        apiId: values.Api!.split("/")[1],
        format: "SDL",
      });
      return Buffer.from(schema!)
        .toString()
        .match(/\b(one|two)\b/g);
    },
    states: [
      [{ ApiId, Definition: "type Query { one: String }" }, ["one"]],
      [{ ApiId, Definition: "type Query { two: String }" }, ["two"]],
    ],
  },
  {
    type: "AWS::AppSync::ApiKey",
    needs: { Api },
    ref: arnLike("appsync", "apis/[\\w-]+/apikeys/[\\w-]+"),
    observe: async ({ client, id }) => (await client(AppSync).listApiKeys({ apiId: id.split("/")[1] })).apiKeys![0],
    states: [
      [{ ApiId, Description: "one" }, { description: "one" }],
      [{ ApiId, Description: "two" }, { description: "two" }],
    ],
  },
  {
    type: "AWS::AppSync::DataSource",
    needs: { Api },
    ref: arnLike("appsync", "apis/\\w+/datasources/local"),
    observe: async ({ client, id }) =>
      (await client(AppSync).getDataSource({ apiId: id.split("/")[1], name: "local" })).dataSource,
    states: [
      [{ ApiId, Name: "local", Type: "NONE", Description: "one" }, { description: "one" }],
      [{ ApiId, Name: "local", Type: "NONE", Description: "two" }, { description: "two" }],
    ],
  },
  {
    type: "AWS::AppSync::FunctionConfiguration",
    needs: { Api, Source },
    ref: arnLike("appsync", "apis/\\w+/functions/\\w+"),
    observe: async ({ client, id }) =>
      (await client(AppSync).getFunction({ apiId: id.split("/")[1], functionId: id.split("/")[3] }))
        .functionConfiguration,
    states: [
      [{ ...step("1"), Name: "step", FunctionVersion: "2018-05-29" }, { responseMappingTemplate: "1" }],
      [{ ...step("2"), Name: "step", FunctionVersion: "2018-05-29" }, { responseMappingTemplate: "2" }],
    ],
  },
  {
    type: "AWS::AppSync::Resolver",
    needs: { Api, Schema, Source },
    uncomparedInNeeds: { Schema: "Definition" },
    ref: arnLike("appsync", "apis/\\w+/types/Query/resolvers/one"),
    observe: async ({ client, id }) =>
      (await client(AppSync).getResolver({ apiId: id.split("/")[1], typeName: "Query", fieldName: "one" })).resolver,
    states: [
      [{ ...step("1"), TypeName: "Query", FieldName: "one" }, { responseMappingTemplate: "1" }],
      [{ ...step("2"), TypeName: "Query", FieldName: "one" }, { responseMappingTemplate: "2" }],
    ],
  },
  {
    type: "AWS::CertificateManager::Certificate",
    ref: arnLike("acm", `certificate/${UUID}`),
    observe: async ({ client, id }) => keysOf((await client(ACM).listTagsForCertificate({ CertificateArn: id })).Tags),
    states: [
      [{ DomainName: "example.com", ValidationMethod: "DNS", Tags: FIRST_TAGS }, ["a"]],
      [{ DomainName: "example.com", ValidationMethod: "DNS", Tags: SECOND_TAGS }, ["b"]],
    ],
  },
  {
    type: "AWS::CloudFront::Distribution",
    ref: /^[A-Z0-9]{13,14}$/,
    attributes: { DomainName: /^\w+\.cloudfront\.net$/ },
    note: /The host example\.org is not in STACKYARD_OUTBOUND_HOSTS\.$/,
    observe: async ({ client, id }) =>
      (await client(CloudFront).getDistribution({ Id: id })).Distribution!.DistributionConfig,
    states: [
      [
        { ...distribution("one"), Tags: FIRST_TAGS },
        { Comment: "one", Aliases: { Items: ["example.com"] } },
      ],
      [distribution("two"), { Comment: "two" }],
    ],
  },
  {
    type: "AWS::CloudFront::OriginAccessControl",
    ref: /^[A-Z0-9]{13,14}$/,
    observe: async ({ client, id }) =>
      (await client(CloudFront).getOriginAccessControl({ Id: id })).OriginAccessControl!.OriginAccessControlConfig,
    states: [
      [access("always"), { SigningBehavior: "always" }],
      [access("never"), { SigningBehavior: "never" }],
    ],
  },
  {
    type: "AWS::CloudFront::PublicKey",
    // The key comes back with a final newline.
    unread: ["PublicKeyConfig.EncodedKey"],
    ref: /^[A-Z0-9]{13,14}$/,
    observe: async ({ client, id }) =>
      (await client(CloudFront).listPublicKeys({})).PublicKeyList!.Items?.find(({ Id }) => Id === id),
    states: [
      [key("one"), { Name: "one" }],
      [key("one"), { Name: "one" }],
    ],
    isFixed: true,
  },
  {
    type: "AWS::WAFv2::WebACL",
    ref: new RegExp(`^Subject-\\w+\\|${UUID}\\|REGIONAL$`),
    attributes: { Arn: arnLike("wafv2", `regional/webacl/Subject-\\w+/${UUID}`) },
    async observe({ client, id }) {
      const [Name, Id] = id.split("|");
      return Object.keys((await client(WAFV2).getWebACL({ Name, Id, Scope: "REGIONAL" })).WebACL!.DefaultAction!);
    },
    states: [
      [{ ...acl("Allow"), Tags: FIRST_TAGS }, ["Allow"]],
      [acl("Block"), ["Block"]],
    ],
  },
  {
    type: "AWS::WAFv2::WebACLAssociation",
    needs: {
      Vpc,
      SubnetA,
      SubnetB,
      One: balancer(),
      Two: balancer(),
      Acl: needed("WAFv2::WebACL", { ...acl("Allow"), Name: "front" }),
    },
    ref: /^arn:.+\|arn:.+$/,
    replaces: true,
    observe: async ({ client, id }) =>
      (await client(WAFV2).getWebACLForResource({ ResourceArn: id.split("|")[0] })).WebACL,
    states: [
      [{ WebACLArn: getAtt("Acl"), ResourceArn: ref("One") }, { Name: "front" }],
      [{ WebACLArn: getAtt("Acl"), ResourceArn: ref("Two") }, { Name: "front" }],
    ],
  },
  {
    type: "AWS::WAFv2::IPSet",
    ref: new RegExp(`^office\\|${UUID}\\|REGIONAL$`),
    attributes: { Arn: arnLike("wafv2", `regional/ipset/office/${UUID}`), Id: new RegExp(`^${UUID}$`) },
    async observe({ client, id }) {
      const { IPSet } = await client(WAFV2).getIPSet({ Name: "office", Id: id.split("|")[1], Scope: "REGIONAL" });
      const { TagInfoForResource } = await client(WAFV2).listTagsForResource({ ResourceARN: IPSet!.ARN });
      return { ...IPSet, Description: IPSet!.Description ?? "", Tags: TagInfoForResource!.TagList };
    },
    states: [
      [
        { ...ipSet, Addresses: ["192.0.2.0/24"], Description: "Desks", Tags: FIRST_TAGS },
        { Addresses: ["192.0.2.0/24"], Description: "Desks", Tags: FIRST_TAGS },
      ],
      [
        { ...ipSet, Addresses: [], Tags: SECOND_TAGS },
        { Addresses: [], Description: "", Tags: SECOND_TAGS },
      ],
    ],
  },
] satisfies Case[];
