import type { ConfigService } from "@aws-sdk/client-config-service";
import type { ApiContext } from "../../backend/context.js";
import { unlessGone } from "../../backend/gone.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { without } from "../../backend/values.js";
import { refused } from "../../live/errors.js";
import { valuesOf } from "../../live/listing.js";
import { lambda } from "../lambda/api.js";

const config = service("config", () => import("@aws-sdk/client-config-service"), "ConfigService");

/** The backend cannot see the account's functions. */
async function checkFunction({ text, connection, target }: ApiContext<ConfigService>): Promise<void> {
  const FunctionName = text("Source.SourceIdentifier") ?? "";
  if (text("Source.Owner") !== "CUSTOM_LAMBDA" || !FunctionName.includes(`:${target.accountId}:`)) return;
  const api = await lambda.client(connection, target);
  if (await unlessGone(api.getFunctionConfiguration({ FunctionName }))) return;
  throw refused(
    "InsufficientPermissionsException",
    `The AWS Lambda function ${FunctionName} cannot be invoked. Check the specified function ARN, and check the function's permissions.`,
  );
}

async function put(context: ApiContext<ConfigService>): Promise<unknown> {
  const { send, properties, resource } = context;
  await checkFunction(context);
  const rule = without(properties, ["Compliance"]);
  const from = { ConfigRule: { ...rule, ConfigRuleName: resource.name } };
  return send("putConfigRule", {}, { from, applies: Object.keys(rule) });
}

const ConfigRule = declare(config, {
  read: async ({ api, id }) => (await api.describeConfigRules({ ConfigRuleNames: [id] })).ConfigRules?.[0],
  list: (api) => valuesOf(api, "describeConfigRules", "ConfigRules", "ConfigRuleName"),
  create: put,
  update: put,
  updateResetsOmitted: true,
  delete: ({ api, id }) => api.deleteConfigRule({ ConfigRuleName: id }),
  attributes: ({ current }) => ({ Arn: current.ConfigRuleArn, ConfigRuleId: current.ConfigRuleId }),
  // It only describes the rule.
  accepts: ["Compliance"],
  limits: "Nothing is evaluated.",
});

export const configTypes = { ConfigRule };
