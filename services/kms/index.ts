// KMS is in the backend. The gateway only knows what its calls need, and that a key's policy has the last word.
import type { GrantListEntry, KMS } from "@aws-sdk/client-kms";
import { backendClient } from "../../api-gateway/backend/own-calls.js";
import { unlessRefused } from "../../api-gateway/errors.js";
import { type AccessRules, actionNamed } from "../../api-gateway/iam/calls.js";
import { given, type Need, tagsIn } from "../../api-gateway/iam/rules.js";
import type { RequestContext } from "../../api-gateway/request-context.js";
import type { Service } from "../../api-gateway/service.js";
import { namedPolicy, type Policy } from "../../common/iam/policy.js";
import type { Json } from "../../common/json.js";
import { asMap, asText, textAt } from "../../common/values.js";

async function clientOf(context: RequestContext): Promise<KMS> {
  return backendClient(context, "kms", (await import("@aws-sdk/client-kms")).KMS);
}

/** moto's ciphertext begins with its key's id. */
function keyIdIn(ciphertext: Json | undefined): string | undefined {
  return /^(mrk-)?[\da-f-]{32,36}/.exec(Buffer.from((asText(ciphertext) ?? "").slice(0, 48), "base64").toString())?.[0];
}

async function onKey(
  context: RequestContext,
  name: string,
  KeyId: string | undefined,
  encryptionContext?: Json,
): Promise<Need> {
  const { location, iam } = context;
  const describe = async (own: RequestContext): Promise<string | undefined> =>
    (await unlessRefused((await clientOf(own)).describeKey({ KeyId })))?.KeyMetadata?.Arn;
  const resource = KeyId && (await iam.cache.read(context, "resources", `${location.region} key ${KeyId}`, describe));
  const pairs = Object.entries(asMap(encryptionContext));
  const keys = {
    "kms:calleraccount": [location.accountId],
    "kms:viaservice": [],
    "kms:encryptioncontextkeys": pairs.map(([key]) => key),
    "kms:encryptioncontext:*": [],
    ...Object.fromEntries(pairs.map(([key, value]) => [`kms:encryptioncontext:${key.toLowerCase()}`, given(value)])),
  };
  return { action: actionNamed("kms", name), resource, keys };
}

/** A grant's constraints are not read, so it allows a little more than on AWS. */
function asPolicy({ GrantId = "", GranteePrincipal = "", Operations = [] }: GrantListEntry): Policy {
  const Action = Operations.map((operation) => `kms:${operation}`);
  const Statement = { Effect: "Allow", Principal: { AWS: GranteePrincipal }, Action, Resource: "*" };
  return namedPolicy(`the grant ${GrantId}`, { Statement });
}

const rules: AccessRules = {
  async needs({ name, input, context }) {
    // A grant itself says who may retire it.
    if (name === "RetireGrant") return [];
    if (name.includes("Alias")) return undefined;
    const keyId = textAt(input, "KeyId") ?? textAt(input, "SourceKeyId") ?? keyIdIn(input.CiphertextBlob);
    if (name !== "ReEncrypt") return [await onKey(context, name, keyId, input.EncryptionContext)];
    return [
      await onKey(context, "ReEncryptFrom", keyId, input.SourceEncryptionContext),
      await onKey(context, "ReEncryptTo", textAt(input, "DestinationKeyId"), input.DestinationEncryptionContext),
    ];
  },
  async guardOf(context, KeyId) {
    const client = await clientOf(context);
    const [{ Policy: document }, { Grants = [] }] = await Promise.all([
      client.getKeyPolicy({ KeyId, PolicyName: "default" }),
      client.listGrants({ KeyId }),
    ]);
    return { policies: [namedPolicy(KeyId, document), ...Grants.map(asPolicy)], isRequired: true };
  },
  tagsOf: async (context, KeyId) => tagsIn((await (await clientOf(context)).listResourceTags({ KeyId })).Tags),
  changesPolicies: /^(CreateKey|PutKeyPolicy|(Create|Update|Delete)Alias|(Create|Retire|Revoke)Grant)$/,
};

export const kms: Service = { access: { kms: rules } };
