import { ApiGatewayV2 } from "@aws-sdk/client-apigatewayv2";
import { expect } from "vitest";
import type { Case, Scene } from "../case.js";
import { keysOf, needed, ref, SubnetA, Vpc } from "../shared.js";

const SHORT_ID = /^[a-z0-9]{5,10}$/;
const FUNCTION = "arn:aws:lambda:us-east-1:123456789012:function:handler";
const Api = needed("ApiGatewayV2::Api", { Name: "shop", ProtocolType: "HTTP" });
const inApi = { ApiId: ref("Api") };
const proxy = { ...inApi, IntegrationType: "AWS_PROXY", IntegrationUri: FUNCTION, PayloadFormatVersion: "2.0" };
const jwt = (Audience: string) => ({
  ...inApi,
  Name: "jwt",
  AuthorizerType: "JWT",
  IdentitySource: ["$request.header.Authorization"],
  JwtConfiguration: { Issuer: "https://example.com", Audience: [Audience] },
});
const body = (path: string) => ({
  openapi: "3.0.1",
  info: { title: "shop" },
  paths: { [path]: { get: { "x-amazon-apigateway-integration": { type: "aws_proxy", uri: FUNCTION } } } },
});
const mapping = { ...inApi, DomainName: ref("Domain"), Stage: ref("Stage") };
const inSocketApi = {
  Api: needed("ApiGatewayV2::Api", {
    Name: "chat",
    ProtocolType: "WEBSOCKET",
    RouteSelectionExpression: "$request.body.a",
  }),
  Mock: needed("ApiGatewayV2::Integration", { ...inApi, IntegrationType: "MOCK" }),
  Route: needed("ApiGatewayV2::Route", { ...inApi, RouteKey: "$default" }),
};
const ofMock = { ...inApi, IntegrationId: ref("Mock") };
const ofRoute = { ...inApi, RouteId: ref("Route"), RouteResponseKey: "$default" };
const at = ({ values }: Scene) => ({ ApiId: values.Api });

export default [
  {
    type: "AWS::ApiGatewayV2::Api",
    ref: SHORT_ID,
    attributes: { ApiEndpoint: /^http:\/\/127\.0\.0\.1:\d+\/_stackyard\/apis\// },
    async observe({ client, id: ApiId }) {
      const { Name, Tags, CorsConfiguration } = await client(ApiGatewayV2).getApi({ ApiId });
      const routes = (await client(ApiGatewayV2).getRoutes({ ApiId })).Items!.map(({ RouteKey }) => RouteKey);
      const integrations = (await client(ApiGatewayV2).getIntegrations({ ApiId })).Items!.length;
      return { Name, routes, integrations, origins: CorsConfiguration?.AllowOrigins ?? [], tags: keysOf(Tags) };
    },
    states: [
      [
        { Body: { ...body("/one"), "x-amazon-apigateway-cors": { allowOrigins: ["*"] } }, Tags: { a: "1" } },
        { Name: "shop", routes: ["GET /one"], integrations: 1, origins: ["*"], tags: ["a"] },
      ],
      [
        { Body: body("/two"), Tags: { b: "2" } },
        { routes: ["GET /two"], integrations: 1, origins: [], tags: ["b"] },
      ],
    ],
  },
  {
    type: "AWS::ApiGatewayV2::Route",
    needs: { Api },
    ref: SHORT_ID,
    observe: (scene) => scene.client(ApiGatewayV2).getRoute({ ...at(scene), RouteId: scene.id }),
    states: [
      [
        { ...inApi, RouteKey: "GET /one", AuthorizationType: "AWS_IAM" },
        { RouteKey: "GET /one", AuthorizationType: "AWS_IAM" },
      ],
      [
        { ...inApi, RouteKey: "GET /two" },
        { RouteKey: "GET /two", AuthorizationType: "NONE" },
      ],
    ],
  },
  {
    type: "AWS::ApiGatewayV2::Integration",
    needs: { Api },
    ref: SHORT_ID,
    observe: (scene) => scene.client(ApiGatewayV2).getIntegration({ ...at(scene), IntegrationId: scene.id }),
    states: [
      [{ ...proxy, TimeoutInMillis: 500 }, { TimeoutInMillis: 500 }],
      [proxy, { TimeoutInMillis: 30_000 }],
    ],
  },
  {
    type: "AWS::ApiGatewayV2::Authorizer",
    needs: { Api },
    ref: SHORT_ID,
    note: /The host example\.com is not in STACKYARD_OUTBOUND_HOSTS\.$/,
    observe: (scene) => scene.client(ApiGatewayV2).getAuthorizer({ ...at(scene), AuthorizerId: scene.id }),
    states: [
      [jwt("one"), { JwtConfiguration: { Audience: ["one"] } }],
      [jwt("two"), { JwtConfiguration: { Audience: ["two"] } }],
    ],
  },
  {
    type: "AWS::ApiGatewayV2::Stage",
    needs: { Api, Deployment: needed("ApiGatewayV2::Deployment", inApi) },
    ref: /^\$default$/,
    observe: (scene) => scene.client(ApiGatewayV2).getStage({ ...at(scene), StageName: scene.id }),
    states: [
      [{ ...inApi, StageName: "$default", StageVariables: { v: "1" } }, { StageVariables: { v: "1" } }],
      [
        { ...inApi, StageName: "$default", StageVariables: { v: "2" }, DeploymentId: ref("Deployment") },
        { StageVariables: { v: "2" }, DeploymentId: expect.stringMatching(/^\w+$/) },
      ],
    ],
  },
  {
    type: "AWS::ApiGatewayV2::Deployment",
    needs: { Api },
    ref: SHORT_ID,
    observe: (scene) => scene.client(ApiGatewayV2).getDeployment({ ...at(scene), DeploymentId: scene.id }),
    states: [
      [
        { ...inApi, Description: "one" },
        { Description: "one", DeploymentStatus: "DEPLOYED" },
      ],
      [{ ...inApi, Description: "two" }, { Description: "two" }],
    ],
  },
  {
    type: "AWS::ApiGatewayV2::IntegrationResponse",
    needs: inSocketApi,
    ref: SHORT_ID,
    observe: (scene) =>
      scene
        .client(ApiGatewayV2)
        .getIntegrationResponse({ ...at(scene), IntegrationId: scene.values.Mock, IntegrationResponseId: scene.id }),
    states: [
      [
        { ...ofMock, IntegrationResponseKey: "/200/", ResponseTemplates: { a: "1" } },
        { IntegrationResponseKey: "/200/", ResponseTemplates: { a: "1" } },
      ],
      [{ ...ofMock, IntegrationResponseKey: "$default" }, { IntegrationResponseKey: "$default" }],
    ],
  },
  {
    type: "AWS::ApiGatewayV2::RouteResponse",
    needs: inSocketApi,
    ref: SHORT_ID,
    observe: (scene) =>
      scene
        .client(ApiGatewayV2)
        .getRouteResponse({ ...at(scene), RouteId: scene.values.Route, RouteResponseId: scene.id }),
    states: [
      [{ ...ofRoute, ModelSelectionExpression: "one" }, { ModelSelectionExpression: "one" }],
      [{ ...ofRoute, ModelSelectionExpression: "two" }, { ModelSelectionExpression: "two" }],
    ],
  },
  {
    type: "AWS::ApiGatewayV2::Model",
    needs: inSocketApi,
    ref: SHORT_ID,
    observe: (scene) => scene.client(ApiGatewayV2).getModel({ ...at(scene), ModelId: scene.id }),
    states: [
      [
        { ...inApi, Name: "One", Schema: { type: "object" } },
        { Name: "One", Schema: '{"type":"object"}' },
      ],
      [
        { ...inApi, Name: "Two", Schema: { type: "array" } },
        { Name: "Two", Schema: '{"type":"array"}' },
      ],
    ],
  },
  {
    type: "AWS::ApiGatewayV2::DomainName",
    ref: /^(one|two)\.example\.com$/,
    replaces: true,
    observe: ({ client, id }) => client(ApiGatewayV2).getDomainName({ DomainName: id }),
    states: [
      [{ DomainName: "one.example.com" }, { DomainName: "one.example.com" }],
      [{ DomainName: "two.example.com" }, { DomainName: "two.example.com" }],
    ],
  },
  {
    type: "AWS::ApiGatewayV2::ApiMapping",
    needs: {
      Api,
      Stage: needed("ApiGatewayV2::Stage", { ...inApi, StageName: "prod" }),
      Domain: needed("ApiGatewayV2::DomainName", { DomainName: "example.com" }),
    },
    ref: SHORT_ID,
    replaces: true,
    observe: ({ client, id }) => client(ApiGatewayV2).getApiMapping({ DomainName: "example.com", ApiMappingId: id }),
    states: [
      [{ ...mapping, ApiMappingKey: "one" }, { ApiMappingKey: "one" }],
      [{ ...mapping, ApiMappingKey: "two" }, { ApiMappingKey: "two" }],
    ],
  },
  {
    type: "AWS::ApiGatewayV2::VpcLink",
    needs: { Vpc, SubnetA },
    ref: SHORT_ID,
    observe: ({ client, id }) => client(ApiGatewayV2).getVpcLink({ VpcLinkId: id }),
    states: [
      [{ Name: "one", SubnetIds: [ref("SubnetA")] }, { Name: "one" }],
      [
        { Name: "two", SubnetIds: [ref("SubnetA")], Tags: { b: "2" } },
        { Name: "two", Tags: { b: "2" } },
      ],
    ],
  },
] satisfies Case[];
