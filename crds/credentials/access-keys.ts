// An access key id contains its account id, and the key is looked for only in that account's namespace. So a Secret
// that a tenant writes in its own namespace cannot stand in for, or hide, another account's key.
import { createHash, randomBytes } from "node:crypto";
import type { KubeClient } from "../../kube/client.js";
import { isConflict, unless } from "../../kube/errors.js";
import { type Secret, SECRETS } from "../../kube/objects.js";
import { firstMadeFirst } from "../origins.js";
import { ANNOTATIONS, LABELS } from "../schemas/common.js";
import { decodeSecretData, encodeSecretData } from "../stores/packing.js";

/**
 * The value of the access-key label. It versions the Secret's layout, whose keys are the variables that AWS clients
 * read.
 */
const FORMAT = "1";
/** The same for a key that acts as a role. An earlier release, which would take it for the root's, does not know it. */
const ROLE_FORMAT = "role-1";
const ROLE_ENTRY = "ROLE_NAME";
/** The other keys end in hexadecimal digits, so a key's id tells whether it is a role's. */
const ROLE_KEY = /^AKIA\d{12}[G-Z][0-9A-Z]{3}$/;
const LONG_LIVED = "AKIA";
const TEMPORARY = "ASIA";

/** The Secret that the operator keeps for pods. It holds a key of its own. */
export const CREDENTIALS_SECRET = "stackyard-credentials";
export const CREDENTIALS_LABELS = { [LABELS.credentials]: FORMAT };

export interface AccessKey {
  accessKeyId: string;
  secretAccessKey: string;
}

/** A task's key. It lasts, because a task cannot fetch a new session. */
export interface RoleKey extends AccessKey {
  roleName: string;
}

export function newAccessKeyId(accountId: string, { temporary = false } = {}): string {
  return `${temporary ? TEMPORARY : LONG_LIVED}${accountId}${randomBytes(2).toString("hex").toUpperCase()}`;
}

export function newAccessKey(accountId: string): AccessKey {
  return { accessKeyId: newAccessKeyId(accountId), secretAccessKey: randomBytes(30).toString("base64") };
}

export function keyEntries({ accessKeyId, secretAccessKey }: AccessKey): Record<string, string> {
  return { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey };
}

export function parseAccessKeyId(accessKeyId = ""): { accountId: string; temporary: boolean } | undefined {
  const [, prefix, accountId] = /^(AKIA|ASIA)(\d{12})[0-9A-Z]{4}$/.exec(accessKeyId) ?? [];
  return accountId === undefined ? undefined : { accountId, temporary: prefix === TEMPORARY };
}

function secretName(accessKeyId: string): string {
  return `access-key-${accessKeyId.toLowerCase()}`;
}

export function isCredentialsSecret({ metadata }: Secret): boolean {
  return metadata.name === CREDENTIALS_SECRET && metadata.labels?.[LABELS.credentials] === FORMAT;
}

export function keyIn(secret: Secret): AccessKey | undefined {
  const { metadata, data } = secret;
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = decodeSecretData(data);
  if (!accessKeyId || !secretAccessKey) return undefined;
  const isKeySecret = metadata.labels?.[LABELS.accessKey] === FORMAT && metadata.name === secretName(accessKeyId);
  return isKeySecret || isCredentialsSecret(secret) ? { accessKeyId, secretAccessKey } : undefined;
}

export async function findAccessKey(client: KubeClient, namespace: string, id: string): Promise<AccessKey | undefined> {
  for (const name of [secretName(id), CREDENTIALS_SECRET]) {
    const secret = await client.get(SECRETS, namespace, name);
    const key = secret && keyIn(secret);
    if (key?.accessKeyId === id) return key;
  }
  return undefined;
}

/** The account's oldest key, or a new one if it has none. */
export async function ensureAccessKey(client: KubeClient, namespace: string, accountId: string): Promise<AccessKey> {
  const secrets = await client.list(SECRETS, { namespace, labelSelector: LABELS.accessKey });
  const keys = secrets.sort(firstMadeFirst).map(keyIn);
  const existing = keys.find((key) => parseAccessKeyId(key?.accessKeyId)?.accountId === accountId);
  if (existing) return existing;
  const key = newAccessKey(accountId);
  const metadata = {
    namespace,
    name: secretName(key.accessKeyId),
    labels: { [LABELS.accessKey]: FORMAT },
    annotations: { [ANNOTATIONS.createdAt]: new Date().toISOString() },
  };
  const data = encodeSecretData(keyEntries(key));
  const made = await unless(isConflict, client.create(SECRETS, { metadata, data }));
  return made ? key : ensureAccessKey(client, namespace, accountId);
}

export const isRoleKey = (labels: Record<string, string> = {}): boolean => labels[LABELS.accessKey] === ROLE_FORMAT;

export const isRoleKeyId = (id: string): boolean => ROLE_KEY.test(id);

export async function findRoleKey(client: KubeClient, namespace: string, id: string): Promise<RoleKey | undefined> {
  const secret = await client.get(SECRETS, namespace, secretName(id));
  if (!secret || !isRoleKey(secret.metadata.labels)) return undefined;
  const { AWS_SECRET_ACCESS_KEY: secretAccessKey, [ROLE_ENTRY]: roleName } = decodeSecretData(secret.data);
  return secretAccessKey && roleName ? { accessKeyId: id, secretAccessKey, roleName } : undefined;
}

/** A role has one key, whose id derives from its name. If another role has that id, the next is tried. */
export async function ensureRoleKey(
  client: KubeClient,
  namespace: string,
  { accountId, roleName }: { accountId: string; roleName: string },
  attempt = 0,
): Promise<AccessKey> {
  const number = createHash("sha256").update(`${attempt} ${roleName}`).digest().readUInt32BE() % (20 * 36 ** 3);
  const accessKeyId = `${LONG_LIVED}${accountId}${(16 * 36 ** 3 + number).toString(36).toUpperCase()}`;
  const metadata = { namespace, name: secretName(accessKeyId), labels: { [LABELS.accessKey]: ROLE_FORMAT } };
  const data = encodeSecretData({ ...keyEntries({ ...newAccessKey(accountId), accessKeyId }), [ROLE_ENTRY]: roleName });
  await unless(isConflict, client.create(SECRETS, { metadata, data }));
  const key = await findRoleKey(client, namespace, accessKeyId);
  return key?.roleName === roleName ? key : ensureRoleKey(client, namespace, { accountId, roleName }, attempt + 1);
}
