import { expect, it } from "vitest";
import type { JsonObject } from "../../common/json.js";
import { typeModel } from "./type-model.js";
import { mapSecrets, withoutWriteOnly } from "./write-only.js";

const login = { Password: "hush", PasswordResetRequired: true };

it.each<[string, JsonObject, JsonObject]>([
  ["IAM::User", { LoginProfile: login }, { LoginProfile: { PasswordResetRequired: true } }],
  [
    "ElasticLoadBalancingV2::Listener",
    { DefaultActions: [{ AuthenticateOidcConfig: { ClientId: "id", ClientSecret: "hush" } }, { Type: "forward" }] },
    { DefaultActions: [{ AuthenticateOidcConfig: { ClientId: "id" } }, { Type: "forward" }] },
  ],
  ["ElastiCache::User", { UserId: "a", Passwords: ["hush"] }, { UserId: "a" }],
  ["DocDB::DBCluster", { MasterUserPassword: "hush" }, {}],
  ["Lambda::Function", { Code: { ZipFile: "" }, Timeout: 3 }, { Timeout: 3 }],
])("leaves out what %s never gives back", (type, given, readable) => {
  expect(withoutWriteOnly(typeModel(`AWS::${type}`), given)).toEqual(readable);
});

it("takes only some write-only values for secrets", () => {
  const mask = () => "****";
  expect(mapSecrets(typeModel("AWS::IAM::User"), { LoginProfile: login }, mask)).toEqual({
    LoginProfile: { ...login, Password: "****" },
  });
  expect(mapSecrets(typeModel("AWS::SNS::Subscription"), { Region: "eu-west-1" }, mask)).toEqual({
    Region: "eu-west-1",
  });
});
