// What the gateway and the services need of a built-in service, where AWS's API cannot say it or a call over HTTP would
// be a detour. The gateway declares a port here, one service provides it, and callers get it with `portOf`.
import type { Readable } from "node:stream";
import type { GetSecretValueResponse } from "@aws-sdk/client-secrets-manager";
import type { Organization } from "../crds/schemas/organization.js";
import type { HandlerProgram } from "../crds/schemas/registry.js";
import type { AccountContext, InstallContext, StoreContext, WorkContext } from "./context.js";
import { unsupported } from "./errors.js";
import type { QuotaContext } from "./storage/quota.js";

export interface ObjectAddress {
  bucket: string;
  key: string;
  versionId?: string;
}

/** S3. Both throw S3's errors, such as NoSuchKey. */
interface ObjectsPort {
  /** The stream must be read to its end or destroyed. */
  open(context: StoreContext, address: ObjectAddress): Promise<Readable>;
  read(context: StoreContext, address: ObjectAddress, maxBytes: number): Promise<Buffer>;
}

/** SSM. */
interface ParametersPort {
  /** `name` may end in `:version` or `:label`. A SecureString comes decrypted. */
  read(
    context: AccountContext & PortsContext,
    name: string,
  ): Promise<{ value: string; type: string; version: number } | undefined>;
}

/** Secrets Manager. */
export interface SecretsPort {
  /** `selector` is a version's id or a staging label. Undefined if there is no such secret or version. */
  read(context: AccountContext, id: string, selector: string | undefined): Promise<GetSecretValueResponse | undefined>;
}

/** Organizations. */
interface OrganizationsPort {
  /** The organization that the account is a member of. */
  find(context: AccountContext): Promise<Organization | undefined>;
  /** Throws unless the account manages one. */
  requireManaged(context: AccountContext): Promise<Organization>;
  /** Changes all these service principals in one write. */
  setTrustedAccess(context: AccountContext, principals: string[], isEnabled: boolean): Promise<void>;
}

/** A service that sends something for one of its resources, such as SNS for a topic. */
export interface Sender {
  /** Such as `sns`. */
  service: string;
  sourceArn: string;
  /** The role that it sends as. Without one, the destination's policy must admit the service. */
  roleArn?: string;
}

interface FunctionCall {
  /** The function's name or ARN, which may have a qualifier. */
  nameOrArn: string;
  /** JSON text. */
  payload: string;
  /** If there are any, one of them must be allowed to invoke it. */
  senders?: Sender[];
  /** For an asynchronous invocation. See `LogLines`. */
  viaLogs?: string[];
}

export interface FunctionLogEvent {
  /** Unique, and in the order of writing. */
  id: string;
  stream: string;
  timestamp: number;
  message: string;
}

export interface LogLines {
  group: string;
  events: FunctionLogEvent[];
  /** The ARNs of the functions that subscription filters invoked, one after another, for these lines to be written. */
  viaLogs?: string[];
}

/** CloudWatch Logs. */
interface LogFiltersPort {
  /** The group's subscription and metric filters see the lines soon. */
  add(context: AccountContext & InstallContext, lines: LogLines): void;
}

export type FunctionsContext = QuotaContext & InstallContext & WorkContext & PortsContext & Pick<LogLines, "viaLogs">;

export interface FunctionLog {
  group: string;
  /** In milliseconds. */
  createdAt: number;
  bytes: number;
  /** Its file does not name the group, so it may be left from a group of that name that was deleted. */
  mayBeLeftOver?: boolean;
}

/** Node.js code of Stackyard's own that must not run in the gateway, because it runs a user's. */
export interface InternalProgram {
  name: string;
  /** By name. `index.js` exports `handler`. */
  files: Record<string, string>;
  timeoutSeconds: number;
}

/** A user's code that is no function of theirs, such as the handlers of a private type. */
export interface KeptProgram extends HandlerProgram {
  name: string;
  timeoutSeconds: number;
  logGroup: string;
}

/** Lambda. `Whole` is the RequestContext, which holds the ports: what checks a permission needs all of it. */
export interface FunctionsPort<Whole> {
  exists(context: AccountContext, name: string): Promise<boolean>;
  /** Throws an AwsError if the handler did not run. `signal` stops the waiting, and not the function. */
  invoke(context: Whole, call: FunctionCall, signal: AbortSignal): Promise<{ payload: string; failed: boolean }>;
  /** Like `invoke`, where the account's functions run. Lambda's API does not show the program. */
  runInternal(
    context: FunctionsContext,
    program: InternalProgram,
    payload: string,
  ): Promise<{ payload: string; failed: boolean }>;
  /** Stores a zip file with the account's functions, and resolves to its `archiveId`. It stays while a TypeVersion names it. */
  keepCode(context: Whole, zip: Readable, runtime: string): Promise<string>;
  runKept(context: Whole, program: KeptProgram, payload: string): Promise<{ payload: string; failed: boolean }>;
  /** Resolves once the event is stored. */
  invokeLater(context: Whole & FunctionsContext, call: FunctionCall): Promise<void>;
  /** Oldest first. Undefined if nothing was ever logged to the group. */
  readLog(context: FunctionsContext, group: string): Promise<FunctionLogEvent[] | undefined>;
  /** Undefined if no function has logged to the group. */
  findLog(context: FunctionsContext, group: string): Promise<FunctionLog | undefined>;
  /** The groups that functions have logged to, and whose names start with `prefix`. */
  listLogs(context: FunctionsContext, prefix: string): Promise<FunctionLog[]>;
  /** By group, what a function has logged, even if it has gone. With the logs that were kept for failures. */
  logsOfFunction(context: FunctionsContext, name: string): Promise<Map<string, FunctionLogEvent[]>>;
  /** False if nothing was ever logged to the group. */
  deleteLog(context: FunctionsContext, group: string, options: { keepForFailures: boolean }): Promise<boolean>;
  /** Throws unless the function exists, and the sender may invoke it. */
  checkSender(context: Whole, nameOrArn: string, sender: Sender): Promise<void>;
  /** The `node_modules` of the whole SDK, which is installed on first use. Undefined if it cannot be had. */
  sdkModules(): Promise<string | undefined>;
}

export interface Ports<Whole = never> {
  functions?: FunctionsPort<Whole>;
  logFilters?: LogFiltersPort;
  objects?: ObjectsPort;
  organizations?: OrganizationsPort;
  parameters?: ParametersPort;
  secrets?: SecretsPort;
}

export interface PortsContext<Whole = never> {
  ports: Ports<Whole>;
}

export function portOf<Whole, Name extends keyof Ports>(
  { ports }: PortsContext<Whole>,
  name: Name,
): NonNullable<Ports<Whole>[Name]> {
  const port = ports[name];
  if (!port) throw unsupported(`this call without a service that provides ${name}`);
  return port;
}

export function logGroupOf(name: string): string {
  return `/aws/lambda/${name}`;
}
