// The one action that makes, changes or deletes a resource, and the roles that it passes. AWS's handlers make further
// calls, which differ by property and by release, so those are not asked for.
import { sameValue } from "../../common/equality.js";
import { passedRoles, type Permission } from "../../common/iam/permissions.js";
import type { JsonObject } from "../../common/json.js";
import { keysOf, own } from "../../common/records.js";
import { textAt } from "../../common/values.js";
import { findIamAction, iamActionsOf } from "./iam-catalogue.js";
import { IRREGULAR_ACTIONS } from "./irregular-actions.js";
import { loadSchema } from "./load.js";
import { shortName } from "./schema.js";

export interface ResourceChange {
  type: string;
  action: "Create" | "Update" | "Delete";
  properties: JsonObject;
  /** For an update, if they are known. */
  previous?: JsonObject;
  /** If its actions are on its own ARN, and that is known. */
  arn?: string;
}

/** These change by calls of their own, also in a type whose other properties have one action. */
const SET_APART = ["Tags", "Subscription", "DataProtectionPolicy"];
const VERBS = {
  Create: ["Create", "Put", "Register"],
  Update: ["Update", "Modify", "Put", "Set"],
  Delete: ["Deregister", "Delete"],
};
const METHODS = { Create: ["POST", "PUT", "PATCH"], Update: ["PATCH", "PUT", "POST"], Delete: ["DELETE", "PATCH"] };
const CHANGES_NOTHING = /^(Get|List|Describe|Batch|Query|Scan|Search|Invoke|Send|Receive|Publish$|Select)/;

function changedIn({ properties, previous }: ResourceChange): string[] | undefined {
  return previous && keysOf(properties, previous).filter((key) => !sameValue(own(properties, key), own(previous, key)));
}

function ofInlinePolicy({ action, properties }: ResourceChange): string[] {
  const kinds = ["Role", "User", "Group"].filter((kind) => properties[`${kind}s`] !== undefined);
  return kinds.map((kind) => `iam:${action === "Delete" ? "Delete" : "Put"}${kind}Policy`);
}

function ofGatewayAttachment({ action, properties }: ResourceChange): string[] {
  return [`ec2:${action === "Delete" ? "Detach" : "Attach"}${properties.VpnGatewayId ? "Vpn" : "Internet"}Gateway`];
}

/** An update may take any of its service's actions that change something. The likeliest comes first. */
function ofUpdate(service: string, name: string, likeliest: string[]): string[] {
  const makers = [`Create${name}`, `Delete${name}`].map((one) => one.toLowerCase());
  const others = [...iamActionsOf(service)].filter(([key, one]) => !CHANGES_NOTHING.test(one) && !makers.includes(key));
  const all = others.map(([, one]) => `${service}:${one}`);
  const begins = (one: string): boolean => VERBS.Update.some((verb) => one.startsWith(`${service}:${verb}${name}`));
  const first = [...likeliest, ...all.filter(begins)];
  return first.length > 0 ? [...first, ...all] : [];
}

/** Any one of them will do. None if it is not known. */
function actionsFor(change: ResourceChange, service: string): string[] {
  const { type, action } = change;
  if (type === "AWS::IAM::Policy") return ofInlinePolicy(change);
  if (type === "AWS::EC2::VPCGatewayAttachment") return ofGatewayAttachment(change);
  if (service === "apigateway") return METHODS[action].map((method) => `${service}:${method}`);
  const irregular = own(IRREGULAR_ACTIONS, type.replace(/^AWS::/, ""))?.[Object.keys(VERBS).indexOf(action)];
  const isSetApart = action === "Update" && (changedIn(change)?.every((key) => SET_APART.includes(key)) ?? true);
  if (irregular && !isSetApart) return [findIamAction(service, irregular) ?? []].flat();
  const name = shortName(type);
  const names = [...(irregular ? [irregular] : []), ...VERBS[action].map((verb) => verb + name)];
  const known = names.flatMap((one) => findIamAction(service, one) ?? []);
  return action === "Update" ? ofUpdate(service, name, known) : known;
}

function ofCustomResource({ properties }: ResourceChange): Permission[] {
  const resource = textAt(properties, "ServiceToken") ?? "";
  if (!resource.startsWith("arn:")) return [];
  return [{ action: resource.includes(":sns:") ? "sns:Publish" : "lambda:InvokeFunction", resource }];
}

/** The prefixes that a type's actions may have. One of CloudFormation's services can be several of IAM's. */
function servicesOf(type: string): string[] {
  if (type.startsWith("AWS::ApiGateway")) return ["apigateway"];
  if (type.startsWith("AWS::Cognito::UserPool")) return ["cognito-idp"];
  const [named, inArns] = [type.split("::")[1]?.toLowerCase() ?? "", loadSchema(type)?.arnService];
  return inArns === undefined ? [] : [...new Set([...(iamActionsOf(named).size > 0 ? [named] : []), inArns])];
}

export function permissionsFor(change: ResourceChange): Permission[] {
  const { type, properties, arn } = change;
  if (type.startsWith("Custom::") || type === "AWS::CloudFormation::CustomResource") return ofCustomResource(change);
  const [services, changed] = [servicesOf(type), changedIn(change)];
  const [service] = services;
  if (service === undefined || changed?.length === 0) return [];
  const [action, ...alternatives] = services.flatMap((one) => actionsFor(change, one));
  const given = Object.entries(properties).filter(
    ([key]) => change.action !== "Delete" && (changed?.includes(key) ?? true),
  );
  return [
    ...(action ? [{ action, alternatives, resource: arn }] : []),
    ...passedRoles(service, Object.fromEntries(given)),
  ];
}
