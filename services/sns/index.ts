// SNS is in the backend. The gateway delivers to functions, which a backend cannot reach, and to HTTP endpoints.
import type { Service } from "../../api-gateway/service.js";
import { snsAccess } from "./access.js";
import { confirmSubscriptions } from "./confirmations.js";
import { httpDeliveryJob } from "./http-deliveries.js";
import { notifySubscribers } from "./publishing.js";
import { linkRoutes } from "./routes.js";
import { disguiseSubscriptions } from "./subscriptions.js";

export const sns: Service = {
  apis: {
    sns: { interceptors: [disguiseSubscriptions, confirmSubscriptions, notifySubscribers], servesOtherAccounts: true },
  },
  access: { sns: snsAccess },
  routes: linkRoutes,
  jobKinds: [httpDeliveryJob],
};
