// Tells which operation a request is, from the HTTP traits of every operation that the SDK knows.
import type { NormalizedSchema } from "@smithy/core/schema";
import { unsupported } from "../../../api-gateway/errors.js";
import { shapesOf } from "../../../api-gateway/protocols/operations.js";
import { splitOnce } from "../../../common/split-once.js";
import { methodNotAllowed } from "../errors.js";
import type { S3Request } from "./request.js";
import { membersOf, requiredMembersOf } from "./shapes.js";

/** On AWS these operations have their own host names. By method and path alone they would be mistaken for others. */
const ELSEWHERE = ["ListDirectoryBuckets", "WriteGetObjectResponse"];
/** The SDK's hint at the operation, which S3 does not read. */
const HINT = "x-id";

export interface Operation {
  name: string;
  status: number;
  input: NormalizedSchema;
  output: NormalizedSchema;
}

interface Route extends Operation {
  method: string;
  level: "service" | "bucket" | "object";
  /** The parameters in the operation's fixed URI, such as `tagging`. */
  subresources: string[];
  requiredParameters: string[];
  requiredHeaders: string[];
  parameters: string[];
}

function routeFor(sdk: object, name: string): Route | undefined {
  const shapes = shapesOf(sdk, name);
  if (!shapes || ELSEWHERE.includes(name)) return undefined;
  const schema = (sdk as Record<string, unknown[]>)[`${name}$`];
  const [method, uri, status] = (schema?.[3] as { http: [string, string, number] }).http;
  const [path, search] = splitOnce(uri, "?");
  const subresources = [...new URLSearchParams(search).keys()].filter((key) => key !== HINT);
  const members = membersOf(shapes.input);
  const required = requiredMembersOf(shapes.input).map(([, member]) => member.getMergedTraits());
  return {
    ...{ name, status, method, subresources, ...shapes },
    level: path !== "/" ? "object" : members.some(([member]) => member === "Bucket") ? "bucket" : "service",
    requiredParameters: [...subresources, ...required.flatMap(({ httpQuery }) => httpQuery ?? [])],
    requiredHeaders: required.flatMap(({ httpHeader }) => httpHeader?.toLowerCase() ?? []),
    parameters: [HINT, ...subresources, ...members.flatMap(([, member]) => member.getMergedTraits().httpQuery ?? [])],
  };
}

function specificity({ requiredParameters, requiredHeaders }: Route): number {
  return requiredParameters.length * 2 + requiredHeaders.length;
}

class Routes {
  private readonly routes: Route[];
  private readonly subresources: Set<string>;

  constructor(sdk: object) {
    this.routes = Object.keys(sdk)
      .flatMap((name) => (name.endsWith("$") ? (routeFor(sdk, name.slice(0, -1)) ?? []) : []))
      .sort((a, b) => specificity(b) - specificity(a));
    this.subresources = new Set(this.routes.flatMap((route) => route.subresources));
  }

  find({ method, bucket, key, query, headers }: S3Request): Operation {
    const level = key ? "object" : bucket ? "bucket" : "service";
    if (method === "POST" && level === "bucket" && query.size === 0) throw unsupported("the S3 operation PostObject");
    const route = this.routes.find(
      (candidate) =>
        candidate.method === method &&
        candidate.level === level &&
        candidate.requiredParameters.every((name) => query.has(name)) &&
        candidate.requiredHeaders.every((name) => headers.has(name)),
    );
    if (!route) throw methodNotAllowed();
    // `DELETE /bucket?versioning` must not delete the bucket. Only a download may carry a parameter of the user's own.
    const isDownload = route.name === "GetObject" || route.name === "HeadObject";
    const stray = [...query.keys()].find(
      (name) => !route.parameters.includes(name) && (!isDownload || this.subresources.has(name)),
    );
    if (stray !== undefined) throw unsupported(`${method} with ?${stray} on an S3 ${level}`);
    return route;
  }
}

let routes: Promise<Routes> | undefined;

export async function findOperation(request: S3Request): Promise<Operation> {
  routes ??= import("@aws-sdk/client-s3").then((sdk) => new Routes(sdk));
  return (await routes).find(request);
}
