import { z } from "zod";
import { QUANTITY } from "../common/quantities.js";
import type { Namespace } from "../kube/objects.js";
import { GROUP } from "./schemas/common.js";

/** What an account can choose for itself, by annotating its namespace. */
export const accountSettingsSchema = z.object({
  unsupportedTypes: z.enum(["record", "refuse-unknown", "require-live"]).default("refuse-unknown"),
  unknownProperties: z.enum(["fail", "warn"]).default("fail"),
  creationPolicies: z.enum(["skip", "wait"]).default("skip"),
  functionCode: z.enum(["copy", "follow"]).default("copy"),
  iam: z.enum(["enforce", "audit", "off"]).default("enforce"),
  outputUrls: z.enum(["reachable", "aws"]).default("reachable"),
  maxWaitStateSeconds: z.coerce.number().min(0).default(99_999_999),
  maxOrganizationAccounts: z.coerce.number().min(1).default(100),
  settleSeconds: z.coerce.number().min(0).max(55).default(20),
  deletedStackRetentionSeconds: z.coerce.number().min(0).default(86_400),
  storageQuota: z.string().regex(QUANTITY, "It must be a quantity of bytes, such as 2Gi or 500M.").default("2Gi"),
});

export type AccountSettings = z.infer<typeof accountSettingsSchema>;

function annotationFor(setting: string): string {
  return `${GROUP}/${setting.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

export const SETTING_ANNOTATIONS = Object.keys(accountSettingsSchema.shape).map(annotationFor);

/** An annotation with a value that the setting cannot take is passed over, and named in `problems`. */
export function accountSettings(
  defaults: AccountSettings,
  namespace: Namespace | undefined,
): { settings: AccountSettings; problems: string[] } {
  const settings = { ...defaults };
  const problems: string[] = [];
  for (const [name, schema] of Object.entries(accountSettingsSchema.shape)) {
    const text = namespace?.metadata.annotations?.[annotationFor(name)];
    if (text === undefined) continue;
    const { success, data, error } = schema.safeParse(text);
    if (success) Object.assign(settings, { [name]: data });
    else problems.push(`The annotation ${annotationFor(name)} is ignored: ${error.issues[0]?.message ?? ""}`);
  }
  return { settings, problems };
}
