import { SFN } from "@aws-sdk/client-sfn";
import type { Case } from "../case.js";

const RoleArn = { "Fn::Sub": "arn:aws:iam::${AWS::AccountId}:role/runner" };
const passing = (Result: string) => ({ StartAt: "Only", States: { Only: { Type: "Pass", Result, End: true } } });

export default [
  {
    type: "AWS::StepFunctions::StateMachine",
    ref: /^arn:aws:states:us-east-1:\d{12}:stateMachine:Subject-\w+$/,
    attributes: { Name: /^Subject-\w+$/ },
    observe: async ({ client, id }) => ({
      ...(await client(SFN).describeStateMachine({ stateMachineArn: id })),
      ...(await client(SFN).listTagsForResource({ resourceArn: id })),
    }),
    states: [
      [
        {
          RoleArn,
          Definition: passing("one"),
          TracingConfiguration: { Enabled: true },
          Tags: [{ Key: "a", Value: "1" }],
        },
        { definition: JSON.stringify(passing("one")), tracingConfiguration: { enabled: true }, tags: [{ key: "a" }] },
      ],
      [
        { RoleArn, DefinitionString: JSON.stringify(passing("${Word}")), DefinitionSubstitutions: { Word: "two" } },
        { definition: JSON.stringify(passing("two")), tracingConfiguration: { enabled: false }, tags: [] },
      ],
    ],
  },
] satisfies Case[];
