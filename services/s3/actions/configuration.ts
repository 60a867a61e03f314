// Generates the Get, Put and Delete actions for each kind of bucket configuration. Some that S3 lacks are generated
// too, such as DeleteBucketVersioning, but no request is routed to them.
import type { StoreContext } from "../../../api-gateway/context.js";
import { page } from "../../../api-gateway/protocols/paging.js";
import type { RequestContext } from "../../../api-gateway/request-context.js";
import { changeBucket, documentOf, getBucket, withDocument } from "../buckets.js";
import { type Configuration, CONFIGURATION_LISTS, CONFIGURATIONS } from "../configurations.js";
import type { Action } from "../context.js";
import { invalidArgument, missingBody, S3Error } from "../errors.js";
import { checkDestinations, sendTestEvents } from "../notifications.js";

type Request = Record<string, unknown> & { Bucket: string };
type ListRequest = Request & { Id: string; ContinuationToken?: string };

function actionsFor(subresource: string, configuration: Configuration): Record<string, Action> {
  const { operations, deleteOperation = `Delete${operations}`, member, absent, rule } = configuration;
  return {
    async [`Get${operations}`]({ Bucket }: Request, context: StoreContext) {
      const stored = documentOf(await getBucket(context, Bucket), subresource) as object | undefined;
      if (!stored && "code" in absent) {
        throw new S3Error(absent.code, absent.message, 404, { fields: { BucketName: Bucket } });
      }
      const document = stored ?? ("default" in absent ? absent.default : {});
      // Some outputs have the document's members at the top and others under `member`. Return both: the output's schema
      // selects.
      return { ...document, [member]: document };
    },
    async [`Put${operations}`](input: Request, context: RequestContext) {
      const document = input[member];
      if (!document) throw missingBody();
      await configuration.checkOthers?.(document as never, input.Bucket, context);
      const before =
        subresource === "notification" && !input.SkipDestinationValidation && (await getBucket(context, input.Bucket));
      if (before) await checkDestinations(context, before, document);
      const changed = await changeBucket(context, input.Bucket, (bucket) =>
        withDocument(bucket.spec, subresource, rule?.(document as never, bucket, input as never) ?? document),
      );
      if (before) await sendTestEvents(context, before, changed);
      return documentOf(changed, subresource);
    },
    [deleteOperation]: ({ Bucket }: Request, context: StoreContext) =>
      changeBucket(context, Bucket, ({ spec }) => withDocument(spec, subresource, undefined)),
  };
}

function noSuchConfiguration(): S3Error {
  return new S3Error("NoSuchConfiguration", "The specified configuration does not exist.", 404);
}

function listActionsFor(subresource: string, member: string): Record<string, Action> {
  const prefix = `${subresource}/`;
  return {
    async [`GetBucket${member}`]({ Bucket, Id }: ListRequest, context: StoreContext) {
      const document = documentOf(await getBucket(context, Bucket), prefix + Id);
      if (!document) throw noSuchConfiguration();
      return { [member]: document };
    },
    async [`PutBucket${member}`](input: ListRequest, context: StoreContext) {
      const document = input[member] as { Id: string };
      if (!input.Id || document.Id !== input.Id) throw invalidArgument("The id in the URL must be the document's Id.");
      await changeBucket(context, input.Bucket, ({ spec }) => withDocument(spec, prefix + input.Id, document));
    },
    [`DeleteBucket${member}`]: ({ Bucket, Id }: ListRequest, context: StoreContext) =>
      changeBucket(context, Bucket, (bucket) => {
        if (!documentOf(bucket, prefix + Id)) throw noSuchConfiguration();
        return withDocument(bucket.spec, prefix + Id, undefined);
      }),
    async [`ListBucket${member}s`]({ Bucket, ContinuationToken }: ListRequest, context: StoreContext) {
      const bucket = await getBucket(context, Bucket);
      const names = Object.keys(bucket.spec.configuration ?? {}).filter((name) => name.startsWith(prefix));
      const { items, NextToken } = page(names, ContinuationToken, { keyOf: String, errorCode: "InvalidArgument" });
      return {
        [`${member}List`]: items.map((name) => documentOf(bucket, name)),
        ...{ IsTruncated: NextToken !== undefined, ContinuationToken, NextContinuationToken: NextToken },
      };
    },
  };
}

export const CONFIGURATION_ACTIONS: Record<string, Action> = Object.fromEntries(
  [
    ...Object.entries(CONFIGURATIONS).map(([subresource, configuration]) => actionsFor(subresource, configuration)),
    ...Object.entries(CONFIGURATION_LISTS).map(([subresource, member]) => listActionsFor(subresource, member)),
  ].flatMap((actions) => Object.entries(actions)),
);
