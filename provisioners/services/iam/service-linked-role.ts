import { allPages } from "../../../common/pages.js";
import { declare } from "../../backend/provisioner.js";
import { valuesOf } from "../../live/listing.js";
import { iam, SERVICE_ROLES } from "./identity.js";

export const ServiceLinkedRole = declare(iam, {
  read: async ({ api, id }) => (await api.getRole({ RoleName: id })).Role,
  find: ({ api, text }) =>
    allPages(async (Marker) => {
      const page = await api.listRoles({ PathPrefix: `/aws-service-role/${text("AWSServiceName") ?? ""}/`, Marker });
      return [page.Roles?.map(({ RoleName }) => RoleName), page.Marker];
    }),
  // Only IAM knows the name, so it is IAM that refuses a second role with the same suffix.
  allowsDuplicates: true,
  list: (api) => valuesOf(api, "listRoles", "Roles", "RoleName", { PathPrefix: SERVICE_ROLES }),
  create: async ({ send }) => (await send("createServiceLinkedRole")).Role?.RoleName,
  update: ({ send, id }) => send("updateRoleDescription", { RoleName: id }),
  delete: ({ api, id }) => api.deleteServiceLinkedRole({ RoleName: id }),
  defaults: { Description: "" },
  limits: "It has no policy. For a less common service, its name may be spelt otherwise than on AWS.",
});
