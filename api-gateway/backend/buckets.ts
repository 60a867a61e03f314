// Where a backend's service expects a bucket, and only the gateway has it.
import { randomUUID } from "node:crypto";
import type { DescribeDeliveryStreamOutput } from "@aws-sdk/client-firehose";
import type { S3 } from "@aws-sdk/client-s3";
import { backendFor } from "../../crds/backends.js";
import { DEFAULT_REGION } from "../../crds/names.js";
import { asMap } from "../../provisioners/backend/input.js";
import { s3Client } from "../../provisioners/live/clients.js";
import type { Connection } from "../../provisioners/live/connection.js";
import { isRefusal } from "../../provisioners/live/errors.js";
import { objectsIn, textAt } from "../../provisioners/registry/values.js";
import { AwsError } from "../errors.js";
import { parsedIfJson } from "../events/patterns.js";
import type { Context } from "../service.js";
import { exchange, jsonAnswer } from "./exchange.js";
import type { Intercepted, Interceptor } from "./interceptors.js";
import { callJson } from "./own-calls.js";

/** Clients are kept by connection. */
const connections = new WeakMap<object, Connection>();

function ownS3({ endpoint, auth, location, s3 }: Context): Promise<S3> {
  const connection = connections.get(s3) ?? { endpoint, auth };
  connections.set(s3, connection);
  return s3Client(connection, location);
}

function bucketIn({ action, request }: Intercepted): string | undefined {
  const text = (): string => request.body.toString();
  if (action === "CreateTrail" || action === "UpdateTrail") return textAt(asMap(parsedIfJson(text())), "S3BucketName");
  return action === "CreateFlowLogs"
    ? /^arn:[^:]+:s3:::([^/]+)/.exec(new URLSearchParams(text()).get("LogDestination") ?? "")?.[1]
    : undefined;
}

/** No client sees the stand-in, since none reaches a backend's S3. */
export const provideStandInBuckets: Interceptor = async (call, forward) => {
  const { context, request } = call;
  const Bucket = bucketIn(call);
  if (!Bucket || !/^[\w.-]+$/.test(Bucket)) return forward();
  try {
    await (await ownS3(context)).headBucket({ Bucket });
  } catch (error) {
    if (isRefusal(error)) return forward();
    throw error;
  }
  const backends = new Map([["s3", backendFor(context.backends, request.service) ?? null]]);
  const location = { ...context.location, region: DEFAULT_REGION };
  await exchange(
    { backends, location },
    { service: "s3", method: "PUT", path: `/${Bucket}`, headers: {}, body: Buffer.alloc(0) },
  );
  // moto would take a prefix for a part of the bucket's name.
  const text = request.body.toString().replace(/(?<=LogDestination=[^&]*?)%2F[^&]*/, "");
  return forward({ ...request, body: Buffer.from(text) });
};

export const writeRecordsToS3: Interceptor = async ({ action, context, request }, forward) => {
  if (action !== "PutRecord" && action !== "PutRecordBatch") return forward();
  const { DeliveryStreamName, Record = null, Records = [Record] } = asMap(parsedIfJson(request.body.toString()));
  const described = await callJson<DescribeDeliveryStreamOutput>(
    context,
    "firehose",
    "Firehose_20150804.DescribeDeliveryStream",
    { DeliveryStreamName },
  );
  const {
    Destinations: [destination] = [],
    DeliveryStreamName: name = "",
    VersionId = "1",
  } = described.DeliveryStreamDescription ?? {};
  const { BucketARN, Prefix = "" } =
    destination?.ExtendedS3DestinationDescription ?? destination?.S3DestinationDescription ?? {};
  if (!BucketARN) return forward();
  const time = new Date().toISOString().split(/\D/).slice(0, 6);
  const Key = `${Prefix}${time.slice(0, 4).join("/")}/${[name, VersionId, ...time, randomUUID()].join("-")}`;
  const chunks = objectsIn(Records).map((one) => Buffer.from(textAt(one, "Data") ?? "", "base64"));
  await (
    await ownS3(context)
  )
    .putObject({ Bucket: BucketARN.split(":").at(-1), Key, Body: Buffer.concat(chunks) })
    .catch((error: unknown) => {
      throw isRefusal(error)
        ? new AwsError("InvalidArgumentException", `Stackyard cannot write to ${BucketARN}: ${error.message}`)
        : error;
    });
  const RequestResponses = chunks.map(() => ({ RecordId: randomUUID() }));
  return jsonAnswer({
    Encrypted: false,
    ...(action === "PutRecord" ? RequestResponses[0] : { FailedPutCount: 0, RequestResponses }),
  });
};
