import { rewordingDenial } from "../../api-gateway/errors.js";
import type { Interceptor } from "../../api-gateway/backend/interceptors.js";
import { type AccessRules, actionNamed } from "../../api-gateway/iam/calls.js";
import { unknownPolicy } from "../../api-gateway/iam/identity.js";
import { given, type Guard, guardFrom, type Need } from "../../api-gateway/iam/rules.js";
import { authorizeServiceRole } from "../../api-gateway/iam/trust.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { regionalArn, splitArn } from "../../common/arns.js";
import { type JsonObject, parsedIfJson } from "../../common/json.js";
import type { Location } from "../../common/regions.js";
import { asMap, objectsIn, textAt } from "../../common/values.js";
import { isEventBus } from "../../crds/event-targets.js";
import { busNameOf, eventsClient } from "./events.js";

const OF_RULES = /^(Put|Delete|Describe|Enable|Disable)Rule$|^(Put|Remove)Targets$|^ListTargetsByRule$/;

function busArn(location: Location, input: JsonObject): string {
  const bus = textAt(input, "EventBusName") ?? "default";
  return bus.startsWith("arn:") ? bus : regionalArn(location, "events", `event-bus/${bus}`);
}

function toPut(location: Location, entry: JsonObject): Need {
  const resource = busArn(location, entry);
  const keys = {
    "events:source": given(entry.Source),
    "events:detail-type": given(entry.DetailType),
    "events:eventbusinvocation": ["false"],
  };
  // Another account's bus is asked when it is opened.
  const guard =
    splitArn(resource).accountId === location.accountId ? undefined : { policies: [unknownPolicy(resource)] };
  return { action: "events:PutEvents", resource, keys, guard };
}

export async function busGuardOf(context: RequestContext, arn: string): Promise<Guard | undefined> {
  if (!isEventBus(arn)) return undefined;
  const { Policy } = await (await eventsClient(context)).describeEventBus({ Name: busNameOf(arn) });
  // This is how moto writes PutPermission's principal `*`.
  return guardFrom(arn, Policy?.replaceAll(/"arn:[\w-]+:iam::\*:root"/g, '"*"'));
}

export const eventsAccess: AccessRules = {
  needs({ name, input, context: { location } }) {
    if (name === "PutEvents") return objectsIn(input.Entries).map((entry) => toPut(location, entry));
    if (!OF_RULES.test(name)) return undefined;
    const bus = busNameOf(busArn(location, input));
    const rule = `rule/${bus === "default" ? "" : `${bus}/`}${textAt(input, "Rule") ?? textAt(input, "Name") ?? ""}`;
    return [{ action: actionNamed("events", name), resource: regionalArn(location, "events", rule) }];
  },
  guardOf: busGuardOf,
  changesPolicies: /^((Put|Remove)Permission|(Create|Delete)EventBus)$/,
};

export const schedulerAccess: AccessRules = {
  restSdk: () => import("@aws-sdk/client-scheduler"),
  needs({ name, input, context: { location } }) {
    if (!name.endsWith("Schedule")) return undefined;
    const group = textAt(input, "GroupName") ?? textAt(input, "groupName") ?? "default";
    const resource = regionalArn(location, "scheduler", `schedule/${group}/${textAt(input, "Name") ?? ""}`);
    return [{ action: actionNamed("scheduler", name), resource }];
  },
};

export const checkScheduleRoles: Interceptor = async ({ context, request }, forward) => {
  const isWrite = ["POST", "PUT"].includes(request.method) && request.path.startsWith("/schedules/");
  const roleArn = isWrite ? textAt(asMap(parsedIfJson(request.body.toString())), "Target.RoleArn") : undefined;
  const refusal = "The execution role you provided must allow AWS EventBridge Scheduler to assume the role.";
  await authorizeServiceRole(context, roleArn, "scheduler").catch(
    rewordingDenial("ValidationException", () => refusal),
  );
  return forward();
};
