import { unsupported } from "../../api-gateway/errors.js";
import { authorize } from "../../api-gateway/iam/authorize.js";
import { beginAction } from "../../api-gateway/request-context.js";
import type { AccountFolder, ServiceOptions } from "../../api-gateway/service.js";
import { hasCode } from "../../common/error-codes.js";
import { own } from "../../common/records.js";
import { BUCKETS } from "../../crds/kinds.js";
import { onBucket, serveIfAllowed } from "./access.js";
import { ACTIONS } from "./actions/index.js";
import { BucketFolders } from "./bucket-folders.js";
import { openBucket } from "./buckets.js";
import { addCorsHeaders, answerPreflight, findCorsRule } from "./cors.js";
import { accessDenied, noSuchBucket } from "./errors.js";
import { replicationJob } from "./replication/job.js";
import type { S3Store } from "./store.js";
import { openVersion } from "./versions.js";
import { readInput } from "./wire/input.js";
import { type Output, writeOutput } from "./wire/output.js";
import { Payload } from "./wire/payload.js";
import type { S3Request } from "./wire/request.js";
import { findOperation } from "./wire/routes.js";

/** Headers of features that we refuse, because ignoring them would mislead the client. */
const UNSUPPORTED_HEADERS: [RegExp, string][] = [
  [/^x-amz-(copy-source-)?server-side-encryption-customer-/, "encryption with customer-provided keys (SSE-C)"],
  [/^x-amz-object-lock-/, "retention and legal holds on S3 objects"],
  [/^x-amz-write-offset-bytes$/, "appending to an S3 object"],
];

const DOWNLOADS = ["GetObject", "HeadObject"];

function checkHeaders({ headers }: S3Request, accountId: string): void {
  for (const [name, value] of headers) {
    const feature = UNSUPPORTED_HEADERS.find(([pattern]) => pattern.test(name))?.[1];
    if (feature) throw unsupported(feature);
    if (/^x-amz-(source-)?expected-bucket-owner$/.test(name) && value !== accountId) throw accessDenied();
  }
}

export function openBuiltInStore(options: ServiceOptions, clusterUid: string): S3Store {
  const folders = new BucketFolders(options, clusterUid);
  return {
    async serve(request, response, incoming) {
      if (request.method === "OPTIONS") return answerPreflight(request, response, incoming);
      await addCorsHeaders(request, response, incoming);
      const operation = await findOperation(request);
      const context = beginAction(incoming, operation.name);
      const action = own(ACTIONS, operation.name);
      if (!action) throw unsupported(`the S3 operation ${operation.name}`);
      checkHeaders(request, context.location.accountId);
      const output = await serveIfAllowed(context, request, async () => {
        const payload = new Payload(request, response, context.chunkSignatures);
        const input = await readInput(operation.input, request, payload);
        return action(input as never, { ...context, folders, request, payload }).catch(async (error: unknown) => {
          // As on AWS, only a caller that may list the bucket learns that a key is not in it.
          if (hasCode(error, "NoSuchKey") && DOWNLOADS.includes(operation.name) && context.principal.kind !== "root")
            await authorize(context, context.principal, [onBucket(context, "ListBucket", request.bucket)]);
          // Reads that expect a missing file handle it themselves. Any other ENOENT means that the bucket was deleted
          // meanwhile.
          throw hasCode(error, "ENOENT") ? noSuchBucket(request.bucket) : error;
        });
      });
      await writeOutput(response, operation, (output ?? {}) as Output);
    },
    allowsOrigin: async (context, question) => (await findCorsRule(context, question)) !== undefined,
    async openObject(context, address) {
      const bucket = await openBucket({ ...context, folders }, address.bucket);
      return (await openVersion(bucket, address)).file.createReadStream();
    },
    files: {
      async foldersOf(account) {
        const buckets = await options.client.list(BUCKETS, { namespace: account.holder.metadata.name });
        return Promise.all(
          buckets.map(async (object): Promise<AccountFolder> => {
            const folder = await folders.of({ ...account, object });
            return {
              name: `s3/${object.metadata.name}`,
              path: folder.path,
              immutable: "bodies",
              lock: (work) => folder.locked(work),
            };
          }),
        );
      },
      count: (counting) => folders.count(counting),
      sweep: (directory) => folders.removeOrphans(directory),
    },
    jobKinds: [replicationJob(folders)],
    maintain: (signal, directory) => folders.maintain(directory, signal),
  };
}
