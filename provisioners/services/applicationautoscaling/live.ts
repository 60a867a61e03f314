import type {
  ApplicationAutoScaling,
  ScalingPolicy as Policy,
  ServiceNamespace,
} from "@aws-sdk/client-application-auto-scaling";
import { asText, objectsIn, textAt } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import { unlessGone } from "../../backend/gone.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { only, reconcile } from "../../backend/values.js";
import type { Discovered } from "../../live/discovery.js";
import { ignoring } from "../../live/errors.js";
import { every, under } from "../../live/listing.js";
import { afterLast } from "../../registry/rules.js";

export const scaling = service(
  "application-autoscaling",
  () => import("@aws-sdk/client-application-auto-scaling"),
  "ApplicationAutoScaling",
);

const ADDRESS = ["ResourceId", "ScalableDimension", "ServiceNamespace"];

/** Each list call is for one of these. */
const NAMESPACES: ServiceNamespace[] = [
  "appstream",
  "cassandra",
  "comprehend",
  "custom-resource",
  "dynamodb",
  "ec2",
  "ecs",
  "elasticache",
  "elasticmapreduce",
  "kafka",
  "lambda",
  "neptune",
  "rds",
  "sagemaker",
  "workspaces",
];

/** moto refuses the newer ones, and so has nothing in them. */
function inNamespaces<Item>(list: (namespace: ServiceNamespace) => Promise<Item[]>): Promise<Item[]> {
  return under(NAMESPACES, async (namespace) => (await ignoring(["ValidationException"], list(namespace))) ?? []);
}

const ScalableTarget = declare(scaling, {
  read: async ({ send }) =>
    (await send("describeScalableTargets", {}, { rename: { ResourceIds: "ResourceId" } })).ScalableTargets?.[0],
  reads: { ScheduledActions: async ({ send }) => (await send("describeScheduledActions")).ScheduledActions },
  list: (api) =>
    inNamespaces(async (ServiceNamespace) =>
      (await every(api, "describeScalableTargets", "ScalableTargets", { ServiceNamespace })).map(
        ({ ResourceId, ScalableDimension }) => [ResourceId, ScalableDimension, ServiceNamespace].join("|"),
      ),
    ),
  create: ({ send }) => send("registerScalableTarget"),
  update: ({ send }) => send("registerScalableTarget"),
  configure({ send, properties, previous }) {
    const address = only(properties, ADDRESS);
    return reconcile(
      { previous: objectsIn(previous.ScheduledActions), wanted: objectsIn(properties.ScheduledActions) },
      {
        add: (action) => send("putScheduledAction", {}, { from: { ...address, ...action } }),
        remove: (action) => unlessGone(send("deleteScheduledAction", {}, { from: { ...address, ...action } })),
        keyOf: (action) => asText(action.ScheduledActionName) ?? "",
      },
    );
  },
  delete: ({ send }) => send("deregisterScalableTarget"),
  tags: {
    add: ({ api, ifSupported, current }, Tags) =>
      ifSupported("Tags", api.tagResource({ ResourceARN: current.ScalableTargetARN, Tags })),
    remove: ({ api, ifSupported, current }, TagKeys) =>
      ifSupported("Tags", api.untagResource({ ResourceARN: current.ScalableTargetARN, TagKeys })),
    list: async ({ api, current }) => (await api.listTagsForResource({ ResourceARN: current.ScalableTargetARN })).Tags,
  },
  defaults: {
    SuspendedState: {
      DynamicScalingInSuspended: false,
      DynamicScalingOutSuspended: false,
      ScheduledScalingSuspended: false,
    },
  },
  keptWhenDropped: ["RoleARN"],
  applies: ["ScheduledActions"],
  limits: "Nothing is scaled, and scheduled actions do not run.",
});

async function policiesNamed({ send, resource }: ApiContext<ApplicationAutoScaling>): Promise<Policy[]> {
  const { ScalingPolicies = [] } = await send("describeScalingPolicies");
  return ScalingPolicies.filter(({ PolicyName }) => PolicyName === resource.name);
}

const ScalingPolicy = declare(scaling, {
  translate({ ScalingTargetId, ...rest }) {
    const parts = asText(ScalingTargetId)?.split("|") ?? [];
    return { ...rest, ...Object.fromEntries(parts.map((part, index) => [ADDRESS[index] ?? "", part])) };
  },
  read: async (context) => (await policiesNamed(context))[0],
  find: async (context) => (await policiesNamed(context)).map(({ PolicyARN }) => PolicyARN),
  discover: (api) =>
    inNamespaces(async (ServiceNamespace) =>
      (await every(api, "describeScalingPolicies", "ScalingPolicies", { ServiceNamespace })).map(
        ({ PolicyARN, PolicyName, ResourceId, ScalableDimension }): Discovered => ({
          identifier: [PolicyARN, ScalableDimension].join("|"),
          physicalId: PolicyARN,
          properties: { PolicyName, ResourceId, ScalableDimension, ServiceNamespace },
          // In moto, an update changes the id in a policy's ARN.
          isSameAs: ({ physicalId, properties }) =>
            afterLast(":resource/", physicalId) === afterLast(":resource/", PolicyARN ?? "") &&
            (textAt(properties, "ScalingTargetId")?.split("|")[1] ?? properties.ScalableDimension) ===
              ScalableDimension,
        }),
      ),
    ),
  create: async ({ send }) => (await send("putScalingPolicy")).PolicyARN,
  update: ({ send }) => send("putScalingPolicy"),
  updateResetsOmitted: true,
  delete: ({ send }) => send("deleteScalingPolicy"),
  limits: "Nothing is scaled.",
});

export const applicationAutoScalingTypes = { ScalableTarget, ScalingPolicy };
