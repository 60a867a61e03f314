import { type AccessRules, actionNamed } from "../../api-gateway/iam/calls.js";
import { regionalArn } from "../../common/arns.js";
import { textAt } from "../../common/values.js";

/** An app's users call these with a token, a password or a session, and IAM has no say. */
const OF_USERS =
  /^(AssociateSoftwareToken|ChangePassword|Confirm\w+|DeleteUser(Attributes)?|Forg[eo]t\w+|Get(Device|User(AttributeVerificationCode|AuthFactors)?|TokensFromRefreshToken)|GlobalSignOut|InitiateAuth|ListDevices|ResendConfirmationCode|RespondToAuthChallenge|RevokeToken|SetUser(MFAPreference|Settings)|SignUp|Update(AuthEventFeedback|DeviceStatus|UserAttributes)|Verify\w+|\w+WebAuthn\w+)$/;

export const userPoolAccess: AccessRules = {
  needs({ name, input, context }) {
    if (OF_USERS.test(name)) return [];
    const pool = textAt(input, "UserPoolId");
    const resource = pool && regionalArn(context.location, "cognito-idp", `userpool/${pool}`);
    return [{ action: actionNamed("cognito-idp", name), resource }];
  },
};

export const identityPoolAccess: AccessRules = {
  needs: ({ name }) =>
    /^(GetId|GetCredentialsForIdentity|GetOpenIdToken|UnlinkIdentity)$/.test(name) ? [] : undefined,
};
