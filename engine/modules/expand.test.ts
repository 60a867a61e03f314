import { expect, test } from "vitest";
import type { JsonObject } from "../../common/json.js";
import { expandModules } from "./expand.js";
import { parseFragment } from "./fragment.js";

const [OUTER, INNER] = ["Acme::Test::Outer::MODULE", "Acme::Test::Inner::MODULE"];
const thing = (Properties: object = {}, more: object = {}) => ({ Type: "AWS::Test::Thing", Properties, ...more });

function expand(template: object, fragments: Record<string, object>) {
  const texts = new Map(Object.entries(fragments).map(([name, fragment]) => [name, JSON.stringify(fragment)]));
  return expandModules(template as JsonObject, (name) => texts.get(name)) as Record<string, Record<string, JsonObject>>;
}

const PARAMETERS = { Name: { Type: "String" }, List: { Type: "CommaDelimitedList", Default: "a, b" } };

test.each([
  [{ Ref: "Name" }, { Ref: "Outside" }],
  [{ Ref: "List" }, ["a", "b"]],
  [{ Ref: "Other" }, { Ref: "MOther" }],
  [{ Ref: "AWS::Region" }, { Ref: "AWS::Region" }],
  [{ "Fn::GetAtt": "Other.Endpoint.Port" }, { "Fn::GetAtt": ["MOther", "Endpoint.Port"] }],
  [{ "Fn::GetAtt": ["Other", { Ref: "Name" }] }, { "Fn::GetAtt": ["MOther", { Ref: "Outside" }] }],
  [{ "Fn::Sub": "${Other} ${Other.Arn} ${!Other}" }, { "Fn::Sub": "${MOther} ${MOther.Arn} ${!Other}" }],
  [{ "Fn::Sub": "${Name}" }, { "Fn::Sub": ["${Name}", { Name: { Ref: "Outside" } }] }],
  [{ "Fn::Sub": ["${Other}", { Other: { Ref: "Other" } }] }, { "Fn::Sub": ["${Other}", { Other: { Ref: "MOther" } }] }],
  [{ "Fn::If": ["IsOn", "IsOn", { Ref: "Other" }] }, { "Fn::If": ["MIsOn", "IsOn", { Ref: "MOther" }] }],
  [{ "Fn::FindInMap": ["Sizes", "Sizes", "a"] }, { "Fn::FindInMap": ["MSizes", "Sizes", "a"] }],
])("inside a module, %j becomes %j", (written, expected) => {
  const fragment = {
    Parameters: PARAMETERS,
    Mappings: { Sizes: { Sizes: { a: 1 } } },
    Conditions: { IsOn: { "Fn::Equals": [1, 1] } },
    Resources: { Thing: thing({ Value: written, More: 1 }), Other: thing() },
  };
  const template = { Resources: { M: { Type: OUTER, Properties: { Name: { Ref: "Outside" } } } } };
  const { Resources, Mappings, Conditions } = expand(template, { [OUTER]: fragment });
  expect(Resources!.MThing!.Properties).toEqual({ Value: expected, More: 1 });
  expect([Object.keys(Mappings!), Object.keys(Conditions!)]).toEqual([["MSizes"], ["MIsOn"]]);
});

test("modules nest, are used twice, and are named from outside with or without dots", () => {
  const fragments = {
    [INNER]: { Parameters: PARAMETERS, Resources: { Leaf: thing({ Name: { Ref: "Name" } }) } },
    [OUTER]: { Parameters: PARAMETERS, Resources: { In: { Type: INNER, Properties: { Name: { Ref: "Name" } } } } },
  };
  const Resources = {
    A: { Type: OUTER, Properties: { Name: "first" }, DeletionPolicy: "Retain" },
    B: { Type: OUTER, Properties: { Name: { "Fn::GetAtt": ["A", "In.Leaf.Arn"] } }, DependsOn: "A" },
    User: thing({ One: { Ref: "A.In.Leaf" }, Two: { "Fn::Sub": "${B.In.Leaf.Arn} ${BInLeaf}" } }, { DependsOn: ["B"] }),
  };
  const from = (name: string) => ({
    Metadata: {
      "AWS::Cloudformation::Module": { TypeHierarchy: `${OUTER}/${INNER}`, LogicalIdHierarchy: `${name}/In` },
    },
  });
  expect(expand({ Resources }, fragments).Resources).toEqual({
    AInLeaf: thing({ Name: "first" }, { DeletionPolicy: "Retain", ...from("A") }),
    BInLeaf: thing({ Name: { "Fn::GetAtt": ["AInLeaf", "Arn"] } }, { DependsOn: ["AInLeaf"], ...from("B") }),
    User: thing(
      { One: { Ref: "AInLeaf" }, Two: { "Fn::Sub": "${BInLeaf.Arn} ${BInLeaf}" } },
      { DependsOn: ["BInLeaf"] },
    ),
  });
});

test("a module's condition holds for its resources and outputs, together with their own", () => {
  const fragment = {
    Conditions: { Own: { "Fn::Equals": [1, 1] } },
    Resources: { Plain: thing(), Picky: thing({}, { Condition: "Own" }) },
    Outputs: { Id: { Value: { Ref: "Plain" } } },
  };
  const { Resources, Outputs, Conditions } = expand(
    { Resources: { M: { Type: OUTER, Condition: "Wanted" } } },
    { [OUTER]: fragment },
  );
  expect([Resources!.MPlain!.Condition, Outputs!.MId!.Condition]).toEqual(["Wanted", "Wanted"]);
  expect(Conditions![Resources!.MPicky!.Condition as string]).toEqual({
    "Fn::And": [{ Condition: "Wanted" }, { Condition: "MOwn" }],
  });
});

const many = (member: object) => Object.fromEntries(Array.from({ length: 400 }, (_, n) => [`R${n}`, member]));

test.each([
  ["an unknown parameter", { Properties: { No: 1 } }, { Resources: { X: thing() } }, "has no parameters [No]"],
  ["a name that is taken", {}, { Resources: { Taken: thing() } }, "makes MTaken, which exists already"],
  ["a module that holds itself", {}, { Resources: { X: { Type: OUTER } } }, "Modules nest at most 3 deep"],
  ["an expansion without bounds", {}, { Resources: many({ Type: INNER }) }, "Transformation data limit exceeded"],
])("%s is refused", (_, more, fragment, message) => {
  const template = { Resources: { M: { Type: OUTER, ...more }, MTaken: thing() } };
  expect(() => expand(template, { [OUTER]: fragment, [INNER]: { Resources: many(thing()) } })).toThrow(message);
});

test.each([
  [{ Transform: "AWS::Serverless-2016-10-31", Resources: { X: thing() } }, "[Transform]"],
  [{ Resources: { X: thing({ A: { "Fn::ImportValue": "a" } }) } }, "Fn::ImportValue"],
  [{ Resources: { X: { Type: "AWS::CloudFormation::Stack" } } }, "AWS::CloudFormation::Stack"],
  [{ Resources: { X: thing() }, Outputs: { O: { Value: "a", Export: { Name: "a" } } } }, "cannot export its output O"],
  [{ Resources: { X: {} } }, "X must have a Type"],
])("the fragment %j is refused", (fragment, message) => {
  expect(() => parseFragment(JSON.stringify(fragment))).toThrow(message);
});
