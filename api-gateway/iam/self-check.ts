// Answers the operator's questions about a principal's permissions. See crds/credentials/self-check.ts.
import type { z } from "zod";
import { parsedIfJson } from "../../common/json.js";
import { type SelfCheckAnswer, selfCheckSchema } from "../../crds/credentials/self-check.js";
import { actorOf, callerIdentity } from "../auth/principal.js";
import { AwsError, PermissionError } from "../errors.js";
import type { Handler } from "../handler.js";
import { readBody } from "../protocols/body.js";
import { sendJsonError } from "../protocols/json/handler.js";
import type { RequestContext } from "../request-context.js";
import { authorize } from "./authorize.js";
import { denialError } from "./denials.js";
import { findIdentity } from "./identities.js";
import { authorizeAssumption, requireServiceTrust } from "./trust.js";

const MAX_BYTES = 256 * 1024;

async function check(context: RequestContext, asked: z.output<typeof selfCheckSchema>): Promise<void> {
  const { permissions, assumes, ownRoleArn } = asked;
  const { principal, location } = context;
  const { role } = actorOf(principal) ?? {};
  if (ownRoleArn !== undefined) await requireServiceTrust(context, ownRoleArn, "cloudformation");
  if (assumes) {
    const keys = { "sts:rolesessionname": [assumes.sessionName], "sts:externalid": [] };
    if (await authorizeAssumption(context, principal, { roleArn: assumes.roleArn, keys })) return;
    const user = callerIdentity(location, principal).arn;
    throw denialError(
      "sts",
      `User: ${user} is not authorized to perform: sts:AssumeRole on resource: ${assumes.roleArn}`,
    );
  }
  if (!role || (await findIdentity(context, "Role", role.name))) await authorize(context, principal, permissions);
}

export const selfCheck: Handler = {
  isPolled: true,
  async handle(request, response, context) {
    const { data } = selfCheckSchema.safeParse(parsedIfJson((await readBody(request, MAX_BYTES)).toString()));
    if (!data) throw new AwsError("ValidationException", "The request is not a question about permissions.");
    const answer: SelfCheckAnswer = {};
    await check(context, data).catch((error: unknown) => {
      if (!(error instanceof PermissionError)) throw error;
      answer.denial = error.message;
    });
    response.json(answer);
  },
  sendError: sendJsonError,
};
