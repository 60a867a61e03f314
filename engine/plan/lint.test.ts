import { expect, test } from "vitest";
import { locate } from "../../common/regions.js";
import { PUBLIC_CATALOG } from "../../provisioners/registry/catalog.js";
import { spanAt, spansOf } from "../template/positions.js";
import { lint } from "./lint.js";

const TOPIC = "{Type: AWS::SNS::Topic}";
const topic = (properties: string) => `Resources: {T: {Type: AWS::SNS::Topic, Properties: {${properties}}}}`;

/** Each ▸ marks where a fault must be reported. */
test.each([
  `Resources: {T: ${TOPIC}}`,
  `Resources: {T: ${TOPIC}}\n▸Output: {}`,
  `▸AWSTemplateFormatVersion: 2012\nResources: {T: ${TOPIC}}`,
  `Parameters: {▸A: {}, B: {Type: String, ▸Colour: red}}\nResources: {T: ${TOPIC}}`,
  `Parameters: {▸T: {Type: String}}\nResources: {T: ${TOPIC}}`,
  `Resources: {▸a-b: ${TOPIC}, ▸B: {}, C: {Type: AWS::SNS::Topic, ▸Propertys: {}}}`,
  `Resources: {T: {Type: AWS::SNS::Topic, ▸DependsOn: Absent}}`,
  `Resources: {T: {Type: AWS::SNS::Topic, ▸Condition: Absent}}`,
  `Resources: {T: {Type: AWS::SNS::Topic, ▸DeletionPolicy: Keep}}`,
  `Resources: {A: {Type: AWS::SNS::Topic, DependsOn: B}, ▸B: {Type: AWS::SNS::Topic, DependsOn: A}}`,
  `Resources: {T: {▸Type: AWS::SNS::Topik}, C: {Type: Custom::It, Properties: {ServiceToken: t, Any: 1}}}`,
  `Resources: {T: {▸Type: AWS::Serverless::SimpleTable}}`,
  `Transform: AWS::Serverless-2016-10-31\nResources: {T: {Type: AWS::Serverless::SimpleTable}}`,
  `Resources: {P: {Type: AWS::SSM::Parameter, ▸Properties: {Type: String}}}`,
  topic("▸DisplayName: !Ref A, ▸TopicName: !Sub '${B}'"),
  topic("DisplayName: !Join ['', [a, ▸!GetAtt Absent.Arn]]"),
  topic("▸DisplayName: !Select [3, [a]]"),
  topic("▸TopicName: !If [Absent, a, b]"),
  topic("Subscription: [{Protocol: a, Endpoint: b}, {Protocol: c, Endpoint: d, ▸Colour: red}]"),
  topic("▸DisplayName: null"),
  `Resources:\n  # A comment\n  T:\n    Type: AWS::SNS::Topic\nOutputs:\n  A:\n    Value: a\n  ▸B:\n    Description: d`,
  `Resources:\n  T:\n    Type: AWS::SNS::Topic\nOutputs:\n  A:\n    Value:\n      Fn::Join:\n        - ""\n        - - a\n          - ▸Fn::GetAtt: [T, Colour]`,
  `{\n\t"Resources": {"T": {"Type": "AWS::SNS::Topic", "Properties": {▸"Colour": 1, ▸"FifoTopic": "maybe"}}}}`,
  `{"Resources": {"T": {"Type": "AWS::SNS::Topic", "Properties": {"Tags": [], ▸"Colour": 1,},},},}`,
  `Parameters: {P: {Type: String}}\nConditions: {C: !Equals [!Ref P, a]}\nResources: {T: {Type: AWS::SNS::Topic, Condition: C, Properties: {▸Colour: 1}}}`,
  `Parameters: {P: {Type: String}}\nConditions: {C: !Equals [!Ref P, a]}\nResources: {T: {Type: AWS::SSM::Parameter, Properties: !If [C, {}, {}]}}`,
  `Conditions: {C: !Equals [a, b]}\nResources: {T: {Type: AWS::SNS::Topic, Condition: C, Properties: {Colour: 1}}}`,
])("%s", (marked) => {
  const text = marked.replaceAll("▸", "");
  const starts = lint(text, locate("000000000000", "us-east-1"), PUBLIC_CATALOG.types).map(
    ({ path }) => spanAt(spansOf(text)!, path!).start,
  );
  const found = starts.sort((a, b) => b - a).reduce((now, at) => `${now.slice(0, at)}▸${now.slice(at)}`, text);
  expect(found).toBe(marked);
});
