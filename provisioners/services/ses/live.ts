import { asMap } from "../../../common/values.js";
import { declare } from "../../backend/provisioner.js";
import { service } from "../../backend/service.js";
import { valuesOf } from "../../live/listing.js";
import { dkimRecords } from "./types.js";

const ses = service("ses", () => import("@aws-sdk/client-sesv2"), "SESv2");

/** Each property, the call that sets it, and its defaults. */
const SWITCHES = [
  ["DkimAttributes", "putEmailIdentityDkimAttributes", { SigningEnabled: true }],
  ["FeedbackAttributes", "putEmailIdentityFeedbackAttributes", { EmailForwardingEnabled: true }],
  ["MailFromAttributes", "putEmailIdentityMailFromAttributes", {}],
] as const;

const EmailIdentity = declare(ses, {
  read: ({ api, id }) => api.getEmailIdentity({ EmailIdentity: id }),
  reads: {
    ConfigurationSetAttributes: ({ current }) => current,
    FeedbackAttributes: ({ current }) => ({ EmailForwardingEnabled: current.FeedbackForwardingStatus }),
  },
  list: (api) => valuesOf(api, "listEmailIdentities", "EmailIdentities", "IdentityName"),
  create: ({ send, text }) =>
    send("createEmailIdentity", { ConfigurationSetName: text("ConfigurationSetAttributes.ConfigurationSetName") }),
  async configure({ send, ifSupported, id: EmailIdentity, properties, changed }) {
    for (const [name, operation, defaults] of SWITCHES.filter(([one]) => changed(one))) {
      const from = { ...defaults, ...asMap(properties[name]) };
      await ifSupported(name, send(operation, { EmailIdentity }, { from }));
    }
  },
  recreateOn: ["ConfigurationSetAttributes", "DkimSigningAttributes"],
  delete: ({ api, id }) => api.deleteEmailIdentity({ EmailIdentity: id }),
  taggedAs: ({ resource, id }) => resource.arnOf("ses", `identity/${id}`),
  attributes: ({ id, current }) => dkimRecords(id, current.DkimAttributes?.Tokens ?? []),
  applies: ["ConfigurationSetAttributes", ...SWITCHES.map(([name]) => name)],
  limits: "No mail is sent.",
});

export const sesTypes = { EmailIdentity };
