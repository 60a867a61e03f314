// Finds whose an access key is: an account's own, a session's, a user's, or that of a task's role.
import { locate, type Location } from "../../common/regions.js";
import { backendFor } from "../../crds/backends.js";
import { findAccessKey, findRoleKey, isRoleKeyId, parseAccessKeyId } from "../../crds/credentials/access-keys.js";
import { isSessionOf, readSession, secretKeyOf } from "../../crds/credentials/sessions.js";
import type { KubeClient } from "../../kube/client.js";
import type { InstallContext } from "../context.js";
import { accountInUserKey, findUserKey } from "../iam/user-keys.js";
import type { RequestContext } from "../request-context.js";
import { type CredentialScope, locationOf } from "./credential-scope.js";
import { AuthFailure } from "./failures.js";
import type { Principal } from "./principal.js";

export interface Keyring extends Pick<InstallContext, "auth" | "directory" | "backends"> {
  client: KubeClient;
  /** A context in the account that a key names, in which to look for it. */
  open(location: Location): Promise<RequestContext>;
}

export interface Signatory {
  location: Location;
  principal: Principal;
}

type Found = Signatory & { secretAccessKey?: string };

/** Undefined unless the key spells the id of an account that is here. Throws if that account has no such key. */
async function userKeyOf(keyring: Keyring, scope: CredentialScope): Promise<Found | undefined> {
  const { accessKey = "" } = scope;
  const accountId = backendFor(keyring.backends, "iam") && accountInUserKey(accessKey);
  if (accountId === undefined || !(await keyring.directory.holder(accountId))) return undefined;
  const location = locate(accountId, locationOf(scope).region);
  const key = await findUserKey(await keyring.open(location), accessKey);
  if (!key) throw new AuthFailure("unknownKey");
  return { location, principal: { kind: "key", accountId, actor: { user: key.user } }, secretAccessKey: key.secret };
}

async function roleKeyOf(keyring: Keyring, scope: CredentialScope): Promise<Found | undefined> {
  const { accessKey = "" } = scope;
  const location = locationOf(scope);
  if (!isRoleKeyId(accessKey) || !(await keyring.directory.holder(location.accountId))) return undefined;
  const context = await keyring.open(location);
  const read = (): ReturnType<typeof findRoleKey> =>
    findRoleKey(keyring.client, context.account.namespace ?? "", accessKey);
  // In `sigv4` mode, deleting its Secret revokes a key at once.
  const key = await (keyring.auth.mode === "open"
    ? context.iam.cache.read(context, "identities", accessKey, read)
    : read());
  if (!key) return undefined;
  const actor = { role: { name: key.roleName, sessionName: "task" }, assumedBy: { service: "ecs-tasks" } };
  const principal: Principal = { kind: "key", accountId: location.accountId, actor };
  return { location, principal, secretAccessKey: key.secretAccessKey };
}

/** For `open` mode, which believes what a request says. */
export async function openKeyOf(keyring: Keyring, scope: CredentialScope): Promise<Signatory> {
  const { accessKey, sessionToken } = scope;
  const location = locationOf(scope);
  const { accountId } = location;
  if (accessKey === undefined) return { location, principal: { kind: "anonymous" } };
  const named = parseAccessKeyId(accessKey);
  if (named?.temporary) {
    const session = readSession(keyring.auth, accessKey, sessionToken);
    return { location, principal: { kind: "session", accountId, session } };
  }
  return (
    (await (named ? roleKeyOf : userKeyOf)(keyring, scope)) ?? { location, principal: { kind: "root", accountId } }
  );
}

async function ownKeyOf(keyring: Keyring, scope: CredentialScope, accountId: string): Promise<Found | undefined> {
  const [{ auth, client, directory }, { accessKey = "", sessionToken }] = [keyring, scope];
  const [session, location] = [readSession(auth, accessKey, sessionToken), locationOf(scope)];
  // In a switch of modes, a gateway that is still in `open` mode may have made the account since this one started.
  if (session && !directory.cachedHolder(accountId)) await directory.grantFreeIds(accountId);
  const holder = await directory.holder(accountId);
  if (!holder) return undefined;
  if (sessionToken === undefined) {
    if (parseAccessKeyId(accessKey)?.temporary) return undefined;
    const ofRole = await roleKeyOf(keyring, scope);
    const key = ofRole ? undefined : await findAccessKey(client, holder.metadata.name, accessKey);
    return key ? { location, principal: { kind: "root", accountId }, secretAccessKey: key.secretAccessKey } : ofRole;
  }
  if (!session || !isSessionOf(session, holder)) throw new AuthFailure("badToken");
  if ((session.expires ?? 0) * 1000 < Date.now()) throw new AuthFailure("expiredToken");
  const secretAccessKey = secretKeyOf(auth, sessionToken);
  return { location, principal: { kind: "session", accountId, session }, secretAccessKey };
}

/** For `sigv4` mode: with the secret that the signature must have been made with. */
export async function verifiedKeyOf(keyring: Keyring, scope: CredentialScope): Promise<Required<Found>> {
  const named = parseAccessKeyId(scope.accessKey);
  const found = await (named ? ownKeyOf(keyring, scope, named.accountId) : userKeyOf(keyring, scope));
  if (found?.secretAccessKey === undefined) throw new AuthFailure("unknownKey");
  return { ...found, secretAccessKey: found.secretAccessKey };
}
