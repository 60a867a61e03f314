// The names that every JavaScript object has are ordinary ones in a template.
import { SSM } from "@aws-sdk/client-ssm";
import { expect, test } from "vitest";
import { Account, bodyOf, outputsOf, parameters, refusal } from "../support/account.js";

const NAMES = ["constructor", "toString", "valueOf", "hasOwnProperty"];

const template = (word: string) => `
Parameters: {prototype: {Type: String}}
Mappings: {constructor: {constructor: {constructor: mapped}}}
Conditions: {constructor: !Equals [a, a]}
Resources:
${NAMES.map(
  (name) => `
  ${name}:
    Type: AWS::SSM::Parameter
    Condition: constructor
    Metadata: {__proto__: {word: ${word}}}
    Properties:
      Name: ${name}
      Type: String
      Value: !Sub ["\${__proto__}-\${prototype}", {__proto__: ${word}}]
      Tags: {constructor: ${word}}`,
).join("")}
Outputs:
  constructor: {Value: !FindInMap [constructor, constructor, constructor], Export: {Name: constructor}}
  toString: {Value: !GetAtt toString.Value}`;

test.for(["", "Transform: AWS::LanguageExtensions"])("through a stack's life (%s)", async (transform) => {
  const account = new Account();
  const { cfn } = account;
  const options = { Parameters: parameters({ prototype: "given" }), Capabilities: ["CAPABILITY_AUTO_EXPAND" as const] };
  const created = await account.create("constructor", transform + template("one"), options);
  expect(outputsOf(created)).toEqual({ constructor: "mapped", toString: "one-given" });

  const named = { StackName: "constructor", ChangeSetName: "constructor" };
  await cfn.createChangeSet({ ...named, ...options, TemplateBody: transform + template("two") });
  const { Changes } = await cfn.describeChangeSet(named);
  expect(Changes!.map(({ ResourceChange }) => ResourceChange!.LogicalResourceId).sort()).toEqual(NAMES.toSorted());
  await cfn.executeChangeSet(named);
  expect((await account.settled("constructor")).StackStatus).toBe("UPDATE_COMPLETE");
  expect((await account.client(SSM).getParameter({ Name: "valueOf" })).Parameter!.Value).toBe("two-given");
  const detail = await cfn.describeStackResource({ StackName: "constructor", LogicalResourceId: "constructor" });
  expect(detail.StackResourceDetail!.Metadata).toBe('{"__proto__":{"word":"two"}}');
  expect((await account.delete("constructor")).StackStatus).toBe("DELETE_COMPLETE");
});

test.for([
  [{ Ref: "constructor" }, "Unresolved resource dependencies [constructor]"],
  [{ "Fn::Sub": "${__proto__}" }, "Unresolved resource dependencies [__proto__]"],
  [{ "Fn::If": ["toString", "a", "b"] }, "toString"],
] as const)("%j is not defined by inheritance", async ([DisplayName, message]) => {
  const TemplateBody = bodyOf({ Resources: { It: { Type: "AWS::SNS::Topic", Properties: { DisplayName } } } });
  expect((await refusal(new Account().cfn.validateTemplate({ TemplateBody }))).message).toContain(message);
});
