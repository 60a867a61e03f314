// Lists the settings of secrets, which have their secret's ARN for an id.
import type { SecretListEntry, SecretsManager } from "@aws-sdk/client-secrets-manager";
import type { Location } from "../../../common/regions.js";
import { secretsManagerClient } from "../../live/clients.js";
import type { Connection } from "../../live/connection.js";
import type { Discovered } from "../../live/discovery.js";
import { every, under } from "../../live/listing.js";

export const secretsWith =
  (hasSetting: (client: SecretsManager, secret: SecretListEntry) => Promise<unknown>) =>
  async (connection: Connection, location: Location): Promise<Discovered[]> => {
    const client = await secretsManagerClient(connection, location);
    return under(every(client, "listSecrets", "SecretList"), async (secret) =>
      (await hasSetting(client, secret))
        ? [{ identifier: secret.ARN ?? "", properties: { SecretId: secret.ARN } }]
        : [],
    );
  };
