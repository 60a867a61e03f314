import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { only } from "../../backend/values.js";
import { valuesOf } from "../../live/listing.js";
import { toTagList } from "../../live/tag-lists.js";

const acm = service("acm", () => import("@aws-sdk/client-acm"), "ACM");

const LOGGING = "CertificateTransparencyLoggingPreference";

const Certificate = declare(acm, {
  read: async ({ api, id }) => (await api.describeCertificate({ CertificateArn: id })).Certificate,
  find: async ({ api, text }) =>
    (await api.listCertificates({})).CertificateSummaryList?.filter(
      ({ DomainName }) => DomainName === text("DomainName"),
    ).map((one) => one.CertificateArn) ?? [],
  allowsDuplicates: true,
  list: (api) => valuesOf(api, "listCertificates", "CertificateSummaryList", "CertificateArn"),
  aliases: { [LOGGING]: [`Options.${LOGGING}`], ValidationMethod: ["DomainValidationOptions.0.ValidationMethod"] },
  create: async ({ send }) =>
    (
      await send(
        "requestCertificate",
        {},
        { only: ["DomainName", "SubjectAlternativeNames", "ValidationMethod", "KeyAlgorithm"] },
      )
    ).CertificateArn,
  async configure({ send, ifSupported, id: CertificateArn, properties, changed }) {
    if (!changed(LOGGING)) return;
    const mapping = { from: { Options: only(properties, [LOGGING]) }, applies: [LOGGING] };
    await ifSupported(LOGGING, send("updateCertificateOptions", { CertificateArn }, mapping));
  },
  defaults: { [LOGGING]: "ENABLED" },
  delete: ({ api, id }) => api.deleteCertificate({ CertificateArn: id }),
  tags: {
    add: ({ api, id }, tags) => api.addTagsToCertificate({ CertificateArn: id, Tags: toTagList(tags) }),
    remove: ({ api, id }, keys) =>
      api.removeTagsFromCertificate({ CertificateArn: id, Tags: keys.map((Key) => ({ Key })) }),
    list: async ({ api, id }) => (await api.listTagsForCertificate({ CertificateArn: id })).Tags ?? [],
  },
  accepts: ["DomainValidationOptions"],
  limits: "It is self-signed, and no domain is validated.",
});

export const certificateManagerTypes = { Certificate };
