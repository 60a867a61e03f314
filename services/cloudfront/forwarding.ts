// Which behaviour a request falls under, and what that passes on to its origin.
import type { IncomingHttpHeaders } from "node:http";
import type { DefaultCacheBehavior, DistributionConfig } from "@aws-sdk/client-cloudfront";
import { isLike } from "../../common/iam/patterns.js";

/** These describe one connection. */
export const HOP_BY_HOP = /^(connection|expect|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/;
/** CloudFront passes these on under any policy. */
const ALWAYS = /^(content-(length|type|encoding|md5)|if-.*|range|origin|via)$/;

/** AWS's managed cache policies that forward nothing: CachingOptimized, its uncompressed form, and CachingDisabled. */
const BARE_POLICIES = [
  "658327ea-f89d-4fab-a63d-7e88639e58f6",
  "b2884449-e4de-46a7-ac36-70bc7f1ddd6d",
  "4135ea2d-6df8-44a3-9df3-4b5a84be39ad",
];

export function behaviorFor(config: DistributionConfig, path: string): DefaultCacheBehavior | undefined {
  const fits = (pattern = ""): boolean => isLike(pattern.replace(/^\//, ""), path.slice(1));
  return config.CacheBehaviors?.Items?.find(({ PathPattern }) => fits(PathPattern)) ?? config.DefaultCacheBehavior;
}

interface Passed {
  search: string;
  headers: IncomingHttpHeaders;
}

/** A policy that we cannot read is taken to forward everything. */
export function forwarded(behavior: DefaultCacheBehavior, method: string, { search, headers }: Passed): Passed {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Templates still use it.
  const { ForwardedValues: legacy, CachePolicyId = "", OriginRequestPolicyId } = behavior;
  const isAll = Boolean(OriginRequestPolicyId) || (CachePolicyId !== "" && !BARE_POLICIES.includes(CachePolicyId));
  const listed = legacy?.Headers?.Items?.map((name) => name.toLowerCase()) ?? [];
  const passes = (name: string): boolean => {
    if (name === "cookie") return (legacy?.Cookies?.Forward ?? "none") !== "none";
    if (name === "authorization" && !["GET", "HEAD"].includes(method)) return true;
    return ALWAYS.test(name) || listed.includes(name) || listed.includes("*");
  };
  const kept = Object.entries(headers).filter(
    ([name]) => name !== "host" && !HOP_BY_HOP.test(name) && (isAll || passes(name)),
  );
  return {
    search: isAll || legacy?.QueryString ? search : "",
    headers: { "user-agent": "Amazon CloudFront", ...Object.fromEntries(kept) },
  };
}
