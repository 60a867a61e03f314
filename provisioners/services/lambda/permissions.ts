// Each permission is one statement in a policy. For `ownerScopedClient` a policy is not found unless it has this
// target's statement, so getting the policy tells whether the permission exists.
import type { AddLayerVersionPermissionRequest, AddPermissionRequest } from "@aws-sdk/client-lambda";
import type { JsonObject } from "../../../common/json.js";
import { mapValues } from "../../../common/records.js";
import { asMap, asText, textAt, textsIn } from "../../../common/values.js";
import { builtIn } from "../../built-in/provisioner.js";
import { hasNoTemplate, isAdopted } from "../../live/ownership.js";
import { readBack } from "../../live/read-back.js";
import type { Inspected, Provisioned, Target } from "../../provisioner.js";
import { describeResource } from "../../recorded/resource.js";
import { afterLast } from "../../registry/rules.js";
import { typeModel } from "../../registry/type-model.js";
import { checkedProperties, ifExists, ifFound, ownerScopedClient } from "./client.js";
import { listLayerPermissions, listPermissions, statementsIn } from "./listings.js";

function statementIdOf(target: Target): string {
  return isAdopted(target)
    ? afterLast("#", target.physicalId ?? "")
    : describeResource(target, typeModel(target.type)).name;
}

function describe(target: Target): Provisioned {
  const id = (isAdopted(target) && target.physicalId) || describeResource(target, typeModel(target.type)).ref;
  return { physicalId: id, attributes: { Id: id } };
}

/** The keys of a statement's conditions that come from the API's members, by the property. */
const CONDITION_KEYS = {
  EventSourceToken: "lambda:EventSourceToken",
  FunctionUrlAuthType: "lambda:FunctionUrlAuthType",
  InvokedViaFunctionUrl: "lambda:InvokedViaFunctionUrl",
  OrganizationId: "aws:PrincipalOrgID",
  PrincipalOrgID: "aws:PrincipalOrgID",
  SourceAccount: "AWS:SourceAccount",
  SourceArn: "AWS:SourceArn",
};

function propertiesOf(target: Target, { Action, Principal, Condition }: JsonObject): JsonObject {
  const conditions = new Map(Object.values(asMap(Condition)).flatMap((keys) => Object.entries(asMap(keys))));
  const principal = asText(Principal) ?? textsIn(Object.values(asMap(Principal)))[0];
  return readBack(target, {
    ...mapValues(CONDITION_KEYS, (key) => conditions.get(key)),
    Action,
    Principal: principal?.replace(/^arn:[^:]+:iam::(\d{12}):root$/, "$1"),
  });
}

async function inspect(target: Target, policy: Promise<{ Policy?: string }>): Promise<Inspected | undefined> {
  const statements = (await ifExists(statementsIn(policy))) ?? [];
  const statement = statements.find(({ Sid }) => !isAdopted(target) || Sid === statementIdOf(target));
  // No property can change in place, so there is nothing to compare with a template.
  return statement && { ...describe(target), properties: hasNoTemplate(target) ? propertiesOf(target, statement) : {} };
}

function functionOf(target: Target): { FunctionName: string | undefined } {
  return { FunctionName: (checkedProperties(target) as AddPermissionRequest).FunctionName };
}

export const lambdaPermission = builtIn({
  client: ownerScopedClient,
  discover: listPermissions,
  async create(lambda, target) {
    if (!(await ifFound(lambda.getPolicy(functionOf(target)))))
      await lambda.addPermission({
        ...(checkedProperties(target) as AddPermissionRequest),
        StatementId: statementIdOf(target),
      });
    return describe(target);
  },
  inspect: (lambda, target) => inspect(target, lambda.getPolicy(functionOf(target))),
  async delete(lambda, target) {
    if (await ifExists(lambda.getPolicy(functionOf(target))))
      await ifFound(lambda.removePermission({ ...functionOf(target), StatementId: statementIdOf(target) }));
  },
});

function layerOf(target: Target): { LayerName: string; VersionNumber: number } {
  const arn = textAt(target.properties, "LayerVersionArn") ?? "";
  const [, LayerName = arn, number = "0"] = /^(.+):(\d{1,9})$/.exec(arn) ?? [];
  return { LayerName, VersionNumber: Number(number) };
}

export const layerVersionPermission = builtIn({
  client: ownerScopedClient,
  discover: listLayerPermissions,
  async create(lambda, target) {
    const request = { ...(checkedProperties(target) as AddLayerVersionPermissionRequest), ...layerOf(target) };
    if (!(await ifFound(lambda.getLayerVersionPolicy(layerOf(target)))))
      await lambda.addLayerVersionPermission({ ...request, StatementId: statementIdOf(target) });
    return describe(target);
  },
  inspect: (lambda, target) => inspect(target, lambda.getLayerVersionPolicy(layerOf(target))),
  async delete(lambda, target) {
    if (await ifExists(lambda.getLayerVersionPolicy(layerOf(target))))
      await ifFound(lambda.removeLayerVersionPermission({ ...layerOf(target), StatementId: statementIdOf(target) }));
  },
});
