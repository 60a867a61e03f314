import { CloudFormationClient } from "@aws-sdk/client-cloudformation";
import type { Caller } from "../console/client.js";
import { DEFAULT_ACCOUNT_ID } from "../crds/accounts.js";
import { DEFAULT_REGION } from "../crds/names.js";

/** Takes the region and credentials from where the AWS CLI would. Without credentials, uses the default account. */
export async function callerOf({ endpoint, region }: { endpoint: string; region?: string }): Promise<Caller> {
  process.env.AWS_EC2_METADATA_DISABLED = "true";
  const { config } = new CloudFormationClient({ endpoint });
  return {
    endpoint,
    region: region ?? (await config.region().catch(() => process.env.AWS_DEFAULT_REGION || DEFAULT_REGION)),
    credentials: await config.credentials().catch(() => ({ accessKeyId: DEFAULT_ACCOUNT_ID, secretAccessKey: "test" })),
  };
}
