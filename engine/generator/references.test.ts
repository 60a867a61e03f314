import { expect, test } from "vitest";
import type { JsonObject } from "../../common/json.js";
import { withMembers } from "./members.js";
import { withReferences } from "./references.js";

const described = (logicalId: string, physicalId: string, properties: JsonObject = {}) => ({
  ...{ logicalId, physicalId, properties },
  arn: `arn:${physicalId}`,
  ownProperties: ["Name"],
});

test("ids and ARNs become references, but not a name by chance, an ambiguous one or a cycle", () => {
  const linked = withReferences([
    described("A", "a", {
      Name: "b",
      Description: "b",
      PeerIds: ["b", "twin"],
      Policy: { Resource: "arn:b" },
      SelfId: "a",
    }),
    described("B", "b", { PeerId: "a" }),
    described("Twin", "twin"),
    described("OtherTwin", "twin"),
  ]);
  expect(linked.get("A")).toEqual({
    ...{ Name: "b", Description: "b", SelfId: "a" },
    PeerIds: [{ Ref: "B" }, "twin"],
    Policy: { Resource: { "Fn::GetAtt": ["B", "Arn"] } },
  });
  expect(linked.get("B")).toEqual({ PeerId: "a" });
});

test("logical ids are made up from identifiers, and never clash", () => {
  const parameter = (Name: string, LogicalResourceId?: string) => ({
    ResourceType: "AWS::SSM::Parameter",
    ResourceIdentifier: { Name },
    LogicalResourceId,
  });
  const members = withMembers(
    [],
    [parameter("/a/db-url"), parameter("/b/db_url"), parameter("c", "SSMParameterDbUrl")],
  );
  expect(members.map(({ logicalId }) => logicalId)).toEqual([
    "SSMParameterDbUrl2",
    "SSMParameterDbUrl3",
    "SSMParameterDbUrl",
  ]);
  expect(() => withMembers(members, [parameter("c")])).toThrow("is in the template already");
  expect(() => withMembers(members, [], ["Nothing"])).toThrow("has no resources [Nothing]");
});
