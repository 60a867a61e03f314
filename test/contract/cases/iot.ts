import { IoT } from "@aws-sdk/client-iot";
import type { Case } from "../case.js";
import { keysOf } from "../shared.js";

const policy = (Action: string) => ({
  PolicyDocument: { Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource: "*" }] },
});
const rule = (topic: string) => ({ TopicRulePayload: { Sql: `SELECT * FROM '${topic}'`, Actions: [] } });

export default [
  {
    type: "AWS::IoT::Thing",
    ref: /^app-Subject-\w+$/,
    observe: async ({ client, id }) => keysOf((await client(IoT).describeThing({ thingName: id })).attributes),
    states: [
      [{ AttributePayload: { Attributes: { a: "1" } } }, ["a"]],
      [{ AttributePayload: { Attributes: { b: "2" } } }, ["b"]],
    ],
  },
  {
    type: "AWS::IoT::Policy",
    ref: /^app-Subject-\w+$/,
    observe: async ({ client, id }) => JSON.parse((await client(IoT).getPolicy({ policyName: id })).policyDocument!),
    states: [
      [policy("iot:Connect"), policy("iot:Connect").PolicyDocument],
      [policy("iot:Publish"), policy("iot:Publish").PolicyDocument],
    ],
  },
  {
    type: "AWS::IoT::TopicRule",
    ref: /^Subject_\w+$/,
    observe: async ({ client, id }) => (await client(IoT).getTopicRule({ ruleName: id })).rule,
    states: [
      [rule("one"), { sql: "SELECT * FROM 'one'" }],
      [rule("two"), { sql: "SELECT * FROM 'two'" }],
    ],
  },
  {
    type: "AWS::IoT::DomainConfiguration",
    ref: /^devices$/,
    observe: ({ client, id }) => client(IoT).describeDomainConfiguration({ domainConfigurationName: id }),
    states: [
      [
        { DomainConfigurationName: "devices", DomainConfigurationStatus: "ENABLED" },
        { domainConfigurationStatus: "ENABLED" },
      ],
      [
        { DomainConfigurationName: "devices", DomainConfigurationStatus: "DISABLED" },
        { domainConfigurationStatus: "DISABLED" },
      ],
    ],
  },
] satisfies Case[];
