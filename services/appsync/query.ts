// The state of one query, mutation or start of a subscription.
import type { Principal } from "../../api-gateway/auth/principal.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import type { Json, JsonObject } from "../../common/json.js";
import type { Definition } from "./definition.js";
import type { Effects } from "./evaluator/protocol.js";

export interface GraphqlRequest {
  query: string;
  operationName?: string;
  variables: JsonObject;
}

export interface Caller {
  mode: string;
  /** It came by the API's default mode, and not by an additional one. */
  isDefault: boolean;
  identity: Json;
  groups?: string[];
  deniedFields?: string[];
  /** Of a signed request. */
  principal?: Principal;
}

export interface Query {
  context: RequestContext;
  definition: Definition;
  caller: Caller;
  headers: Record<string, string>;
  /** Aborted when the query has ended, has taken too long, or has passed a limit. */
  signal: AbortSignal;
  /** Of all its resolvers. Their errors are in the answer already. */
  effects: Effects;
}
