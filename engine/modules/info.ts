// Which module a resource came from. As on AWS, the processed template says so in the resource's Metadata.
import type { ModuleInfo } from "@aws-sdk/client-cloudformation";
import type { Json } from "../../common/json.js";
import { asMap, textAt } from "../../common/values.js";

/** The lower-case f is AWS's. */
export const MODULE_METADATA = "AWS::Cloudformation::Module";

export function moduleInfoIn(metadata: Json | undefined): ModuleInfo | undefined {
  const info = asMap(asMap(metadata)[MODULE_METADATA]);
  const [TypeHierarchy, LogicalIdHierarchy] = [textAt(info, "TypeHierarchy"), textAt(info, "LogicalIdHierarchy")];
  return TypeHierarchy && LogicalIdHierarchy ? { TypeHierarchy, LogicalIdHierarchy } : undefined;
}
