// Takes events to the targets of the rules that they match. moto reaches few kinds of target, and fails on the rest.
import type { Rule, Target } from "@aws-sdk/client-eventbridge";
import { backendKindOf } from "../../api-gateway/backend/kind.js";
import { ifPresent } from "../../api-gateway/backend/own-calls.js";
import { privateCall } from "../../api-gateway/backend/private-calls.js";
import { DeliveryFailure } from "../../api-gateway/deliveries/failures.js";
import { isRefusal } from "../../api-gateway/errors.js";
import { authorizeSending } from "../../api-gateway/iam/senders.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { splitArn } from "../../common/arns.js";
import { matchesPatternText } from "../../common/event-patterns.js";
import type { JsonObject } from "../../common/json.js";
import { allPages } from "../../common/pages.js";
import { isRegion, locate } from "../../common/regions.js";
import { asText } from "../../common/values.js";
import { isEventBus } from "../../crds/event-targets.js";
import { busNameOf, eventsClient } from "./events.js";
import { isOtherAccountsBus, openOtherAccountsBus } from "./other-accounts.js";
import { deliverToTarget, giveUp, type TargetDelivery } from "./target-deliveries.js";
import { atPath, httpParametersFor, inputFor } from "./target-input.js";

/** An archive has a managed rule of this name, followed by its own. */
const ARCHIVE_RULE = "Events-Archive-";

interface Routing {
  /** As on AWS, an event passes from one bus to another only once. */
  isPassedOn?: boolean;
  /** For a replay: the ARNs of the only rules that see the event. */
  onlyRules?: string[];
}

function groupOf({ SqsParameters, KinesisParameters }: Target, event: JsonObject): string | undefined {
  return (
    SqsParameters?.MessageGroupId ??
    (KinesisParameters && asText(atPath(event, KinesisParameters.PartitionKeyPath ?? "$.id")))
  );
}

async function toBus(
  context: RequestContext,
  ruleArn: string,
  { Arn: bus = "", RoleArn: roleArn }: Target,
  event: JsonObject,
  { isPassedOn }: Routing,
): Promise<void> {
  const { region } = splitArn(bus);
  const isForeign = isOtherAccountsBus(context, bus);
  if (isPassedOn) {
    const code = isForeign ? "ThirdAccountHop" : region === context.location.region ? "BusHop" : "ThirdRegionHop";
    throw new DeliveryFailure(code, "The event has already passed from one event bus to another.");
  }
  if (!isForeign) await authorizeSending(context, { service: "events", sourceArn: ruleArn, roleArn }, bus);
  const owner = isForeign
    ? await openOtherAccountsBus(context, bus, event, { ruleArn, roleArn })
    : isRegion(region) && { ...context, location: locate(context.location.accountId, region) };
  if (!owner || !(await toRules(owner, bus, event, { isPassedOn: true })))
    throw new DeliveryFailure("ResourceNotFoundException", `Event bus ${busNameOf(bus)} does not exist.`);
}

async function toTarget(
  context: RequestContext,
  ruleArn: string,
  target: Target,
  event: JsonObject,
  routing: Routing,
): Promise<void> {
  const { Arn: arn = "", DeadLetterConfig, RetryPolicy, RoleArn } = target;
  // A backend other than moto delivers to its own services itself.
  if (backendKindOf(context, "events") === "other" && splitArn(arn).service !== "lambda") return;
  const delivery: TargetDelivery = {
    service: "events",
    message: {
      arn,
      body: inputFor(target, event, ruleArn),
      group: groupOf(target, event),
      http: httpParametersFor(target, event),
      sender: { service: "events", sourceArn: ruleArn, roleArn: RoleArn },
    },
    retryPolicy: RetryPolicy,
    deadLetterArn: DeadLetterConfig?.Arn,
    origin: { RULE_ARN: ruleArn },
  };
  if (!isEventBus(arn)) return deliverToTarget(context, delivery);
  await toBus(context, ruleArn, target, event, routing).catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
    return giveUp(context, delivery, error);
  });
}

export async function toTargets(
  context: RequestContext,
  { Name, Arn = "", EventBusName }: Rule,
  event: JsonObject,
  routing: Routing = {},
): Promise<void> {
  const events = await eventsClient(context);
  const listed = await ifPresent(events.listTargetsByRule({ Rule: Name, EventBusName }));
  for (const target of listed?.Targets ?? []) await toTarget(context, Arn, target, event, routing);
}

async function toArchive(context: RequestContext, { Name = "" }: Rule, Event: JsonObject): Promise<void> {
  if (!Name.startsWith(ARCHIVE_RULE) || backendKindOf(context, "events") !== "own moto") return;
  const ArchiveName = Name.slice(ARCHIVE_RULE.length);
  await privateCall(context, "events", "PutStackyardArchiveEvent", { ArchiveName, Event });
}

/** The bus's rules that are not disabled. Undefined if there is no such bus. */
export async function rulesOn(context: RequestContext, bus: string): Promise<Rule[] | undefined> {
  const EventBusName = busNameOf(bus);
  const events = await eventsClient(context);
  const rules = await ifPresent(
    allPages(async (NextToken) => {
      const page = await events.listRules({ EventBusName, NextToken });
      return [page.Rules, page.NextToken];
    }),
  );
  return rules?.filter(({ State }) => State !== "DISABLED").map((rule) => ({ ...rule, EventBusName }));
}

/** False if there is no such bus. */
export async function toRules(
  context: RequestContext,
  bus: string,
  event: JsonObject,
  routing: Routing = {},
): Promise<boolean> {
  const rules = await rulesOn(context, bus);
  for (const rule of rules ?? []) {
    if (routing.onlyRules?.includes(rule.Arn ?? "") === false) continue;
    if (!matchesPatternText(rule.EventPattern ?? "", event)) continue;
    await (rule.ManagedBy ? toArchive(context, rule, event) : toTargets(context, rule, event, routing));
  }
  return rules !== undefined;
}
