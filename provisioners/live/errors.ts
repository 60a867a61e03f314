// Sorts the errors of SDK calls. A refusal fails the resource, an outage is retried without limit, and any other error
// is retried for a while.
import { randomUUID } from "node:crypto";
import { own } from "../../common/records.js";
import { PERMISSION_HEADER, UNKNOWN_CALLER_HEADER } from "../../crds/credentials/auth.js";
import { KubeError } from "../../kube/errors.js";
import { MissingPermission, ProvisioningError } from "../provisioner.js";

/** The first pattern that matches the name of a service's error decides. */
const HANDLER_CODES = [
  [/NotFound|NoSuch|DoesNotExist|Non[Ee]xistent/, "NotFound"],
  [/AlreadyExists|AlreadyOwned/, "AlreadyExists"],
  [/LimitExceeded|QuotaExceeded/, "ServiceLimitExceeded"],
  [/AccessDenied/, "AccessDenied"],
  [/Validation|Invalid|BadRequest|Malformed/, "InvalidRequest"],
] as const;

type HandlerErrorCode =
  (typeof HANDLER_CODES)[number][1] | "NotStabilized" | "NotUpdatable" | "InternalFailure" | "GeneralServiceException";

/** The SDK's names for the services whose resource types call them something else. */
const SDK_NAMES: Record<string, string> = {
  CertificateManager: "ACM",
  Cognito: "CognitoIdentityProvider",
  Events: "EventBridge",
  KinesisFirehose: "Firehose",
  Logs: "CloudWatchLogs",
  StepFunctions: "SFN",
};

interface SdkError extends Error {
  $metadata?: { httpStatusCode?: number; requestId?: string };
  $response?: { headers?: Record<string, string> };
}

/** The gateway has another mode or another signing key than this operator, as it does while either is being changed. */
function isUnknownCaller(error: unknown): boolean {
  return (error as SdkError | undefined)?.$response?.headers?.[UNKNOWN_CALLER_HEADER] !== undefined;
}

/** A resource's failure, as AWS's handlers word it. */
export function handlerError(
  message: string,
  code: HandlerErrorCode | (string & {}),
  token: string = randomUUID(),
): ProvisioningError {
  return new ProvisioningError(
    `Resource handler returned message: "${message}" (RequestToken: ${token}, HandlerErrorCode: ${code})`,
  );
}

/** Whether the service refused the request, so that a retry would fail too. Other errors may be temporary. */
export function isRefusal(error: unknown): error is SdkError {
  const status = (error as SdkError | undefined)?.$metadata?.httpStatusCode ?? 0;
  return status >= 300 && status < 500 && status !== 429 && !isUnknownCaller(error);
}

/**
 * A service that the call needs is unavailable. The call is retried for as long as that lasts, and no resource fails.
 */
export class Outage extends Error {}

const NETWORK_FAILURES = /^(E(CONN\w+|PIPE|TIMEDOUT|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH)|TimeoutError)$/;

export function isOutage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  if (error instanceof KubeError) return error.transient;
  const { code = "", name, $metadata } = error as SdkError & NodeJS.ErrnoException;
  const isAway = [429, 502, 503, 504].includes($metadata?.httpStatusCode ?? 0) || isUnknownCaller(error);
  return error instanceof Outage || isAway || NETWORK_FAILURES.test(code) || NETWORK_FAILURES.test(name);
}

/** Builds the error that AWS would return, for a check that the backend does not make. */
export function refused(code: string, message: string): Error {
  return Object.assign(new Error(message), { name: code, $metadata: { httpStatusCode: 400, requestId: randomUUID() } });
}

/** Resolves to undefined where a call is refused with one of these error names. */
export async function ignoring<T>(names: string[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isRefusal(error) && names.includes(error.name)) return undefined;
    throw error;
  }
}

/** An SDK's errors all extend one class, such as `SQSServiceException`. Undefined for an error from `refused`. */
function sdkNameOf(error: object): string | undefined {
  const parent = Object.getPrototypeOf(error) as object | null;
  return parent ? (sdkNameOf(parent) ?? /^(\w+)ServiceException$/.exec(parent.constructor.name)?.[1]) : undefined;
}

/** AWS's handlers use the Java SDK, which writes `Sqs` and `DynamoDb`. */
function serviceNameOf(error: Error, type: string): string {
  const [, service = ""] = type.split("::");
  return (sdkNameOf(error) ?? own(SDK_NAMES, service) ?? service)
    .replace(/v(?=\d$)/, "V")
    .replace(/^IoT/, "Iot")
    .replace(/(?<=[A-Z])[A-Z]+?(?=[A-Z][a-z]|V?\d|$)/g, (letters) => letters.toLowerCase());
}

/** Turns a service's refusal into the failure of a resource of this type, and leaves other errors as they are. */
export function asFailure(error: unknown, type: string): unknown {
  // The SDK throws this itself, without sending, when a member of the URL's path is missing or empty.
  if (error instanceof Error && error.message.includes("value provided for input HTTP label"))
    return handlerError(error.message, "InvalidRequest");
  if (!isRefusal(error)) return error;
  const { httpStatusCode = 400, requestId = randomUUID() } = error.$metadata ?? {};
  const code = HANDLER_CODES.find(([pattern]) => pattern.test(error.name))?.[1] ?? "GeneralServiceException";
  // The SDK says "UnknownError" where the service's answer has no message.
  const message = ["", "UnknownError"].includes(error.message) ? error.name : error.message;
  const details = `Service: ${serviceNameOf(error, type)}, Status Code: ${httpStatusCode}, Request ID: ${requestId}`;
  const failure = handlerError(`${message} (${details}) (SDK Attempt Count: 1)`, code);
  return error.$response?.headers?.[PERMISSION_HEADER] ? new MissingPermission(failure.message) : failure;
}
