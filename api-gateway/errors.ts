import { NamespaceTakenError } from "../crds/accounts.js";
import { Refusal } from "../engine/errors.js";
import {
  isConflict,
  isExpired,
  isNamespaceTerminating,
  isUnauthorized,
  KubeError,
  LimitedInstallError,
} from "../kube/errors.js";

/** An error as it goes on the wire, in any of AWS's protocols. */
export class AwsError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

/** A policy is in the way. A stack's resource that fails so may only be ahead of the policy that its stack is making. */
export class PermissionError extends AwsError {}

function fromKubernetes(error: KubeError): AwsError {
  if (error instanceof LimitedInstallError) return new AwsError("AccessDenied", error.message, 403);
  if (isNamespaceTerminating(error)) return new AwsError("AccessDenied", "This account is being deleted.", 403);
  // Clients retry a 503. An API server that has just started denies everyone until it has read the roles.
  if (error.transient || isConflict(error) || isExpired(error) || isUnauthorized(error))
    return unavailable(error.message);
  if (error.code === 403) return new AwsError("AccessDenied", `Kubernetes refused: ${error.message}`, 403);
  return new AwsError("ValidationError", `Kubernetes refused: ${error.message}`);
}

export function toAwsError(error: unknown): AwsError {
  if (error instanceof AwsError) return error;
  if (error instanceof Refusal) return new AwsError(error.code, error.message);
  if (error instanceof KubeError) return fromKubernetes(error);
  if (error instanceof NamespaceTakenError) return new AwsError("AccessDenied", error.message, 403);
  if (error instanceof URIError) return new AwsError("InvalidURI", "Couldn't parse the specified URI.");
  // Clients do not retry a 507.
  if (["ENOSPC", "EDQUOT"].includes((error as NodeJS.ErrnoException | undefined)?.code ?? ""))
    return new AwsError("InsufficientStorage", "Stackyard's disk is full. Nothing was stored.", 507);
  return new AwsError("InternalFailure", "Stackyard failed. The gateway's log has the cause.", 500);
}

export function unsupported(what: string): AwsError {
  return new AwsError("UnsupportedOperation", `Stackyard does not support ${what}.`);
}

/** A 503, which clients retry. */
export function unavailable(message: string): AwsError {
  return new AwsError("ServiceUnavailable", message, 503);
}

/** Whether the request was at fault, so that a retry would not help. */
export function isRefusal(error: unknown): error is AwsError {
  return error instanceof AwsError && error.status < 500;
}

/** Resolves to undefined where the call is refused. An outage is still thrown. */
export function unlessRefused<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
    return undefined;
  });
}

/** For `catch`: gives a denial the words of the service that has tried a permission out. */
export function rewordingDenial(code: string, reword: (message: string) => string): (error: unknown) => never {
  return (error) => {
    throw error instanceof PermissionError ? new PermissionError(code, reword(error.message)) : error;
  };
}
