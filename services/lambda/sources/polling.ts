// Each event source mapping has a job that polls for it, on one replica at a time.
import type { AccountContext } from "../../../api-gateway/context.js";
import { awaitsRestore, enqueue, type JobKind } from "../../../api-gateway/jobs/job.js";
import { type Owner, poll, type Poller } from "../../../api-gateway/sources/polling.js";
import type { Positions } from "../../../api-gateway/sources/stream.js";
import { readerFor } from "../access.js";
import type { LambdaContext } from "../context.js";
import { findFunction } from "../functions.js";
import { functionConsumer } from "./function-consumer.js";
import { mappings } from "./mapping.js";

async function findOwner(context: LambdaContext, uuid: string): Promise<Owner | undefined> {
  const mapping = (await mappings(context).find(uuid))?.record;
  if (!mapping) return undefined;
  return {
    sourceArn: mapping.sourceArn,
    consumer: mapping.settings.Enabled === false ? undefined : functionConsumer(context, mapping),
    reader: await readerFor(context, mapping.functionArn),
    async prepare() {
      // A batch that is read before its function has been restored would count as failed.
      if (awaitsRestore(context)) await findFunction(context, { FunctionName: mapping.functionArn });
    },
  };
}

export const polling: JobKind<Poller, LambdaContext> = {
  name: "event-source",
  service: "lambda",
  isEndless: true,
  run: (poller, context, checkpoint) => poll(context, poller, checkpoint, () => findOwner(context, poller.uuid)),
};

export function startPolling(context: AccountContext, uuid: string, positions: Positions): Promise<void> {
  return enqueue(context, polling, { uuid, createdAt: Date.now(), positions }, { id: uuid });
}
