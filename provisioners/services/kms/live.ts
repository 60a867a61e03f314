import type { KMS } from "@aws-sdk/client-kms";
import { allPages } from "../../../common/pages.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { textOrJson } from "../../backend/values.js";
import { handlerError } from "../../live/errors.js";
import { valuesOf } from "../../live/listing.js";
import { readBack } from "../../live/read-back.js";

const kms = service("kms", () => import("@aws-sdk/client-kms"), "KMS");

/** What cannot be changed, with its default. */
const FIXED = { KeySpec: "SYMMETRIC_DEFAULT", KeyUsage: "ENCRYPT_DECRYPT", MultiRegion: false, Origin: "AWS_KMS" };

function keyIds(api: KMS): Promise<(string | undefined)[]> {
  return allPages(async (Marker) => {
    const page = await api.listKeys({ Marker });
    return [page.Keys?.map(({ KeyId }) => KeyId), page.NextMarker];
  });
}

const Key = declare(kms, {
  async read({ api, id }) {
    const { KeyMetadata: key } = await api.describeKey({ KeyId: id });
    return key?.KeyState === "PendingDeletion" ? undefined : key;
  },
  reads: {
    RotationPeriodInDays: async ({ api, id }) => (await api.getKeyRotationStatus({ KeyId: id })).RotationPeriodInDays,
  },
  actual: async ({ api, id: KeyId, target }) => ({
    EnableKeyRotation: (await api.getKeyRotationStatus({ KeyId })).KeyRotationEnabled ?? false,
    ...readBack(target, { KeyPolicy: (await api.getKeyPolicy({ KeyId, PolicyName: "default" })).Policy }),
  }),
  find: ({ api }) => keyIds(api),
  list: keyIds,
  allowsDuplicates: true,
  create: async ({ send }) => (await send("createKey", {}, { rename: { Policy: "KeyPolicy" } })).KeyMetadata?.KeyId,
  async update({ api, send, id: KeyId, properties, current, changed }) {
    // Compared with the key itself, so that the rollback of a refused change goes through.
    const actual: Record<string, unknown> = { ...FIXED, ...current };
    if (Object.entries(FIXED).some(([name, value]) => changed(name) && (properties[name] ?? value) !== actual[name])) {
      throw handlerError(
        "You cannot change the values of the KeySpec, KeyUsage, Origin, or MultiRegion properties of an AWS::KMS::Key resource.",
        "InvalidRequest",
      );
    }
    const Policy = textOrJson(properties.KeyPolicy);
    if (changed("Description")) await send("updateKeyDescription", { KeyId });
    // AWS keeps a policy that the template has dropped.
    if (changed("KeyPolicy") && Policy) await api.putKeyPolicy({ KeyId, PolicyName: "default", Policy });
  },
  async configure({ api, send, id: KeyId, properties, changed }) {
    if (changed("EnableKeyRotation", "RotationPeriodInDays")) {
      await (properties.EnableKeyRotation ? send("enableKeyRotation", { KeyId }) : api.disableKeyRotation({ KeyId }));
    }
    if (changed("Enabled")) await (properties.Enabled ? api.enableKey({ KeyId }) : api.disableKey({ KeyId }));
  },
  delete: ({ api, id, text }) =>
    api.scheduleKeyDeletion({ KeyId: id, PendingWindowInDays: Number(text("PendingWindowInDays") ?? 30) }),
  taggedAs: ({ id }) => ({ KeyId: id }),
  attributes: ({ current }) => ({ Arn: current.Arn }),
  defaults: { Description: "", Enabled: true, EnableKeyRotation: false },
  keptWhenDropped: ["KeyPolicy"],
  applies: ["Enabled", "EnableKeyRotation", "KeyPolicy", "RotationPeriodInDays", ...Object.keys(FIXED)],
  accepts: ["PendingWindowInDays", "BypassPolicyLockoutSafetyCheck"],
  limits: "As on AWS, a deleted key stays listed, pending deletion.",
});

const Alias = declare(kms, {
  async read({ api, id }) {
    const aliases = await allPages(async (Marker) => {
      const page = await api.listAliases({ Marker });
      return [page.Aliases, page.NextMarker];
    });
    return aliases.find(({ AliasName }) => AliasName === id);
  },
  list: async (api) =>
    (await valuesOf(api, "listAliases", "Aliases", "AliasName")).filter((name) => !name.startsWith("alias/aws/")),
  create: ({ send }) => send("createAlias"),
  // moto's UpdateAlias loses the alias.
  recreateOn: ["TargetKeyId"],
  delete: ({ api, id }) => api.deleteAlias({ AliasName: id }),
});

export const kmsTypes = { Alias, Key };
