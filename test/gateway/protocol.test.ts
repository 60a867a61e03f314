import type { CreateStackInput } from "@aws-sdk/client-cloudformation";
import { XMLParser } from "fast-xml-parser";
import { describe, expect, test } from "vitest";
import { ACTIONS } from "../../api-gateway/cloudformation/index.js";
import { Account, bodyOf, refusal } from "../support/account.js";
import { invalid, ONE_TOPIC } from "./helpers.js";

const VALID = { StackName: "shop", TemplateBody: bodyOf(ONE_TOPIC) };
const CREATE = `Action=CreateStack&${new URLSearchParams(VALID)}`;
const SIX_TOPICS = [..."abcdef"].map((name) => `arn:aws:sns:us-east-1:111122223333:${name}`);

/** Sends what no SDK would. */
async function post(body: string | Buffer, { service = "cloudformation", region = "us-east-1", headers = {} } = {}) {
  const { id, stackyard } = new Account();
  const response = await fetch(stackyard.endpoint, {
    method: "POST",
    body,
    headers: {
      "Content-Type": "application/x-www-form-urlencoded",
      Authorization: `AWS4-HMAC-SHA256 Credential=${id}/20240101/${region}/${service}/aws4_request, Signature=0`,
      ...headers,
    },
  });
  const text = await response.text();
  return { status: response.status, headers: response.headers, text, xml: new XMLParser().parse(text) };
}

describe("constraints", () => {
  test.each<[Partial<CreateStackInput>, string, string]>([
    [{ StackName: "1st" }, "'1st' at 'stackName'", "satisfy regular expression pattern: [a-zA-Z][-a-zA-Z0-9]*"],
    [{ StackName: "a<&>" }, "'a<&>' at 'stackName'", "satisfy regular expression pattern: [a-zA-Z][-a-zA-Z0-9]*"],
    [{ StackName: undefined }, "null at 'stackName'", "not be null"],
    [
      { StackName: "a".repeat(129) },
      `'${"a".repeat(100)}...<129 chars total>' at 'stackName'`,
      "have length less than or equal to 128",
    ],
    [
      { RollbackConfiguration: { MonitoringTimeInMinutes: 181 } },
      "'181' at 'rollbackConfiguration.monitoringTimeInMinutes'",
      "have value less than or equal to 180",
    ],
    [{ TimeoutInMinutes: 0 }, "'0' at 'timeoutInMinutes'", "have value greater than or equal to 1"],
    [
      { OnFailure: "PANIC" as never },
      "'PANIC' at 'onFailure'",
      "satisfy enum value set: [DO_NOTHING, ROLLBACK, DELETE]",
    ],
    [
      { Capabilities: ["CAPABILITY_IAM", "X" as never, "Y" as never] },
      "'[CAPABILITY_IAM, X, Y]' at 'capabilities'",
      "satisfy constraint: [Member must satisfy enum value set: [CAPABILITY_AUTO_EXPAND, CAPABILITY_NAMED_IAM, CAPABILITY_IAM]]",
    ],
    [
      { NotificationARNs: SIX_TOPICS },
      `'[${SIX_TOPICS.join(", ")}]' at 'notificationARNs'`,
      "have length less than or equal to 5",
    ],
    [{ Tags: [{ Key: "a", Value: "" }] }, "'' at 'tags.1.member.value'", "have length greater than or equal to 1"],
  ])("%j", async (input, value, rule) => {
    expect(await refusal(new Account().cfn.createStack({ ...VALID, ...input }))).toEqual(
      invalid(`1 validation error detected: Value ${value} failed to satisfy constraint: Member must ${rule}`),
    );
  });

  test("DescribeStacks takes an ARN too", async () => {
    expect(await refusal(new Account().describe("my_stack"))).toEqual(
      invalid(
        "1 validation error detected: Value 'my_stack' at 'stackName' failed to satisfy constraint: Member must " +
          "satisfy regular expression pattern: [a-zA-Z][-a-zA-Z0-9]*|arn:[-a-zA-Z0-9:/._+]*",
      ),
    );
  });

  test("several are reported together", async () => {
    const { message } = await refusal(new Account().cfn.createStack({ ...VALID, StackName: "_", TimeoutInMinutes: 0 }));
    expect(message).toMatch(/^2 validation errors detected: Value '_' at .*; Value '0' at /);
  });
});

test("an error is the sender's, and carries the request's id", async () => {
  const { status, headers, xml } = await post("Action=DescribeStacks&StackName=gone");
  expect(status).toBe(400);
  expect(xml.ErrorResponse).toEqual({
    Error: { Type: "Sender", Code: "ValidationError", Message: "Stack with id gone does not exist" },
    RequestId: headers.get("x-amzn-RequestId"),
  });
});

test("an empty list or structure is well-formed", async () => {
  const empties = { Tags: [], Parameters: [], Capabilities: [], RollbackConfiguration: { RollbackTriggers: [] } };
  expect(await new Account().create("shop", ONE_TOPIC, empties)).toMatchObject({ Tags: [] });
});

test("a request may be a GET", async () => {
  const response = await fetch(`${new Account().stackyard.endpoint}/?Action=DescribeAccountLimits&Version=2010-05-15`);
  expect(await response.text()).toContain("<Name>StackOutputsLimit</Name><Value>200</Value>");
});

test.each([
  ["Action=MakeCoffee", "InvalidAction", "MakeCoffee"],
  ["Action=constructor", "InvalidAction", "constructor"],
  ["Action=Stack", "InvalidAction", "Stack"],
  ["Action=RegisterPublisher", "CFNRegistryException", "publisher"],
  ["", "MissingAction", "action"],
  ['{"Action": "ListStacks"}', "MissingAction", "action"],
  [`${CREATE}&DisableRollback=maybe`, "MalformedInput", "DisableRollback"],
  [`${CREATE}&TimeoutInMinutes=soon`, "MalformedInput", "TimeoutInMinutes"],
  [`${CREATE}&TimeoutInMinutes=99999999999`, "MalformedInput", "TimeoutInMinutes"],
  [`${CREATE}&Tags.member.first.Key=a`, "MalformedInput", "Tags"],
  [`${CREATE}&Tags=a`, "MalformedInput", "Tags"],
  [`${CREATE}&Parameters.1.ParameterKey=a`, "MalformedInput", "Parameters"],
  [`${CREATE}&RollbackConfiguration=a`, "MalformedInput", "RollbackConfiguration"],
  [`${CREATE}&Tags.member.99999999999.Key=a`, "ValidationError", "tags.1.member.value"],
  ["Action=ListStacks&NextToken=%%%", "ValidationError", "NextToken"],
  ["Action=ListStacks&NextToken=e30", "ValidationError", "NextToken"],
  ["Action=GetTemplate&StackName=%00%ff/../x", "ValidationError", "does not exist"],
  ["Action=DescribeStackEvents&StackName=arn:aws:cloudformation", "ValidationError", "does not exist"],
])("request %# is a 400 that names its fault", async (body, Code, culprit) => {
  const { status, xml } = await post(body);
  expect({ status, ...xml.ErrorResponse?.Error }).toMatchObject({
    status: 400,
    Code,
    Message: expect.stringContaining(culprit),
  });
});

test("bytes that are no request, too many bytes and a bad region are the client's fault", async () => {
  expect((await post(Buffer.from([0xff, 0xfe, 0x00, 0x25, 0x3d]))).status).toBe(400);
  expect((await post(`${CREATE}&Padding=${"a".repeat(5 << 20)}`)).status).toBe(413);
  expect(await post(CREATE, { region: "Mars" })).toMatchObject({ status: 403, text: expect.stringContaining("Mars") });
});

test("no action fails on the server's side, whatever its fields hold", async () => {
  const fields = ["StackName", "ChangeSetName", "LogicalResourceId", "OperationId", "TemplateBody", "StackPolicyBody"];
  const bodies = ["", "a", "arn:aws:x/y", "\0/?é"].map((value) => new URLSearchParams(fields.map((f) => [f, value])));
  for (const action of Object.keys(ACTIONS)) {
    const replies = await Promise.all(["", ...bodies].map((body) => post(`Action=${action}&${body}`)));
    expect(
      replies.filter(({ status }) => status >= 500),
      action,
    ).toEqual([]);
  }
});

test.each([
  ["redshift", "application/x-www-form-urlencoded", "<ErrorResponse>"],
  ["gamelift", "application/x-amz-json-1.1", '"__type":"UnsupportedOperation"'],
])("the unsupported service %s is named, in its own protocol", async (service, type, form) => {
  const { status, text } = await post("{}", { service, headers: { "Content-Type": type } });
  expect(status).toBe(400);
  expect(text).toContain(form);
  expect(text).toContain(`does not support the service ${service}`);
});
