// Distributions are defined in the backend. The gateway serves the requests to them.
import { pageRoutes } from "../../api-gateway/hosted/pages.js";
import { sendQueryError } from "../../api-gateway/protocols/query/handler.js";
import type { Service } from "../../api-gateway/service.js";

export const cloudFront: Service = {
  // Its requests are REST, but its clients read errors in the Query protocol's XML.
  apis: { cloudfront: { sendError: sendQueryError } },
  access: { cloudfront: { restSdk: () => import("@aws-sdk/client-cloudfront") } },
  routes: (host) => pageRoutes(host, "cloudfront", async () => (await import("./serve.js")).serveDistribution),
};
