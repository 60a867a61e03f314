// Cognito's user pools are in the backend. The calls with which an app's users sign up and sign in are not signed and
// name only the app, so the gateway has to recognize them and find their account. It also runs the pools' triggers.
import { decodeJwt } from "jose";
import type { BackendRequest } from "../../api-gateway/backend/messages.js";
import type { OwnBackend } from "../../api-gateway/backend/own-backend.js";
import type { InstallContext } from "../../api-gateway/context.js";
import type { Service } from "../../api-gateway/service.js";
import { parsedIfJson } from "../../common/json.js";
import { locate, type Location } from "../../common/regions.js";
import { asMap, textAt } from "../../common/values.js";
import { identityPoolAccess, userPoolAccess } from "./access.js";
import { TARGET_PREFIX } from "./pool.js";
import { runTriggers } from "./triggers.js";

/** The app client's id or the sign-in session that a call names. */
function cognitoHandleIn({ body }: BackendRequest): string | undefined {
  const input = asMap(parsedIfJson(body.toString()));
  const token = textAt(input, "AccessToken");
  try {
    return textAt(input, "ClientId") ?? (token ? String(decodeJwt(token).client_id) : textAt(input, "Session"));
  } catch {
    // The backend refuses the token in Cognito's words.
    return undefined;
  }
}

async function locateUserPool(
  { directory }: InstallContext,
  request: BackendRequest,
  ownBackend: OwnBackend,
): Promise<Location | undefined> {
  const handle = cognitoHandleIn(request);
  for (const [name, region] of Object.entries(handle ? await ownBackend.cognitoOwners(handle) : {})) {
    const [accountId = ""] = name.split("-");
    const holder = await directory.holder(accountId);
    if (holder && name === (await ownBackend.nameOf({ accountId, holder }))) return locate(accountId, region);
  }
  return undefined;
}

export const cognito: Service = {
  access: { "cognito-idp": userPoolAccess, "cognito-identity": identityPoolAccess },
  apis: {
    "cognito-idp": {
      recognizesUnsigned: (request) => request.get("X-Amz-Target")?.startsWith(TARGET_PREFIX) ?? false,
      interceptors: [runTriggers],
      locateUnsigned: locateUserPool,
    },
  },
};
