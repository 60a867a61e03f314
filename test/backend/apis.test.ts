// Requests to deployed REST and HTTP APIs.
import { get } from "node:http";
import { CognitoIdentityProvider } from "@aws-sdk/client-cognito-identity-provider";
import { describe, expect, test } from "vitest";
import { getAtt, needed, ref } from "../contract/shared.js";
import { outputsOf } from "../support/account.js";
import { BackendAccount, permission } from "./backend-account.js";

const ECHO = 'return { statusCode: 201, headers: { "x-made": "yes" }, body: JSON.stringify(event) };';
const sub = (text: string) => ({ "Fn::Sub": text });
const uriOf = (name: string) =>
  sub(`arn:aws:apigateway:\${AWS::Region}:lambda:path/2015-03-31/functions/\${${name}.Arn}/invocations`);
const allowed = (path: string, name?: string) =>
  permission("apigateway", sub(`arn:aws:execute-api:\${AWS::Region}:\${AWS::AccountId}:\${Api}/${path}`), name);

function caller(account: BackendAccount, apiId: string | undefined) {
  return async (path: string, init?: RequestInit) => {
    const response = await fetch(
      `${account.stackyard.endpoint}/_stackyard/apis/${account.id}/us-east-1/${apiId}${path}`,
      init,
    );
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      json: JSON.parse((await response.text()) || "null"),
    };
  };
}

describe.concurrent("an HTTP API", () => {
  const inApi = { ApiId: ref("Api") };
  const route = (RouteKey: string, more = {}) =>
    needed("ApiGatewayV2::Route", { ...inApi, RouteKey, Target: sub("integrations/${Integration}"), ...more });
  const api = (account: BackendAccount, more = {}) => ({
    Listener: account.listener(ECHO),
    Api: needed("ApiGatewayV2::Api", { Name: "shop", ProtocolType: "HTTP", ...more }),
    Stage: needed("ApiGatewayV2::Stage", { ...inApi, StageName: "$default", AutoDeploy: true }),
    Integration: needed("ApiGatewayV2::Integration", {
      ...inApi,
      IntegrationType: "AWS_PROXY",
      IntegrationUri: getAtt("Listener"),
      PayloadFormatVersion: "2.0",
    }),
    Permission: allowed("*/*/orders/{id}"),
  });

  test("takes a request to its function, at its endpoint and at AWS's host name", async () => {
    const account = new BackendAccount();
    const { Api } = await account.deploy(
      {
        ...api(account, { CorsConfiguration: { AllowOrigins: ["https://app.test"], AllowMethods: ["PUT"] } }),
        Route: route("ANY /orders/{id}"),
        Closed: route("GET /closed"),
      },
      { Outputs: { Url: { Value: getAtt("Api", "ApiEndpoint") } } },
    );
    const response = await fetch(`${outputsOf(await account.describe("app")).Url}/orders/7?a=1&a=2`, {
      method: "PUT",
      body: "text",
    });
    expect([response.status, response.headers.get("x-made")]).toEqual([201, "yes"]);
    expect(await response.json()).toMatchObject({
      version: "2.0",
      routeKey: "ANY /orders/{id}",
      rawPath: "/orders/7",
      pathParameters: { id: "7" },
      queryStringParameters: { a: "1,2" },
      body: "text",
      requestContext: { accountId: account.id, apiId: Api, stage: "$default", http: { method: "PUT" } },
    });
    const headers = { host: `${Api}.execute-api.us-east-1.amazonaws.com` };
    expect(
      await new Promise((resolve) =>
        get(`${account.stackyard.endpoint}/orders/7`, { headers }, (answer) => resolve(answer.resume().statusCode)),
      ),
    ).toBe(201);

    const call = caller(account, Api);
    expect(await call("/other")).toMatchObject({ status: 404, json: { message: "Not Found" } });
    expect(await call("/closed")).toMatchObject({
      status: 500,
      headers: { "x-stackyard-reason": expect.stringContaining("no resource-based policy allows") },
    });
    const preflight = await call("/orders/7", {
      method: "OPTIONS",
      headers: { origin: "https://app.test", "access-control-request-method": "PUT" },
    });
    expect(preflight).toMatchObject({ status: 204, headers: { "access-control-allow-origin": "https://app.test" } });
    expect((await caller(new BackendAccount(), Api)("/orders/7")).status).toBe(403);
  });

  test("lets in a user pool's token, and no other", async () => {
    const account = new BackendAccount();
    const ids = await account.deploy({
      ...api(account),
      Pool: needed("Cognito::UserPool"),
      Client: needed("Cognito::UserPoolClient", {
        UserPoolId: ref("Pool"),
        ExplicitAuthFlows: ["ALLOW_USER_PASSWORD_AUTH"],
      }),
      Authorizer: needed("ApiGatewayV2::Authorizer", {
        ...inApi,
        Name: "users",
        AuthorizerType: "JWT",
        IdentitySource: ["$request.header.Authorization"],
        JwtConfiguration: { Issuer: getAtt("Pool", "ProviderURL"), Audience: [ref("Client")] },
      }),
      Route: route("GET /orders/{id}", { AuthorizationType: "JWT", AuthorizerId: ref("Authorizer") }),
      Signed: route("PUT /orders/{id}", { AuthorizationType: "AWS_IAM" }),
    });
    const cognito = account.client(CognitoIdentityProvider);
    await cognito.signUp({ ClientId: ids.Client, Username: "user", Password: "Pass-word-1" });
    await cognito.adminConfirmSignUp({ UserPoolId: ids.Pool, Username: "user" });
    const { AuthenticationResult } = await cognito.initiateAuth({
      ClientId: ids.Client,
      AuthFlow: "USER_PASSWORD_AUTH",
      AuthParameters: { USERNAME: "user", PASSWORD: "Pass-word-1" },
    });
    const token = AuthenticationResult!.IdToken!;

    const call = caller(account, ids.Api);
    const { json } = await call("/orders/1", { headers: { authorization: `Bearer ${token}` } });
    expect(json.requestContext.authorizer.jwt.claims).toMatchObject({ "cognito:username": "user", aud: ids.Client });
    expect((await call("/orders/1")).status).toBe(401);
    expect((await call("/orders/1", { headers: { authorization: token.replace(/\.[^.]+$/, ".AAAA") } })).status).toBe(
      401,
    );
    expect((await call("/orders/1", { method: "PUT" })).status).toBe(403);
  });
});

describe.concurrent("a REST API", () => {
  const inApi = { RestApiId: ref("Api") };
  const method = (HttpMethod: string, more = {}) =>
    needed("ApiGateway::Method", {
      ...inApi,
      ResourceId: ref("Resource"),
      HttpMethod,
      AuthorizationType: "NONE",
      Integration: { Type: "AWS_PROXY", IntegrationHttpMethod: "POST", Uri: uriOf("Listener") },
      ...more,
    });
  const api = (account: BackendAccount, methods: object, deployment = "First") => ({
    Listener: account.listener(`if (event.path === "/bare") return "text"; ${ECHO}`),
    Api: needed("ApiGateway::RestApi", { Name: "shop" }),
    Resource: needed("ApiGateway::Resource", {
      ...inApi,
      ParentId: getAtt("Api", "RootResourceId"),
      PathPart: "{proxy+}",
    }),
    Permission: allowed("prod/*/*"),
    ...methods,
    [deployment]: { ...needed("ApiGateway::Deployment", inApi), DependsOn: Object.keys(methods) },
    Stage: needed("ApiGateway::Stage", {
      ...inApi,
      StageName: "prod",
      DeploymentId: ref(deployment),
      Variables: { colour: "red" },
    }),
  });

  test("serves what was deployed, and a new method only after another deployment", async () => {
    const account = new BackendAccount();
    const call = caller(account, (await account.deploy(api(account, { Get: method("GET") }))).Api);
    expect(await call("/prod/a/b?x=1&x=2")).toMatchObject({
      status: 201,
      json: {
        resource: "/{proxy+}",
        path: "/a/b",
        httpMethod: "GET",
        pathParameters: { proxy: "a/b" },
        queryStringParameters: { x: "2" },
        multiValueQueryStringParameters: { x: ["1", "2"] },
        stageVariables: { colour: "red" },
        body: null,
        requestContext: { stage: "prod", path: "/prod/a/b" },
      },
    });
    expect(await call("/prod/bare")).toMatchObject({ status: 502, json: { message: "Internal server error" } });
    expect(await call("/test/a")).toMatchObject({ status: 403, json: { message: "Forbidden" } });

    const methods = { Get: method("GET"), Post: method("POST") };
    await account.deploy(api(account, methods));
    expect(await call("/prod/a", { method: "POST" })).toMatchObject({
      status: 403,
      json: { message: "Missing Authentication Token" },
    });
    await account.deploy(api(account, methods, "Second"));
    expect(await call("/prod/a", { method: "POST", body: "sent" })).toMatchObject({
      status: 201,
      json: { body: "sent" },
    });
  });

  test("asks its authorizer, wants its key, and answers a mock", async () => {
    const account = new BackendAccount();
    const Value = "a-key-of-more-than-twenty-letters";
    const judge = `exports.handler = async ({ authorizationToken: Effect, methodArn: Resource }) =>
      ({ principalId: "user", context: { team: "red" }, policyDocument: { Statement: [{ Action: "execute-api:Invoke", Effect, Resource }] } });`;
    const ResponseParameters = { "method.response.header.Access-Control-Allow-Origin": "'*'" };
    const { Api } = await account.deploy({
      ...api(account, {
        Get: method("GET", { AuthorizationType: "CUSTOM", AuthorizerId: ref("Authorizer") }),
        Put: method("PUT", { ApiKeyRequired: true }),
        Options: method("OPTIONS", {
          Integration: {
            Type: "MOCK",
            RequestTemplates: { "application/json": "{ statusCode: 200 }" },
            IntegrationResponses: [{ StatusCode: "204", ResponseParameters }],
          },
          MethodResponses: [
            { StatusCode: "204", ResponseParameters: { "method.response.header.Access-Control-Allow-Origin": true } },
          ],
        }),
      }),
      Judge: account.inline(judge),
      MayJudge: allowed("authorizers/*", "Judge"),
      Authorizer: needed("ApiGateway::Authorizer", {
        ...inApi,
        Name: "judge",
        Type: "TOKEN",
        AuthorizerUri: uriOf("Judge"),
        IdentitySource: "method.request.header.Authorization",
      }),
      Key: needed("ApiGateway::ApiKey", { Enabled: true, Value }),
      Plan: needed("ApiGateway::UsagePlan", { ApiStages: [{ ApiId: ref("Api"), Stage: ref("Stage") }] }),
      PlanKey: needed("ApiGateway::UsagePlanKey", { UsagePlanId: ref("Plan"), KeyId: ref("Key"), KeyType: "API_KEY" }),
    });
    const call = (method: string, headers = {}) => caller(account, Api)("/prod/a", { method, headers });
    expect((await call("GET", { authorization: "Allow" })).json.requestContext.authorizer).toEqual({
      principalId: "user",
      team: "red",
    });
    expect((await call("GET", { authorization: "Deny" })).status).toBe(403);
    expect((await call("GET")).status).toBe(401);
    expect((await call("PUT", { "x-api-key": Value })).status).toBe(201);
    expect((await call("PUT", { "x-api-key": "other" })).status).toBe(403);
    expect(await call("OPTIONS")).toMatchObject({ status: 204, headers: { "access-control-allow-origin": "*" } });
  });
});

test.concurrent("SAM's implicit APIs are served", async () => {
  const account = new BackendAccount();
  const Events = {
    Rest: { Type: "Api", Properties: { Path: "/orders/{id}", Method: "any" } },
    Http: { Type: "HttpApi", Properties: { Path: "/items/{id}", Method: "get" } },
    Other: { Type: "HttpApi" },
  };
  const Function = needed("Serverless::Function", {
    Runtime: "nodejs20.x",
    Handler: "index.handler",
    Timeout: 30,
    InlineCode: `exports.handler = async (event) => { ${ECHO} };`,
    Events,
  });
  const ids = await account.deploy({ Function }, { Transform: "AWS::Serverless-2016-10-31" });
  expect((await caller(account, ids.ServerlessRestApi)("/Prod/orders/1")).json.pathParameters).toEqual({ id: "1" });
  expect((await caller(account, ids.ServerlessHttpApi)("/items/2")).json.routeKey).toBe("GET /items/{id}");
  expect((await caller(account, ids.ServerlessHttpApi)("/elsewhere")).json.routeKey).toBe("$default");
});
