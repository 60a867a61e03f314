import { describe, expect, test } from "vitest";
import { outputsOf, refusal } from "../support/account.js";
import { document, trusting } from "../support/policies.js";
import { parameter, TOPIC, Workspace } from "./support.js";

const producer = (Value: string, more = {}) => ({ Resources: { Topic: TOPIC, ...more }, Outputs: { Out: { Value } } });
const read = (more = {}) => ({ "Fn::GetStackOutput": { StackName: "source", OutputName: "Out", ...more } });
const consumer = (given = {}, more = {}) => ({ Resources: { Copy: parameter("copy", read(given)), ...more } });

describe.concurrent("Fn::GetStackOutput", () => {
  test("does not hold the producer, and moves only with the consumer's next update", async () => {
    const account = new Workspace();
    await account.create("source", producer("one"));
    await account.create("user", consumer({ Ignored: "key" }));
    expect((await account.update("source", producer("two"))).StackStatus).toBe("UPDATE_COMPLETE");
    expect((await refusal(account.update("user", consumer({ Ignored: "key" })))).message).toBe(
      "No updates are to be performed.",
    );
    expect(await account.value("copy")).toBe("one");

    const mend = await account.fault({ logicalId: "Late", operation: "Create", message: "no" });
    const grown = consumer({}, { Late: { ...TOPIC, DependsOn: "Copy" } });
    expect((await account.update("user", grown)).StackStatus).toBe("UPDATE_ROLLBACK_COMPLETE");
    expect(await account.value("copy")).toBe("one");
    await mend();
    await account.update("user", grown);
    expect(await account.value("copy")).toBe("two");
    expect((await account.delete("source")).StackStatus).toBe("DELETE_COMPLETE");
  });

  test("reads another region, and another account through a role there", async () => {
    const account = new Workspace();
    const other = new Workspace({ region: "eu-west-1" });
    await new Workspace({ id: account.id, region: "eu-west-1" }).create("source", producer("abroad"));
    const Reader = {
      Type: "AWS::IAM::Role",
      Properties: {
        RoleName: "Reader",
        AssumeRolePolicyDocument: document(trusting({ AWS: account.id })),
        ManagedPolicyArns: ["arn:aws:iam::aws:policy/ReadOnlyAccess"],
      },
    };
    await other.create("source", producer("theirs", { Reader }), { Capabilities: ["CAPABILITY_NAMED_IAM"] });
    const Outputs = {
      Region: { Value: read({ Region: "eu-west-1" }) },
      Account: { Value: read({ Region: "eu-west-1", RoleArn: `arn:aws:iam::${other.id}:role/Reader` }) },
    };
    expect(outputsOf(await account.create("user", { Resources: { Topic: TOPIC }, Outputs }))).toEqual({
      Region: "abroad",
      Account: "theirs",
    });
  });

  test("works inside other functions and with a resource's value, and is not read for an output that is off", async () => {
    const account = new Workspace();
    await account.create("source", producer("one"));
    const stack = await account.create("user", {
      Conditions: { Never: { "Fn::Equals": ["a", "b"] } },
      Resources: { Name: parameter("name", "source") },
      Outputs: {
        Sub: { Value: { "Fn::Sub": ["<${it}>", { it: read({ StackName: { "Fn::GetAtt": "Name.Value" } }) }] } },
        Base64: { Value: { "Fn::Base64": read() } },
        Off: { Condition: "Never", Value: read({ StackName: "nowhere" }) },
      },
    });
    expect(outputsOf(stack)).toEqual({ Sub: "<one>", Base64: "b25l" });
  });

  test.for([
    [{ StackName: "nowhere" }, "Stack with id nowhere does not exist (Service: AmazonCloudFormation;"],
    [
      { OutputName: "Nope" },
      "TemplateError: Fn::GetStackOutput references output Nope from stack source, but this output was not found. The output may have been deleted.",
    ],
    [
      { StackName: "{{resolve:ssm:/name}}" },
      "1 validation error detected: Value '{{resolve:ssm:/name}}' at 'stackName' failed to satisfy constraint",
    ],
    [{ Region: "moon" }, "TemplateError: Region moon in Fn::GetStackOutput is not a valid AWS region."],
    [{ Region: "xx-fake-9" }, "TemplateError: Region xx-fake-9 in Fn::GetStackOutput is not a valid AWS region."],
    [{ Region: "cn-north-1" }, "InvalidClientTokenId"],
    [{ RoleArn: "Reader" }, "TemplateError: Invalid RoleArn parameter Reader in Fn::GetStackOutput"],
    [{ RoleArn: "arn:aws:iam::111122223333:user/Reader" }, "AccessDenied"],
    [{ RoleArn: "arn:aws:iam::111122223333:role/Missing" }, ":root is not authorized to perform: sts:AssumeRole"],
  ] as const)("%j fails the resource", async ([given, reason]) => {
    const account = new Workspace();
    await account.create("source", producer("one"));
    expect((await account.create("user", consumer(given))).StackStatus).toBe("ROLLBACK_COMPLETE");
    const failure = (await account.events("user")).find(({ ResourceStatus }) => ResourceStatus === "CREATE_FAILED");
    expect(failure).toMatchObject({ LogicalResourceId: "Copy", ResourceStatusReason: expect.stringContaining(reason) });
  });

  test("an output that cannot be read rolls the stack back once its resources exist", async () => {
    const account = new Workspace();
    const stack = await account.create("user", { Resources: { Topic: TOPIC }, Outputs: { Out: { Value: read() } } });
    expect(stack.StackStatus).toBe("ROLLBACK_COMPLETE");
    expect((await account.resources("user")).Topic!.ResourceStatus).toBe("DELETE_COMPLETE");
  });

  const withOutput = (Out: object) => ({ Resources: { Topic: TOPIC }, Outputs: { Out } });
  test.for([
    [
      withOutput({ Value: { "Fn::GetStackOutput": "source" } }),
      "TemplateError: Fn::GetStackOutput requires a map of named parameters",
    ],
    [withOutput({ Value: { "Fn::GetStackOutput": { OutputName: "Out" } } }), "GetStackOutput: StackName is required"],
    [withOutput({ Value: { "Fn::ImportValue": read() } }), "Fn::ImportValue must not depend on"],
    [
      withOutput({ Value: "x", Export: { Name: read() } }),
      "Output Out is malformed. The Name field of Export must not depend on any resources",
    ],
    [
      { ...producer("x"), Conditions: { Is: { "Fn::Equals": [read(), "x"] } } },
      "Cannot use Fn::GetStackOutput in Conditions",
    ],
  ] as const)("%j is refused at the call", async ([template, message]) => {
    expect(await refusal(new Workspace().create("user", template))).toEqual({
      code: "ValidationError",
      message: expect.stringContaining(message),
    });
  });
});
