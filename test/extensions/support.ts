// Packages as `cfn submit` uploads them, and hooks as a platform team installs them.
import { S3 } from "@aws-sdk/client-s3";
import { SSM } from "@aws-sdk/client-ssm";
import { zipSync } from "fflate";
import { expect } from "vitest";
import { type Account, eventually } from "../support/account.js";
import { allow, serviceRole } from "../support/policies.js";

export const BUCKET = "extensions";
export const COUNTER = "Acme::Test::Counter";

export const zip = (files: Record<string, string | object | Uint8Array>) =>
  zipSync(
    Object.fromEntries(
      Object.entries(files).map(([name, content]) => [
        name,
        content instanceof Uint8Array
          ? content
          : Buffer.from(typeof content === "string" ? content : JSON.stringify(content)),
      ]),
    ),
  );

export async function upload(account: Account, Key: string, Body: string | Uint8Array) {
  const s3 = account.client(S3);
  await s3.createBucket({ Bucket: BUCKET });
  await s3.putObject({ Bucket: BUCKET, Key, Body });
  return `s3://${BUCKET}/${Key}`;
}

/** Resolves to the registration once it has ended. */
export async function register(account: Account, TypeName: string, bytes: Uint8Array, more: object = {}) {
  const SchemaHandlerPackage = await upload(account, `${crypto.randomUUID()}.zip`, bytes);
  const { RegistrationToken } = await account.cfn.registerType({ TypeName, SchemaHandlerPackage, ...more });
  return eventually(async () => {
    const registration = await account.cfn.describeTypeRegistration({ RegistrationToken });
    expect(registration.ProgressStatus).not.toBe("IN_PROGRESS");
    return { ...registration, RegistrationToken };
  });
}

export const counterSchema = (more: object = {}) => ({
  typeName: COUNTER,
  description: "A number that is kept in an SSM parameter.",
  definitions: { Label: { type: "string", pattern: "^[a-z]+$" } },
  properties: {
    Id: { type: "string" },
    Name: { $ref: "#/definitions/Label" },
    Count: { type: "integer", minimum: 0 },
    Password: { type: "string" },
    Delay: { type: "integer" },
    Double: { type: "integer" },
    Release: { type: "string" },
  },
  additionalProperties: false,
  required: ["Name", "Count"],
  primaryIdentifier: ["/properties/Id"],
  readOnlyProperties: ["/properties/Id", "/properties/Double", "/properties/Release"],
  createOnlyProperties: ["/properties/Name"],
  writeOnlyProperties: ["/properties/Password", "/properties/Delay"],
  typeConfiguration: { properties: { Prefix: { type: "string" } }, additionalProperties: false },
  handlers: Object.fromEntries(
    ["create", "read", "update", "delete", "list"].map((name) => [name, { permissions: [] }]),
  ),
  ...more,
});

/** It keeps its state with its role's credentials, asks for one callback in a create, and refuses the count 13. */
const counterCode = (release: string) => `
import boto3

def handle(event, _context):
    data, action = event["requestData"], event["action"]
    keys, model = data["callerCredentials"], data["resourceProperties"]
    ssm = boto3.client("ssm", aws_access_key_id=keys["accessKeyId"], aws_secret_access_key=keys["secretAccessKey"],
                       aws_session_token=keys["sessionToken"])
    print("call", action, "${release}", model.get("Id"), repr(model.get("Count")))
    if action == "LIST":
        found = ssm.get_parameters_by_path(Path="/counters")["Parameters"]
        return {"status": "SUCCESS", "resourceModels": [{"Id": one["Name"]} for one in found]}
    if action in ("CREATE", "UPDATE") and int(model["Count"]) == 13:
        return {"status": "FAILED", "errorCode": "InvalidRequest", "message": f"Unlucky {model.get('Password', 13)}"}
    if action == "CREATE" and not event.get("callbackContext"):
        model["Id"] = "/counters/" + data.get("typeConfiguration", {}).get("Prefix", "") + model["Name"]
        ssm.put_parameter(Name=model["Id"], Value=str(model["Count"]), Type="String", Overwrite=True)
        return {"status": "IN_PROGRESS", "resourceModel": model, "callbackContext": {"step": 2},
                "callbackDelaySeconds": int(model.get("Delay", 0))}
    try:
        count = int(ssm.get_parameter(Name=model["Id"])["Parameter"]["Value"])
    except ssm.exceptions.ParameterNotFound:
        return {"status": "FAILED", "errorCode": "NotFound"}
    if action == "UPDATE":
        assert data["previousResourceProperties"]["Id"] == model["Id"]
        ssm.put_parameter(Name=model["Id"], Value=str(model["Count"]), Overwrite=True)
    if action == "DELETE":
        ssm.delete_parameter(Name=model["Id"])
        return {"status": "SUCCESS"}
    if action == "READ":
        model = {"Id": model["Id"], "Name": model["Id"].split("/")[-1].split("-")[-1], "Count": count,
                 "Double": 2 * count, "Release": "${release}"}
    return {"status": "SUCCESS", "resourceModel": model}
`;

export const pythonPackage = (schema: object, code: string) =>
  zip({
    "schema.json": schema,
    ".rpdk-config": { language: "python312", runtime: "python3.12", entrypoint: "acme.handlers.handle" },
    "ResourceProvider.zip": zip({ "acme/__init__.py": "", "acme/handlers.py": code }),
  });

export const counterPackage = (release = "one", more: object = {}) =>
  pythonPackage(counterSchema(more), counterCode(release));

/** Deploys a role with these actions, and resolves to its ARN. */
export async function roleFor(account: Account, service: "hooks" | "resources", ...actions: string[]) {
  const Resources = { Role: serviceRole(`${service}.cloudformation`, allow(actions)) };
  const Outputs = { Arn: { Value: { "Fn::GetAtt": "Role.Arn" } } };
  const name = `role-${crypto.randomUUID()}`;
  const stack = await account.create(name, { Resources, Outputs }, { Capabilities: ["CAPABILITY_IAM"] });
  return stack.Outputs![0]!.OutputValue!;
}

export async function registerCounter(account: Account, release = "one", more: object = {}) {
  const ExecutionRoleArn = await roleFor(account, "resources", "ssm:*");
  const registration = await register(account, COUNTER, counterPackage(release, more), { ExecutionRoleArn });
  expect(registration).toMatchObject({ ProgressStatus: "COMPLETE" });
  return registration;
}

export const counter = (Properties: object) => ({
  Type: COUNTER,
  Properties: { Name: "visits", Count: 1, ...Properties },
});

/** By name, without the path. */
export async function counters(account: Account) {
  const { Parameters } = await account.client(SSM).getParametersByPath({ Path: "/counters" });
  return Object.fromEntries(Parameters!.map(({ Name, Value }) => [Name!.split("/").at(-1), Value]));
}

export const ENCRYPTED_QUEUES = `
let queues = Resources.*[ Type == 'AWS::SQS::Queue' ]
rule queues_are_encrypted when %queues !empty {
  %queues {
    Properties.KmsMasterKeyId exists or Properties.SqsManagedSseEnabled == true <<Encrypt the queue.>>
  }
}`;

export const queue = (Properties?: object) => ({ Type: "AWS::SQS::Queue", Properties });

/** A template with a Guard hook that leaves its own stack, `hooks`, alone. */
export function guardHook(Uri: string, more: object = {}) {
  const Properties = {
    Alias: "Acme::Guard::Queues",
    RuleLocation: { Uri },
    ExecutionRole: { "Fn::GetAtt": "Role.Arn" },
    TargetOperations: ["STACK"],
    HookStatus: "ENABLED",
    FailureMode: "FAIL",
    StackFilters: { FilteringCriteria: "ALL", StackNames: { Exclude: ["hooks"] } },
    ...more,
  };
  return {
    Resources: {
      Role: serviceRole("hooks.cloudformation", allow(["s3:GetObject", "s3:PutObject"])),
      Hook: { Type: "AWS::CloudFormation::GuardHook", Properties },
    },
    Outputs: { Arn: { Value: { "Fn::GetAtt": "Hook.HookArn" } } },
  };
}

/** `code` is the body of an async function of `event`. */
export function lambdaHook(code: string, more: object = {}) {
  const { Resources, Outputs } = guardHook("");
  const Code = { ZipFile: `exports.handler = async (event) => { ${code} };` };
  const Properties = { ...Resources.Hook.Properties, Alias: "Acme::Lambda::Check", RuleLocation: undefined };
  return {
    Outputs,
    Resources: {
      Role: serviceRole("hooks.cloudformation", allow("lambda:InvokeFunction")),
      FunctionRole: serviceRole("lambda", allow("ssm:*")),
      Function: {
        Type: "AWS::Lambda::Function",
        Properties: {
          Runtime: "nodejs22.x",
          Handler: "index.handler",
          Timeout: 60,
          Role: { "Fn::GetAtt": "FunctionRole.Arn" },
          Code,
        },
      },
      Hook: {
        Type: "AWS::CloudFormation::LambdaHook",
        Properties: { ...Properties, LambdaFunction: { "Fn::GetAtt": "Function.Arn" }, ...more },
      },
    },
  };
}

export async function install(account: Account, template: object, how: "create" | "update" = "create") {
  const stack = await account[how]("hooks", template, { Capabilities: ["CAPABILITY_IAM"] });
  expect(stack.StackStatus, JSON.stringify(await failures(account, "hooks"))).toBe(`${how.toUpperCase()}_COMPLETE`);
  return stack.Outputs![0]!.OutputValue!;
}

export async function failures(account: Account, stack: string) {
  const events = await account.events(stack);
  return events
    .filter(({ ResourceStatus }) => ResourceStatus!.endsWith("FAILED"))
    .map((one) => one.ResourceStatusReason);
}

/** A line for each hook's event that has a verdict. */
export async function verdicts(account: Account, stack: string) {
  return (await account.events(stack))
    .filter(({ HookStatus }) => HookStatus && HookStatus !== "HOOK_IN_PROGRESS")
    .map((one) => `${one.LogicalResourceId} ${one.ResourceStatus} ${one.HookStatus}: ${one.HookStatusReason}`);
}
