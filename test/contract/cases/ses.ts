import { SESv2 } from "@aws-sdk/client-sesv2";
import type { Case, Scene } from "../case.js";

const observe = ({ client, id }: Scene) => client(SESv2).getEmailIdentity({ EmailIdentity: id });
const using = (ConfigurationSetName: string) => ({
  EmailIdentity: "example.com",
  ConfigurationSetAttributes: { ConfigurationSetName },
});

export default [
  {
    type: "AWS::SES::EmailIdentity",
    ref: /^example\.com$/,
    attributes: { DkimDNSTokenName1: /^\w{32}\._domainkey\.example\.com$/ },
    observe,
    states: [
      [using("one"), { IdentityType: "DOMAIN", ConfigurationSetName: "one" }],
      [using("two"), { ConfigurationSetName: "two" }],
    ],
  },
  {
    type: "AWS::SES::EmailIdentity",
    variant: "under another name",
    ref: /example\.com$/,
    replaces: true,
    observe,
    states: [
      [{ EmailIdentity: "example.com" }, { IdentityType: "DOMAIN" }],
      [{ EmailIdentity: "mail@example.com" }, { IdentityType: "EMAIL_ADDRESS" }],
    ],
  },
] satisfies Case[];
