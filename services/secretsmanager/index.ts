// Secrets Manager. Each secret is a Kubernetes Secret in the account's namespace.
import { AwsError } from "../../api-gateway/errors.js";
import { onFirstUse } from "../../api-gateway/handler.js";
import type { SecretsPort } from "../../api-gateway/ports.js";
import type { Service } from "../../api-gateway/service.js";
import { secretsAccess } from "./access.js";
import { sendError } from "./errors.js";
import { rotationJob } from "./rotation/steps.js";
import { rotationTimer } from "./rotation/timer.js";
import { findSecret } from "./secrets.js";
import { describeValue } from "./shapes.js";

const readSecret: SecretsPort["read"] = async (context, id, selector) => {
  const record = (await findSecret(context, id))?.record;
  if (!record) return undefined;
  const isVersionId = record.versions.some((version) => version.id === selector);
  try {
    return describeValue(context, record, isVersionId ? { VersionId: selector } : { VersionStage: selector });
  } catch (error) {
    if (error instanceof AwsError) return undefined;
    throw error;
  }
};

export const secretsManager: Service = {
  apis: { secretsmanager: { handler: onFirstUse(() => import("./api.js"), sendError) } },
  access: { secretsmanager: secretsAccess },
  jobKinds: [rotationJob, rotationTimer],
  ports: { secrets: { read: readSecret } },
};
