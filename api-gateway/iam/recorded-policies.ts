// A resource's policy that a stack has only recorded is not known to its service, which can then deny nothing for certain.
import { own } from "../../common/records.js";
import { CLOUD_RESOURCES } from "../../crds/kinds.js";
import type { RequestContext } from "../request-context.js";

/** One of Logs is recorded if it was made before its type was live. */
const POLICY_TYPES: Record<string, string> = {
  lambda: "AWS::Lambda::ResourcePolicy",
  logs: "AWS::Logs::ResourcePolicy",
};

export async function hasRecordedPolicy(context: RequestContext, service: string): Promise<boolean> {
  const [type, { namespace }] = [own(POLICY_TYPES, service), context.account];
  if (type === undefined || namespace === undefined) return false;
  return context.iam.cache.read(context, "resources", type, async ({ client }) => {
    const resources = await client.list(CLOUD_RESOURCES, { namespace });
    return resources.some(({ spec, status }) => spec.type === type && status?.tier === "recorded");
  });
}
