// STS: says who a caller is, and issues temporary credentials.
import { onFirstUse } from "../../api-gateway/handler.js";
import { sendQueryError } from "../../api-gateway/protocols/query/handler.js";
import type { Service } from "../../api-gateway/service.js";

export const sts: Service = {
  apis: { sts: { handler: onFirstUse(() => import("./api.js"), sendQueryError) } },
  // AssumeRole is authorized together with its role's trust policy. The other calls need no permission.
  access: { sts: { needs: () => [] } },
};
