// The one action that makes, changes or deletes a resource, and the roles that it passes. AWS's handlers make further
// calls, which differ by property and by release, so those are not asked for.
import { sameValue } from "../../common/equality.js";
import { passedRoles, type Permission } from "../../common/iam/permissions.js";
import type { JsonObject } from "../../common/json.js";
import { keysOf, own } from "../../common/records.js";
import { textAt } from "../../common/values.js";
import { findIamAction, iamActionsOf } from "./iam-catalogue.js";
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

/** Where the actions are not named after the type. An empty one follows the rule. */
const IRREGULAR: Record<string, [create: string, update: string, remove: string]> = {
  "CloudWatch::Alarm": ["PutMetricAlarm", "PutMetricAlarm", "DeleteAlarms"],
  "CloudWatch::CompositeAlarm": ["", "", "DeleteAlarms"],
  "CloudWatch::Dashboard": ["", "", "DeleteDashboards"],
  "CertificateManager::Certificate": ["RequestCertificate", "", ""],
  "DynamoDB::GlobalTable": ["CreateTable", "", "DeleteTable"],
  "EC2::EIP": ["AllocateAddress", "", "ReleaseAddress"],
  "EC2::Instance": ["RunInstances", "", "TerminateInstances"],
  "EC2::SecurityGroupEgress": ["AuthorizeSecurityGroupEgress", "", "RevokeSecurityGroupEgress"],
  "EC2::SecurityGroupIngress": ["AuthorizeSecurityGroupIngress", "", "RevokeSecurityGroupIngress"],
  "EC2::SubnetRouteTableAssociation": ["AssociateRouteTable", "", "DisassociateRouteTable"],
  "Events::EventBusPolicy": ["PutPermission", "", "RemovePermission"],
  "IAM::ManagedPolicy": ["CreatePolicy", "", "DeletePolicy"],
  "IAM::UserToGroupAddition": ["AddUserToGroup", "", "RemoveUserFromGroup"],
  "KMS::Key": ["", "", "ScheduleKeyDeletion"],
  "Lambda::EventInvokeConfig": ["PutFunctionEventInvokeConfig", "", "DeleteFunctionEventInvokeConfig"],
  "Lambda::LayerVersion": ["PublishLayerVersion", "", ""],
  "Lambda::Permission": ["AddPermission", "", "RemovePermission"],
  "Lambda::Url": ["CreateFunctionUrlConfig", "", "DeleteFunctionUrlConfig"],
  "Lambda::Version": ["PublishVersion", "", "DeleteFunction"],
  "Route53::RecordSet": ["ChangeResourceRecordSets", "ChangeResourceRecordSets", "ChangeResourceRecordSets"],
  "Route53::RecordSetGroup": ["ChangeResourceRecordSets", "ChangeResourceRecordSets", "ChangeResourceRecordSets"],
  "SNS::Subscription": ["Subscribe", "SetSubscriptionAttributes", "Unsubscribe"],
  "SNS::Topic": ["", "SetTopicAttributes", ""],
  "SNS::TopicPolicy": ["SetTopicAttributes", "SetTopicAttributes", "SetTopicAttributes"],
  "SQS::Queue": ["", "SetQueueAttributes", ""],
  "SQS::QueuePolicy": ["SetQueueAttributes", "SetQueueAttributes", "SetQueueAttributes"],
  "SSM::Parameter": ["", "PutParameter", ""],
  "StepFunctions::StateMachineVersion": ["PublishStateMachineVersion", "", ""],
};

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
  if (service === "apigateway") return METHODS[action].map((method) => `${service}:${method}`);
  const irregular = own(IRREGULAR, type.replace(/^AWS::/, ""))?.[Object.keys(VERBS).indexOf(action)];
  const isSetApart = action === "Update" && (changedIn(change)?.every((key) => SET_APART.includes(key)) ?? true);
  if (irregular && !isSetApart) return [`${service}:${irregular}`];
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

export function permissionsFor(change: ResourceChange): Permission[] {
  const { type, properties, arn } = change;
  if (type.startsWith("Custom::") || type === "AWS::CloudFormation::CustomResource") return ofCustomResource(change);
  const service = type.startsWith("AWS::ApiGateway") ? "apigateway" : loadSchema(type)?.arnService;
  const changed = changedIn(change);
  if (service === undefined || changed?.length === 0) return [];
  const [action, ...alternatives] = actionsFor(change, service);
  const given = Object.entries(properties).filter(
    ([key]) => change.action !== "Delete" && (changed?.includes(key) ?? true),
  );
  return [
    ...(action ? [{ action, alternatives, resource: arn }] : []),
    ...passedRoles(service, Object.fromEntries(given)),
  ];
}
