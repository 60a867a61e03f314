// Opens another account's event bus, if its policy lets the sender put events on it.
import { actorOf, type Principal } from "../../api-gateway/auth/principal.js";
import { backendKindOf } from "../../api-gateway/backend/kind.js";
import type { BackendRequest } from "../../api-gateway/backend/messages.js";
import type { CallerContext, InstallContext, LocationContext } from "../../api-gateway/context.js";
import { DeliveryFailure } from "../../api-gateway/deliveries/failures.js";
import { unlessRefused } from "../../api-gateway/errors.js";
import { authorize } from "../../api-gateway/iam/authorize.js";
import { given } from "../../api-gateway/iam/rules.js";
import { requireCertainAdmission, serviceSession } from "../../api-gateway/iam/trust.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import { splitArn } from "../../common/arns.js";
import { type JsonObject, parsedIfJson } from "../../common/json.js";
import { isRegion, locate } from "../../common/regions.js";
import { asMap, objectsIn, textAt } from "../../common/values.js";
import { isEventBus } from "../../crds/event-targets.js";
import { busGuardOf } from "./access.js";

export function isOtherAccountsBus({ location }: LocationContext, bus: string): boolean {
  return isEventBus(bus) && splitArn(bus).accountId !== location.accountId;
}

interface RuleSender {
  ruleArn: string;
  roleArn: string | undefined;
}

/** A rule sends as its target's role, a role or a user as itself, and anything else as its account. */
function senderOf(context: RequestContext, rule: RuleSender | undefined): Principal {
  if (rule?.roleArn) return serviceSession(context, rule.roleArn, { service: "events", sourceArn: rule.ruleArn });
  return !rule && actorOf(context.principal)
    ? context.principal
    : { kind: "root", accountId: context.location.accountId };
}

/** Resolves to a context in the bus's account. The refusal does not tell whether that account or its bus exists. */
export async function openOtherAccountsBus(
  context: RequestContext,
  bus: string,
  event: JsonObject,
  rule?: RuleSender,
): Promise<RequestContext> {
  const { accountId, region } = splitArn(bus);
  const isValid = isRegion(region) && /^\d{12}$/.test(accountId);
  const owner = isValid
    ? await unlessRefused(context.forwarder.inAccount(context, locate(accountId, region)))
    : undefined;
  const guard = owner?.account.holder && (await unlessRefused(busGuardOf(owner, bus)));
  const keys = {
    "aws:sourceaccount": rule ? [context.location.accountId] : [],
    "aws:sourcearn": given(rule?.ruleArn),
    "events:source": given(event.source),
    "events:detail-type": given(event["detail-type"]),
    "events:eventbusinvocation": [String(rule !== undefined)],
  };
  const [sender, need] = [senderOf(context, rule), { action: "events:PutEvents", resource: bus, keys }];
  await requireCertainAdmission(context, sender, need, guard);
  await authorize(context, sender, [{ ...need, guard: guard ?? { policies: [] } }]);
  if (!owner || !guard) throw new DeliveryFailure("ResourceNotFoundException", `Event bus ${bus} does not exist.`);
  return owner;
}

/** Our own moto acts on no event and no target, so these may name another account's bus. The gateway asks its policy. */
export function withoutForeignBuses(context: InstallContext & CallerContext, request: BackendRequest): BackendRequest {
  const { name } = context.action;
  // moto would take an Action in a query or a form over the one that the gateway has read.
  const isPlain = request.path === "/" && request.headers["content-type"] === "application/x-amz-json-1.1";
  if (!isPlain || backendKindOf(context, "events") !== "own moto") return request;
  if (name === "PutEvents") return { ...request, body: Buffer.from("{}"), headers: {} };
  const input = name === "PutTargets" ? asMap(parsedIfJson(request.body.toString())) : {};
  if (!input.Targets) return request;
  const Targets = objectsIn(input.Targets).map((one) =>
    isEventBus(textAt(one, "Arn") ?? "") ? { ...one, Arn: "" } : one,
  );
  return { ...request, body: Buffer.from(JSON.stringify({ ...input, Targets })) };
}
