// An API and a state machine under the chart's roles, with calls that are spread over both gateways.
import { once } from "node:events";
import { get } from "node:http";
import { text } from "node:stream/consumers";
import { SFN } from "@aws-sdk/client-sfn";
import { expect } from "vitest";
import { needed, ref } from "../contract/shared.js";
import { eventually } from "../support/account.js";
import { permitted } from "../support/policies.js";
import type { Tenant } from "../tenancy/tenant.js";

export async function expectApiToStartExecutions(tenant: Tenant) {
  const role = await tenant.role(
    { Service: ["apigateway.amazonaws.com", "states.amazonaws.com"] },
    permitted("states:StartExecution"),
  );
  const integration = {
    ...{ type: "aws_proxy", payloadFormatVersion: "1.0", credentials: role },
    integrationSubtype: "StepFunctions-StartExecution",
    requestParameters: { StateMachineArn: ref("Machine") },
  };
  const paths = { "/start": { get: { "x-amazon-apigateway-integration": integration } } };
  const ask = { Type: "Task", Resource: "arn:aws:states:::aws-sdk:sts:getCallerIdentity", OutputPath: "$.Account" };
  const Resources = {
    Machine: needed("StepFunctions::StateMachine", {
      RoleArn: role,
      Definition: { StartAt: "Ask", States: { Ask: { ...ask, End: true } } },
    }),
    Api: needed("ApiGatewayV2::Api", { Body: { openapi: "3.0.1", info: { title: "starter" }, paths } }),
    Stage: needed("ApiGatewayV2::Stage", { ApiId: ref("Api"), StageName: "$default", AutoDeploy: true }),
  };
  expect((await tenant.create("starter", { Resources })).StackStatus).toBe("CREATE_COMPLETE");
  const host = `${(await tenant.resources("starter")).Api!.PhysicalResourceId}.execute-api.${tenant.region}.amazonaws.com`;
  const start = async () => {
    const [response] = await once(
      get(`${tenant.stackyard.endpoint}/start`, { agent: false, headers: { host } }),
      "response",
    );
    return JSON.parse(await text(response));
  };
  for (const started of await Promise.all([1, 2, 3, 4].map(start))) {
    expect(started).toHaveProperty("executionArn");
    await eventually(async () =>
      expect(await tenant.client(SFN).describeExecution(started)).toMatchObject({
        status: "SUCCEEDED",
        output: `"${tenant.id}"`,
      }),
    );
  }
  expect((await tenant.delete("starter")).StackStatus).toBe("DELETE_COMPLETE");
}
