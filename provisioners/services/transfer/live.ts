import type { Transfer } from "@aws-sdk/client-transfer";
import { textsIn } from "../../../common/values.js";
import { changedExcept } from "../../backend/changes.js";
import { type ApiContext, tagsOf } from "../../backend/context.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { every, under, valuesOf } from "../../live/listing.js";
import { droppedKeys } from "../../live/ownership.js";
import { toTagList } from "../../live/tag-lists.js";
import { afterLast } from "../../registry/rules.js";
import { withSftpPorts } from "./sftp-ports.js";

const transfer = service("transfer", () => import("@aws-sdk/client-transfer").then(withSftpPorts), "Transfer");

const serverArn = ({ resource }: ApiContext<Transfer>, id = ""): string => resource.arnOf("transfer", `server/${id}`);

const Server = declare(transfer, {
  async read({ api, id }) {
    const ServerId = afterLast("/", id);
    // moto fails to describe one that is gone.
    const listed = (await every(api, "listServers", "Servers")).find((one) => one.ServerId === ServerId);
    return listed && { ...listed, ...(await api.describeServer({ ServerId })).Server };
  },
  find: async (context) =>
    (await context.api.listServers({})).Servers?.map(({ ServerId }) => serverArn(context, ServerId)) ?? [],
  allowsDuplicates: true,
  list: (api) => valuesOf(api, "listServers", "Servers", "Arn"),
  create: async (context) => serverArn(context, (await context.send("createServer")).ServerId),
  async update(change) {
    const { api, send, id: Arn, previous, tags, target } = change;
    if (changedExcept(change, "Tags")) await send("updateServer", { ServerId: afterLast("/", Arn) });
    // Not in `tags`, since the create sets them: a moto that is selected by URL has no other way.
    const TagKeys = droppedKeys(tagsOf(target.type, previous), tags);
    if (TagKeys.length > 0) await api.untagResource({ Arn, TagKeys });
    if (change.changed("Tags") && Object.keys(tags).length > 0) await api.tagResource({ Arn, Tags: toTagList(tags) });
  },
  defaults: {
    EndpointType: "PUBLIC",
    IpAddressType: "IPV4",
    LoggingRole: "",
    PostAuthenticationLoginBanner: "",
    PreAuthenticationLoginBanner: "",
    Protocols: ["SFTP"],
    SecurityPolicyName: "TransferSecurityPolicy-2018-11",
    StructuredLogDestinations: [],
    WorkflowDetails: { OnUpload: [], OnPartialUpload: [] },
  },
  keptWhenDropped: ["Certificate", "EndpointDetails", "IdentityProviderDetails", "ProtocolDetails", "S3StorageOptions"],
  applies: ["Tags"],
  acceptsIfEqual: { CreateWithHostKey: true },
  delete: ({ api, id }) => api.deleteServer({ ServerId: afterLast("/", id) }),
  attributes: ({ id }) => ({ Arn: id, ServerId: afterLast("/", id) }),
  note: () => "The backend lists this server, but it takes no connections.",
  limits: "It takes no connections.",
});

const User = declare(transfer, {
  read: async ({ send }) => (await send("describeUser")).User,
  discover: (api) =>
    under(valuesOf(api, "listServers", "Servers", "ServerId"), async (ServerId) =>
      (await every(api, "listUsers", "Users", { ServerId })).map(({ Arn = "", UserName }) => ({
        identifier: Arn,
        properties: { ServerId, UserName },
      })),
    ),
  reads: { SshPublicKeys: ({ current }) => current.SshPublicKeys?.map(({ SshPublicKeyBody }) => SshPublicKeyBody) },
  create: ({ send }) => send("createUser"),
  async configure({ send, properties, current }) {
    const stored = current.SshPublicKeys?.map(({ SshPublicKeyBody }) => SshPublicKeyBody) ?? [];
    for (const SshPublicKeyBody of textsIn(properties.SshPublicKeys).filter((key) => !stored.includes(key)))
      await send("importSshPublicKey", { SshPublicKeyBody });
  },
  recreateOn: "any change",
  delete: ({ send }) => send("deleteUser"),
  applies: ["SshPublicKeys"],
});

export const transferTypes = { Server, User };
