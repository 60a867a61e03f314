// Who a request or a job acts as.
import { callerArn } from "../../common/iam/roles.js";
import type { Location } from "../../common/regions.js";
import type { Actor, Session } from "../../crds/credentials/sessions.js";
import { digest } from "../../crds/names.js";

export type Principal =
  | { kind: "anonymous" }
  /** The account's own key, which stands for its root user. */
  | { kind: "root"; accountId: string }
  /** The lasting key of a user, or of a task's role. */
  | { kind: "key"; accountId: string; actor: Actor }
  /** A temporary key. `session` is undefined if its token cannot be read, which only `open` mode lets through. */
  | { kind: "session"; accountId: string; session: Partial<Session> | undefined }
  /** The gateway itself, working for the service of this signing name, as when SNS sends to a queue. */
  | { kind: "service"; service: string; sourceArn?: string };

interface Identity {
  arn: string;
  userId: string;
}

export function roleSession(accountId: string, session: Actor): Principal {
  return { kind: "session", accountId, session };
}

/** Undefined for a principal that is no root, user or role, as Stackyard's own sessions are not. */
export function actorOf(principal: Principal): Partial<Session> | undefined {
  if (principal.kind === "root") return { isRoot: true };
  if (principal.kind === "key") return principal.actor;
  const session = principal.kind === "session" ? principal.session : undefined;
  return (session?.role ?? session?.user ?? session?.isRoot) ? session : undefined;
}

/** What STS reports for a session of the role, or without a role for the account's root user. */
export function identityOf(
  { accountId, partition }: Pick<Location, "accountId" | "partition">,
  role: Session["role"],
): Identity {
  return {
    arn: callerArn({ accountId, partition, role }),
    userId: role ? `AROA${digest([accountId, role.name], 17).toUpperCase()}:${role.sessionName}` : accountId,
  };
}

export function callerIdentity(location: Location, principal: Principal): Identity {
  const { role, user } = actorOf(principal) ?? {};
  return user ? { arn: user.arn, userId: user.id } : identityOf(location, role);
}

/** For the log: an ARN, a name such as `sns.amazonaws.com`, or `anonymous`. */
export function principalName(location: Location, principal: Principal): string {
  if (principal.kind === "anonymous") return principal.kind;
  return principal.kind === "service" ? `${principal.service}.amazonaws.com` : callerIdentity(location, principal).arn;
}
