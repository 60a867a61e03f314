// Executes an operation, and gives its answer in AWS's form.
import { setMaxListeners } from "node:events";
import { execute, getNamedType, GraphQLError, type GraphQLFieldResolver, type GraphQLResolveInfo } from "graphql";
import { isLeafType, responsePathAsArray } from "graphql";
import { AwsError, PermissionError, toAwsError } from "../../api-gateway/errors.js";
import { authorize } from "../../api-gateway/iam/authorize.js";
import { isJsonObject, type Json, type JsonObject } from "../../common/json.js";
import { own } from "../../common/records.js";
import { mayRead } from "./authorization.js";
import { type Effects, type FieldError, noEffects, Stop } from "./evaluator/protocol.js";
import { unauthorized } from "./evaluator/util.js";
import { writeLog } from "./log.js";
import { locationsOf, type Operation } from "./operation.js";
import type { Query } from "./query.js";
import { resolve } from "./resolver.js";
import { type Fragments, fieldsIn } from "./selections.js";
import { withinTime } from "./time-limit.js";

const TIMEOUT_MS = 30_000;
const MAX_RESOLVERS = 10_000;
const MAX_VALUES = 200_000;
const MAX_ERRORS = 1000;

export interface Answer {
  data: JsonObject | null;
  errors?: object[];
}

type FieldResolver = GraphQLFieldResolver<Json, unknown, JsonObject>;
type Place = Pick<GraphQLResolveInfo, "fieldNodes" | "fragments">;

/** A field with no resolver is the member of its name, and never one of JavaScript's. */
function memberOf(source: Json, name: string): Json | undefined {
  return isJsonObject(source) ? own(source, name) : undefined;
}

/** An error's data has only what the query has selected. */
function selected(data: Json, nodes: Place["fieldNodes"], fragments: Fragments): Json {
  if (Array.isArray(data)) return data.map((item) => selected(item, nodes, fragments));
  const fields = nodes.flatMap(({ selectionSet }) => fieldsIn(selectionSet, fragments));
  if (!isJsonObject(data) || fields.length === 0) return data;
  const entries = fields.map((field): [string, Json] => [
    (field.alias ?? field.name).value,
    selected(memberOf(data, field.name.value) ?? null, [field], fragments),
  ]);
  return Object.fromEntries(entries);
}

function described({ message, errorType, data, errorInfo }: FieldError, info: GraphQLResolveInfo): object {
  const start = info.fieldNodes[0]?.loc?.startToken;
  return {
    path: responsePathAsArray(info.path),
    data: selected(data ?? null, info.fieldNodes, info.fragments),
    errorType: errorType ?? null,
    errorInfo: errorInfo ?? null,
    locations: locationsOf({ locations: start && [{ line: start.line, column: start.column }] }),
    message,
  };
}

/** Its description is in the answer already. */
const REPORTED = new GraphQLError("reported", { path: [] });

function plain(error: GraphQLError): object {
  const { path = null, message } = error;
  const [, type = "", field] = /^Cannot return null for non-nullable field (\w+)\.(\w+)/.exec(message) ?? [];
  if (!field) return { path, locations: path ? null : locationsOf(error), message };
  const where = `within parent '${type}' (/${path?.join("/") ?? ""})`;
  return { path, locations: null, message: `Cannot return null for non-nullable field '${field}' ${where}` };
}

function fieldResolverFor(query: Query, errors: object[], abort: (reason: AwsError) => void): FieldResolver {
  const { context, definition, caller, signal } = query;
  const resolvers = new Map(definition.resolvers.map((one) => [`${one.typeName ?? ""}.${one.fieldName ?? ""}`, one]));
  const limit = definition.settings.resolverCountLimit || MAX_RESOLVERS;
  let [resolved, values] = [0, 0];

  /** Lists count by their items, and long texts by their length. */
  function counted(value: Json | undefined, info: GraphQLResolveInfo): Json | undefined {
    const isLarge = typeof value === "object" && isLeafType(getNamedType(info.returnType));
    const characters = typeof value === "string" ? value.length : isLarge ? JSON.stringify(value).length : 0;
    values += 1 + characters / 100 + (Array.isArray(value) ? value.length : 0);
    if (values > MAX_VALUES) abort(new AwsError("ResponseTooLarge", "Stackyard: The answer is too large."));
    return signal.aborted ? null : value;
  }

  const resolveField: FieldResolver = (source, given, _context, info) => {
    if (signal.aborted) throw REPORTED;
    const report = (error: FieldError): void => {
      if (errors.length < MAX_ERRORS) errors.push(described(error, info));
    };
    const fail = (error: FieldError): never => {
      report(error);
      throw REPORTED;
    };
    const { parentType, fieldName } = info;
    if (!mayRead(definition.settings, caller, info)) fail(unauthorized(parentType.name, fieldName));
    const resolver = resolvers.get(`${parentType.name}.${fieldName}`);
    if (!resolver) return counted(memberOf(source, fieldName), info);
    if (++resolved > limit)
      fail({ errorType: "ResolverExecutionLimitReached", message: `Resolver count limit ${limit} exceeded.` });
    // In a turn of its own, outside the time limit on the execution's start.
    return Promise.resolve()
      .then(() => resolve(query, resolver, { source, given, info, report }))
      .then(
        (value) => counted(value, info),
        (error: unknown) => {
          if (error instanceof Stop && error.outcome.error) return fail(error.outcome.error);
          if (signal.aborted) throw REPORTED;
          const { code, message } = toAwsError(error);
          if (code === "InternalFailure") context.log.error({ err: error }, "a resolver failed");
          return fail({ errorType: code, message });
        },
      );
  };

  return (source, given, shared, info) => {
    const { parentType, fieldName, path } = info;
    if (!caller.principal || path.prev) return resolveField(source, given, shared, info);
    const resource = `${definition.settings.arn}/types/${parentType.name}/fields/${fieldName}`;
    return authorize(context, caller.principal, [{ action: "appsync:GraphQL", resource }]).then(
      () => resolveField(source, given, shared, info),
      (error: unknown) => {
        const { code: errorType, message } = toAwsError(error);
        errors.push(
          described(
            error instanceof PermissionError ? unauthorized(parentType.name, fieldName) : { errorType, message },
            info,
          ),
        );
        throw REPORTED;
      },
    );
  };
}

/** With `published`, only that is selected from, and no resolver runs. */
export async function run(
  seed: Omit<Query, "signal" | "effects">,
  { schema, document, request }: Operation,
  published?: JsonObject,
): Promise<{ answer: Answer; effects: Effects }> {
  const ending = new AbortController();
  setMaxListeners(0, ending.signal);
  const abort = (reason: AwsError): void => ending.abort(reason);
  const timer = setTimeout(() => abort(new AwsError("ExecutionTimeout", "Execution timed out.")), TIMEOUT_MS);
  const definition = published ? { ...seed.definition, resolvers: [] } : seed.definition;
  // A subscription was authorized when it began.
  const caller = published ? { ...seed.caller, principal: undefined } : seed.caller;
  const query = { ...seed, definition, caller, signal: ending.signal, effects: noEffects() };
  const errors: object[] = [];
  const aborted = new Promise<undefined>((done) => ending.signal.addEventListener("abort", () => done(undefined)));
  try {
    const fieldResolver = fieldResolverFor(query, errors, abort);
    const { operationName, variables: variableValues } = request;
    const options = { schema, document, operationName, variableValues, fieldResolver, rootValue: published ?? null };
    const result = await Promise.race([aborted, withinTime("The query", () => execute(options))]);
    if (!result || ending.signal.aborted) {
      const { code, message } = ending.signal.reason as AwsError;
      return { answer: { data: null, errors: [{ errorType: code, message }] }, effects: query.effects };
    }
    errors.push(
      ...(result.errors ?? [])
        .filter((error) => error !== REPORTED)
        .slice(0, MAX_ERRORS)
        .map(plain),
    );
    const data = (result.data ?? null) as Answer["data"];
    return { answer: { data, ...(errors.length > 0 && { errors }) }, effects: query.effects };
  } finally {
    clearTimeout(timer);
    ending.abort();
    await writeLog(query);
  }
}
