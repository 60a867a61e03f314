// The ARNs of roles and of their sessions.
import type { Location } from "../regions.js";

export interface RoleArn {
  partition: string;
  accountId: string;
  path: string;
  name: string;
}

/** An account's root, or a session of one of its roles. */
export interface Caller extends Pick<Location, "accountId" | "partition"> {
  role?: { name: string; sessionName: string };
}

export function parseRoleArn(arn: string): RoleArn | undefined {
  const [, partition, accountId, path, name] =
    /^arn:([a-z-]+):iam::(\d{12}):role(\/(?:[!-~]*\/)?)([\w+=,.@-]{1,64})$/.exec(arn) ?? [];
  return partition && accountId && path && name ? { partition, accountId, path, name } : undefined;
}

export function roleNameOf(arn: string): string {
  return arn.slice(arn.lastIndexOf("/") + 1);
}

export function callerArn({ partition, accountId, role }: Caller): string {
  if (!role) return `arn:${partition}:iam::${accountId}:root`;
  return `arn:${partition}:sts::${accountId}:assumed-role/${role.name}/${role.sessionName}`;
}
