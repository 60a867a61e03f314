// The types that AWS itself provides: its resource types, and the two hooks that an account can activate.
import { z } from "zod";
import type { JsonObject } from "../../common/json.js";
import type { Location } from "../../common/regions.js";
import { GUARD_HOOK, HOOKS_PUBLISHER, LAMBDA_HOOK } from "../../crds/hooks.js";
import { typeNames } from "../../provisioners/registry/index.js";
import type { TypeAddress } from "./catalog.js";

const s3Location = z.union([
  z.string().transform((uri) => ({ uri, versionId: undefined })),
  z.object({ uri: z.string(), versionId: z.string().optional() }),
]);
export type S3Location = z.infer<typeof s3Location>;

export const guardProperties = z.object({
  ruleLocation: s3Location,
  logBucket: z.string().optional(),
  inputParams: z.union([s3Location.transform((one) => [one]), z.array(s3Location).max(10)]).optional(),
});

export const lambdaProperties = z.object({ LambdaFunction: z.string().min(1) });

export const PUBLIC_HOOKS = new Map<string, { description: string; properties: z.ZodType }>([
  [GUARD_HOOK, { description: "Evaluates Guard rules that are kept in S3.", properties: guardProperties }],
  [LAMBDA_HOOK, { description: "Asks a Lambda function.", properties: lambdaProperties }],
]);

export function publicHookSchema(typeName: string): JsonObject {
  const { description = "", properties = z.object({}) } = PUBLIC_HOOKS.get(typeName) ?? {};
  return { typeName, description, typeConfiguration: z.toJSONSchema(properties, { io: "input" }) as JsonObject };
}

/** AWS::Serverless types belong to a transform, and are not in AWS's registry. */
export function publicTypes(): TypeAddress[] {
  const resources = typeNames().filter((name) => !name.startsWith("AWS::Serverless::"));
  return [
    ...resources.map((typeName) => ({ kind: "RESOURCE" as const, typeName })),
    ...[...PUBLIC_HOOKS.keys()].map((typeName) => ({ kind: "HOOK" as const, typeName })),
  ];
}

export function publicArnOf({ partition, region }: Location, { kind, typeName }: TypeAddress): string {
  const path = kind === "HOOK" ? `hook/${HOOKS_PUBLISHER}` : "resource";
  return `arn:${partition}:cloudformation:${region}::type/${path}/${typeName.replaceAll("::", "-")}`;
}
