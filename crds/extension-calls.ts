// How the operator has the gateway run an extension's code. Only the gateway has the runners and the code, and only it
// gives an extension the credentials of its role.
import { z } from "zod";
import { annotationSchema, hookTargetSchema } from "./schemas/hook-result.js";

export const EXTENSIONS_SERVICE = "stackyard-extensions";

const object = z.record(z.string(), z.json());

const resourceModel = z.object({ properties: object, previous: object.optional() });
const templateModel = z.object({
  template: z.string(),
  previousTemplate: z.string().optional(),
  changedResources: z.array(object).optional(),
});
/** What a hook is shown: a resource's properties, or a stack's template. */
export type HookModel = z.infer<typeof resourceModel> | z.infer<typeof templateModel>;

const hookCall = z.object({
  call: z.literal("InvokeHook"),
  /** The name of its RegistryType. */
  hook: z.string(),
  token: z.string(),
  target: hookTargetSchema,
  model: z.union([resourceModel, templateModel]),
  /** The NoEcho values in the model. They are masked in a report that is written to S3. */
  hidden: z.array(z.string()),
  invocation: z.int(),
  callbackContext: z.json().optional(),
});
export type HookCall = z.infer<typeof hookCall>;

const handlerCall = z.object({
  call: z.literal("InvokeHandler"),
  /** The name of its TypeVersion. */
  version: z.string(),
  /** The handler's event, but for the credentials. */
  event: object,
});
export type HandlerCall = z.infer<typeof handlerCall>;

export const extensionCallSchema = z.discriminatedUnion("call", [hookCall, handlerCall]);

export interface HandlerAnswer {
  /** What the code returned. */
  payload?: string;
  /** Why it returned nothing. */
  error?: string;
}

/** What a Lambda hook or a registered one answers. A Guard hook's verdict is given the same form. */
export const hookResponseSchema = z.object({
  hookStatus: z.enum(["SUCCESS", "FAILED", "IN_PROGRESS"]),
  message: z.string().nullish(),
  callbackContext: z.json().optional(),
  callbackDelaySeconds: z.number().nullish(),
  annotations: z.array(annotationSchema).nullish(),
});
export type HookResponse = z.infer<typeof hookResponseSchema>;

export interface HookAnswer {
  response?: HookResponse;
  /** Why there is no response. */
  error?: string;
  /** Its code ran and failed, which another try may not. */
  mayRetry?: boolean;
}
