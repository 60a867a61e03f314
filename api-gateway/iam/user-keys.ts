// The access keys of IAM's users, which the backend issues.
import { backendFor } from "../../crds/backends.js";
import type { Actor } from "../../crds/credentials/sessions.js";
import { privateCall } from "../backend/private-calls.js";
import { unlessRefused } from "../errors.js";
import type { RequestContext } from "../request-context.js";
import { iamClient } from "./backend-identities.js";

const BASE_32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

interface UserKey {
  user: NonNullable<Actor["user"]>;
  /** Only our own backend tells it. */
  secret?: string;
}

/** As AWS's keys do, moto's spell their account in base 32, after a bit that is always set. */
export function accountInUserKey(accessKey: string): string | undefined {
  if (!/^AKIA[Q-Z2-7][A-Z2-7]{15}$/.test(accessKey)) return undefined;
  const bits = Array.from(accessKey.slice(4, 13)).reduce((sum, digit) => sum * 32 + BASE_32.indexOf(digit), 0);
  const id = Math.floor(bits / 16) - 2 ** 40;
  return id < 1e12 ? String(id).padStart(12, "0") : undefined;
}

async function readUserKey(context: RequestContext, AccessKeyId: string): Promise<UserKey | undefined> {
  const iam = await iamClient(context);
  const { UserName } = (await unlessRefused(iam.getAccessKeyLastUsed({ AccessKeyId }))) ?? {};
  if (!UserName) return undefined;
  const [keys, described] = await Promise.all([
    unlessRefused(iam.listAccessKeys({ UserName })),
    unlessRefused(iam.getUser({ UserName })),
  ]);
  const isActive = keys?.AccessKeyMetadata?.some((key) => key.AccessKeyId === AccessKeyId && key.Status === "Active");
  if (!isActive || !described?.User) return undefined;
  const user = { name: UserName, arn: described.User.Arn ?? "", id: described.User.UserId ?? "" };
  if (context.auth.mode === "open" || !backendFor(context.backends, "iam")?.isOwn) return { user };
  const input = { UserName, AccessKeyId };
  return {
    user,
    secret: (await privateCall<{ Secret: string }>(context, "iam", "GetStackyardSecretKey", input)).Secret,
  };
}

/** In the context's account. Undefined unless the key is active. */
export function findUserKey(context: RequestContext, id: string): Promise<UserKey | undefined> {
  return context.iam.cache.read(context, "identities", `${context.location.partition} key ${id}`, (own) =>
    readUserKey(own, id),
  );
}
