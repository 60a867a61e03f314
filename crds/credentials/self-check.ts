// How the operator asks the gateway whether a role or a user may do something. It signs the question as that principal,
// so nobody can learn another's permissions from it.
import { z } from "zod";

export const SELF_CHECK_SERVICE = "stackyard-iam";

const permission = z.object({
  action: z.string().max(200),
  resource: z.string().max(2048).optional(),
  isPartial: z.boolean().optional(),
  alternatives: z.array(z.string()).max(1000).optional(),
  keys: z.record(z.string(), z.array(z.string())).optional(),
});

export const selfCheckSchema = z.object({
  permissions: z.array(permission).max(100).default([]),
  /** A role that must exist, and that the principal must be allowed to assume. */
  assumes: z.object({ roleArn: z.string(), sessionName: z.string() }).optional(),
  /** The principal's own role, which in `sigv4` mode must exist. Without this, one that does not is not restricted. */
  ownRoleArn: z.string().optional(),
});
export type SelfCheck = z.input<typeof selfCheckSchema>;

export interface SelfCheckAnswer {
  /** In AWS's words. Absent if all is allowed. */
  denial?: string;
}
