// What the gateway and a runner say to each other. Every request but GET /healthz carries the bearer token.
//
//   POST /v1/invocations     an Invocation, answered with Frames, one JSON text a line
//   PUT  /v1/archives/<id>   a zip file that a `missing` outcome asked for

export const INVOCATIONS_PATH = "/v1/invocations";
export const ARCHIVES_PATH = "/v1/archives/";

/** AWS's limit on a request's or a response's payload. */
export const MAX_PAYLOAD_BYTES = 6_291_556;
/** A handler's module has this long to load, on top of the function's timeout. */
export const INIT_SECONDS = 10;

type Language = "node" | "python";

/** Undefined for a runtime that a runner cannot run. */
export function languageOf(runtime = ""): Language | undefined {
  if (runtime.startsWith("nodejs")) return "node";
  return runtime.startsWith("python3") ? "python" : undefined;
}

export interface FunctionSpec {
  /** Unqualified. */
  arn: string;
  version: string;
  /** Changes whenever anything else here does. */
  revision: string;
  runtime: string;
  handler: string;
  timeoutSeconds: number;
  memoryMb: number;
  /** An archive's id is its SHA-256 in hex. */
  code: string;
  layers: string[];
  environment: Record<string, string>;
}

export interface Invocation {
  function: FunctionSpec;
  reservedConcurrency?: number;
  /** Variables for a worker that this invocation starts. A warm one keeps its own. */
  credentials: Record<string, string>;
  requestId: string;
  invokedArn: string;
  clientContext?: unknown;
  /** JSON text. */
  payload: string;
}

export interface LogEvent {
  /** In milliseconds since 1970. */
  timestamp: number;
  stream: string;
  message: string;
}

export interface Answer {
  /** JSON text: what the handler returned, or the error. */
  payload: string;
  failed: boolean;
}

export type Outcome =
  | ({ kind: "answered" } & Answer)
  | { kind: "missing"; archives: string[] }
  | { kind: "throttled"; reserved: boolean }
  | { kind: "refused"; message: string };

/** The outcome comes last. */
export type Frame = { logs: LogEvent[] } | { outcome: Outcome };

/**
 * To a worker, as a line on its descriptor 3. It writes `{"ready":true}` there once, and then an Answer for each, with
 * `"fatal":true` if it cannot go on.
 */
export interface Work extends Pick<Invocation, "requestId" | "invokedArn" | "clientContext" | "payload"> {
  /** In milliseconds since 1970. */
  deadline: number;
}
