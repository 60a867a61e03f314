// A hook on a stack or a change set fetches the templates from a URL, which on AWS is a presigned one of S3. Here it has
// the random name of a Secret in it, and works while the hook runs.
import type { Request, Response } from "express";
import type { HookModel } from "../../crds/extension-calls.js";
import { decodeSecretData, pack, unpack } from "../../crds/stores/packing.js";
import { Refusal } from "../../engine/errors.js";
import { SECRETS } from "../../kube/objects.js";
import type { InstallContext, StoreContext } from "../context.js";

export const HOOK_PAYLOAD_PATH = "/_stackyard/hook-payloads";
/** No other Secret of ours has this key. A user's might, so the name is checked too. */
const KEY = "stackyard.hook-payload";
const NAME = /^hidden-[0-9a-f-]{36}$/;
const MAX_PACKED_LENGTH = 1_000_000;

export async function withPayloadUrl<T>(
  { client, hiddenValues, account, endpoint }: StoreContext & InstallContext,
  model: HookModel,
  use: (url: string) => Promise<T>,
): Promise<T> {
  const packed = pack(JSON.stringify(model));
  if (packed.length > MAX_PACKED_LENGTH) throw new Refusal("Stackyard: the templates are too large to show to a hook.");
  const namespace = await account.namespaceForWriting();
  const name = await hiddenValues.put(namespace, { [KEY]: packed });
  try {
    return await use(`${endpoint}${HOOK_PAYLOAD_PATH}/${namespace}/${name}`);
  } finally {
    const secret = await client.get(SECRETS, namespace, name);
    if (secret) await client.delete(SECRETS, secret);
  }
}

export async function serveHookPayload(
  { client }: Pick<StoreContext, "client">,
  { params: { namespace, name } }: Request<{ namespace: string; name: string }>,
  response: Response,
): Promise<void> {
  const isWellFormed = NAME.test(name) && /^[a-z0-9-]{1,63}$/.test(namespace);
  const secret = isWellFormed ? await client.get(SECRETS, namespace, name).catch(() => undefined) : undefined;
  const packed = decodeSecretData(secret?.data)[KEY];
  if (packed === undefined) response.status(403).type("text").send("The hook's invocation has ended.\n");
  else response.type("json").send(unpack(packed));
}
