// What RDS's live types share.
import { service } from "../../backend/service.js";

export const rds = service("rds", () => import("@aws-sdk/client-rds"), "RDS");

export const TAG_CALLS = ["addTagsToResource", "removeTagsFromResource"] as const;
