import { clients } from "../../live/clients.js";

export const cloudFormationClient = clients(
  async (config) => new (await import("@aws-sdk/client-cloudformation")).CloudFormation(config),
);
