import { KMS } from "@aws-sdk/client-kms";
import type { Case } from "../case.js";
import { arnLike, FIRST_TAGS, getAtt, keysOf, needed, ref, SECOND_TAGS, UUID } from "../shared.js";

export default [
  {
    type: "AWS::KMS::Key",
    ref: new RegExp(`^${UUID}$`),
    attributes: { Arn: arnLike("kms", `key/${UUID}`) },
    async observe({ client, id: KeyId }) {
      const { KeyMetadata } = await client(KMS).describeKey({ KeyId });
      if (KeyMetadata!.KeyState === "PendingDeletion") return undefined;
      const { KeyRotationEnabled } = await client(KMS).getKeyRotationStatus({ KeyId });
      return { ...KeyMetadata, KeyRotationEnabled, tags: keysOf((await client(KMS).listResourceTags({ KeyId })).Tags) };
    },
    states: [
      [
        { Description: "one", EnableKeyRotation: true, Tags: FIRST_TAGS },
        { Description: "one", Enabled: true, KeyRotationEnabled: true, tags: ["a"] },
      ],
      [
        { Enabled: false, PendingWindowInDays: 7, Tags: SECOND_TAGS },
        { Description: "", Enabled: false, KeyRotationEnabled: false, tags: ["b"] },
      ],
    ],
  },
  {
    type: "AWS::KMS::Alias",
    needs: { One: needed("KMS::Key", { Description: "one" }), Two: needed("KMS::Key", { Description: "two" }) },
    ref: /^alias\/app$/,
    observe: async ({ client, id }) => (await client(KMS).describeKey({ KeyId: id })).KeyMetadata,
    states: [
      [{ AliasName: "alias/app", TargetKeyId: ref("One") }, { Description: "one" }],
      [{ AliasName: "alias/app", TargetKeyId: getAtt("Two") }, { Description: "two" }],
    ],
  },
] satisfies Case[];
