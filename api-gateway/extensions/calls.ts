// Serves the operator's requests to run an extension. See crds/extension-calls.ts.
import { parsedIfJson } from "../../common/json.js";
import { extensionCallSchema } from "../../crds/extension-calls.js";
import { actorOf } from "../auth/principal.js";
import { AwsError } from "../errors.js";
import type { Handler } from "../handler.js";
import { readBody } from "../protocols/body.js";
import { sendJsonError } from "../protocols/json/handler.js";
import { invokeHandler } from "./handlers.js";
import { invokeHook } from "./hooks.js";

/** Two templates and a change set's property values, as JSON text. */
const MAX_BYTES = 16 * 1024 * 1024;

export const extensionCalls: Handler = {
  async handle(request, response, context) {
    const { principal } = context;
    // Anyone else could act as an extension's role through this.
    if (principal.kind !== "session" || !principal.session || actorOf(principal))
      throw new AwsError("AccessDenied", "Only Stackyard's operator runs extensions.", 403);
    const { data } = extensionCallSchema.safeParse(parsedIfJson((await readBody(request, MAX_BYTES)).toString()));
    if (!data) throw new AwsError("ValidationException", "The request is not a call of an extension.");
    response.json(data.call === "InvokeHook" ? await invokeHook(context, data) : await invokeHandler(context, data));
  },
  sendError: sendJsonError,
};
