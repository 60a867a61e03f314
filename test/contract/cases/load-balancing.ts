import { ElasticLoadBalancingV2 as Elb } from "@aws-sdk/client-elastic-load-balancing-v2";
import type { Case } from "../case.js";
import { arnLike, FIRST_TAGS, inVpc, keysOf, needed, ref, SECOND_TAGS, SubnetA, SubnetB, Vpc } from "../shared.js";

const network = { Vpc, SubnetA, SubnetB };
const Subnets = [ref("SubnetA"), ref("SubnetB")];
const Balancer = needed("ElasticLoadBalancingV2::LoadBalancer", { Subnets });
const answer = (StatusCode: string) => [
  { Type: "fixed-response", FixedResponseConfig: { StatusCode, ContentType: "text/plain" } },
];
const listener = { LoadBalancerArn: ref("Balancer"), Protocol: "HTTP", Port: 80 };
const targets = { ...inVpc, Protocol: "HTTP", Port: 80, TargetType: "ip" };
const rule = (Priority: number, path: string) => ({
  ListenerArn: ref("Listener"),
  Priority,
  Actions: answer("200"),
  Conditions: [{ Field: "path-pattern", PathPatternConfig: { Values: [path] } }],
});

export default [
  {
    type: "AWS::ElasticLoadBalancingV2::LoadBalancer",
    needs: network,
    ref: arnLike("elasticloadbalancing", "loadbalancer/app/app-Subje\\w*-\\w+/\\w+"),
    attributes: { LoadBalancerFullName: /^app\/app-Subje\w*-\w+\/\w+$/ },
    note: /nothing answers/,
    async observe({ client, id }) {
      const { Attributes } = await client(Elb).describeLoadBalancerAttributes({ LoadBalancerArn: id });
      const { TagDescriptions } = await client(Elb).describeTags({ ResourceArns: [id] });
      return {
        idle: Attributes!.find(({ Key }) => Key === "idle_timeout.timeout_seconds")?.Value ?? "60",
        tags: keysOf(TagDescriptions![0]!.Tags),
      };
    },
    states: [
      [
        { Subnets, LoadBalancerAttributes: [{ Key: "idle_timeout.timeout_seconds", Value: "5" }], Tags: FIRST_TAGS },
        { idle: "5", tags: ["a"] },
      ],
      [
        { Subnets, Tags: SECOND_TAGS },
        { idle: "60", tags: ["b"] },
      ],
    ],
  },
  {
    type: "AWS::ElasticLoadBalancingV2::TargetGroup",
    needs: { Vpc },
    ref: arnLike("elasticloadbalancing", "targetgroup/app-Subje\\w*-\\w+/\\w+"),
    attributes: { TargetGroupFullName: /^targetgroup\/app-Subje\w*-\w+\/\w+$/ },
    async observe({ client, id }) {
      const [one] = (await client(Elb).describeTargetGroups({ TargetGroupArns: [id] })).TargetGroups!;
      const { TargetHealthDescriptions } = await client(Elb).describeTargetHealth({ TargetGroupArn: id });
      return { ...one, targets: TargetHealthDescriptions!.map(({ Target }) => Target!.Id) };
    },
    states: [
      [
        { ...targets, HealthCheckPath: "/up", Targets: [{ Id: "10.0.0.5" }] },
        { HealthCheckPath: "/up", targets: ["10.0.0.5"] },
      ],
      [
        { ...targets, Targets: [{ Id: "10.0.0.6" }] },
        { HealthCheckPath: "/", targets: ["10.0.0.6"] },
      ],
    ],
  },
  {
    type: "AWS::ElasticLoadBalancingV2::Listener",
    needs: { ...network, Balancer },
    ref: arnLike("elasticloadbalancing", "listener/app/.+"),
    observe: async ({ client, id }) => (await client(Elb).describeListeners({ ListenerArns: [id] })).Listeners![0],
    states: [
      [
        { ...listener, DefaultActions: answer("200") },
        { Port: 80, DefaultActions: answer("200") },
      ],
      [
        { ...listener, Port: 8080, DefaultActions: answer("404") },
        { Port: 8080, DefaultActions: answer("404") },
      ],
    ],
  },
  {
    type: "AWS::ElasticLoadBalancingV2::ListenerRule",
    needs: {
      ...network,
      Balancer,
      Listener: needed("ElasticLoadBalancingV2::Listener", { ...listener, DefaultActions: answer("404") }),
    },
    ref: arnLike("elasticloadbalancing", "listener-rule/app/.+"),
    observe: async ({ client, id, values }) =>
      (await client(Elb).describeRules({ ListenerArn: values.Listener })).Rules!.find(({ RuleArn }) => RuleArn === id),
    states: [
      [rule(1, "/one"), { Priority: "1", Conditions: rule(1, "/one").Conditions }],
      [rule(2, "/two"), { Priority: "2", Conditions: rule(2, "/two").Conditions }],
    ],
  },
] satisfies Case[];
