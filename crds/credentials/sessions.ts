// Temporary credentials need no stored state: the token describes the session, and the secret key derives from it.
import { createHmac, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import { parsedIfJson } from "../../common/json.js";
import type { Namespace } from "../../kube/objects.js";
import { dataKeyOf } from "../origins.js";
import { type AccessKey, newAccessKeyId } from "./access-keys.js";
import type { Auth } from "./auth.js";

/** Who a session acts as. With no role, user or `isRoot`, it is one of Stackyard's own, which no policy restricts. */
export const actorSchema = z.object({
  role: z.object({ name: z.string(), sessionName: z.string() }).optional(),
  /** The service that has assumed the role, such as `states`, and the resource for which it has. */
  assumedBy: z.object({ service: z.string(), sourceArn: z.string().optional() }).optional(),
  user: z.object({ name: z.string(), arn: z.string(), id: z.string() }).optional(),
  isRoot: z.boolean().optional(),
  /** The session policies: a document, and the ARNs of managed ones. */
  policy: z.string().optional(),
  policyArns: z.array(z.string()).optional(),
  tags: z.record(z.string(), z.string()).optional(),
  /** The keys of the tags that pass on to a role that the session assumes. */
  transitiveTags: z.array(z.string()).optional(),
  sourceIdentity: z.string().optional(),
});
export type Actor = z.infer<typeof actorSchema>;

/** Undefined unless the text is an actor's JSON. */
export function parseActor(text: string | undefined): Actor | undefined {
  return actorSchema.safeParse(parsedIfJson(text ?? "")).data;
}

const sessionSchema = actorSchema.extend({
  format: z.literal(1),
  /** The access key id, which contains the account id. */
  accessKey: z.string(),
  /** In seconds since the epoch. */
  issued: z.number().optional(),
  /** In seconds since the epoch. Only a token from `open` mode can lack it. */
  expires: z.number().optional(),
  /** From `namespaceUidOf`. It makes the session invalid for a later namespace with the same account id. */
  namespaceUid: z.string().optional(),
});
export type Session = z.infer<typeof sessionSchema>;

export interface Grant extends Actor, Pick<Session, "namespaceUid"> {
  accountId: string;
  seconds: number;
}

export interface SessionCredentials extends AccessKey {
  sessionToken: string;
  expiration: Date;
}

/** What ties a session to its namespace: the data key, since that is the same after a restore. */
export function namespaceUidOf(holder: Namespace | undefined): string | undefined {
  return holder && dataKeyOf(holder);
}

/** A session from before there were data keys has the uid. */
export function isSessionOf({ namespaceUid }: Session, holder: Namespace): boolean {
  return [undefined, dataKeyOf(holder), holder.metadata.uid].includes(namespaceUid);
}

function derive({ signingKey }: Auth, purpose: "seal" | "secret", claims: string): string {
  return createHmac("sha256", signingKey).update(`${purpose}\n${claims}`).digest("base64url");
}

export function secretKeyOf(auth: Auth, sessionToken: string): string {
  return derive(auth, "secret", sessionToken).slice(0, 40);
}

export function startSession(auth: Auth, { accountId, seconds, ...terms }: Grant): SessionCredentials {
  const accessKey = newAccessKeyId(accountId, { temporary: true });
  const issued = Math.floor(Date.now() / 1000);
  const expires = issued + seconds;
  const session: Session = { format: 1, accessKey, ...terms, issued, expires };
  const claims = Buffer.from(JSON.stringify(session)).toString("base64url");
  const sessionToken = `${claims}.${derive(auth, "seal", claims)}`;
  const secretAccessKey = secretKeyOf(auth, sessionToken);
  return { accessKeyId: accessKey, secretAccessKey, sessionToken, expiration: new Date(expires * 1000) };
}

/** Compares in constant time. */
export function isSameSecret(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** Undefined unless this install issued the token with the key. The session may have expired. */
export function readSession(auth: Auth, accessKey: string | undefined, token = ""): Session | undefined {
  const [claims = ""] = token.split(".");
  if (auth.mode === "sigv4" && !isSameSecret(token, `${claims}.${derive(auth, "seal", claims)}`)) return undefined;
  try {
    const session = sessionSchema.parse(JSON.parse(Buffer.from(claims, "base64url").toString()));
    return session.accessKey === accessKey ? session : undefined;
  } catch {
    return undefined;
  }
}
