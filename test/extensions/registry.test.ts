import { expect, test } from "vitest";
import { parameter } from "../adoption/support.js";
import { Account, bodyOf, outputsOf, parameters, refusal } from "../support/account.js";
import { driftOf } from "../support/drift.js";
import {
  COUNTER,
  counterPackage,
  counterSchema,
  failures,
  pythonPackage,
  queue,
  register,
  upload,
  zip,
} from "./support.js";

const BY_NAME = { Type: "RESOURCE" as const, TypeName: COUNTER };
const registryError = (message: string) => ({ code: "CFNRegistryException", message });

test("versions are numbered, also when registrations race, and are deregistered by AWS's rules", async () => {
  const account = new Account();
  const { cfn } = account;
  const first = await register(account, COUNTER, counterPackage());
  const TypeArn = `arn:aws:cloudformation:us-east-1:${account.id}:type/resource/Acme-Test-Counter`;
  expect(first).toMatchObject({ TypeArn, TypeVersionArn: `${TypeArn}/00000001` });
  const racing = await Promise.all([2, 3, 4].map(() => register(account, COUNTER, counterPackage())));
  expect(racing.map(({ TypeVersionArn }) => TypeVersionArn!.at(-1)).sort()).toEqual(["2", "3", "4"]);
  expect(await cfn.describeType(BY_NAME)).toMatchObject({
    ...{
      ProvisioningType: "FULLY_MUTABLE",
      DeprecatedStatus: "LIVE",
      Visibility: "PRIVATE",
      DefaultVersionId: "00000001",
    },
    Schema: JSON.stringify(counterSchema()),
  });
  expect(
    (await cfn.listTypeRegistrations({ ...BY_NAME, RegistrationStatusFilter: "COMPLETE" })).RegistrationTokenList,
  ).toHaveLength(4);
  expect((await cfn.listTypeRegistrations(BY_NAME)).RegistrationTokenList).toEqual([]);
  expect((await refusal(new Account({ id: account.id, region: "eu-west-1" }).cfn.describeType(BY_NAME))).code).toBe(
    "TypeNotFoundException",
  );

  await cfn.setTypeDefaultVersion({ ...BY_NAME, VersionId: "00000002" });
  expect(await refusal(cfn.deregisterType(BY_NAME))).toEqual(
    registryError(
      "This type has more than one active version. Please deregister non-default active versions before attempting to deregister the type.",
    ),
  );
  expect(await refusal(cfn.deregisterType({ Arn: `${TypeArn}/00000002` }))).toEqual(
    registryError(
      `Version '00000002' is the default version and cannot be deregistered. Deregister the resource type '${COUNTER}' instead.`,
    ),
  );
  await Promise.all([1, 3, 4].map((number) => cfn.deregisterType({ Arn: `${TypeArn}/0000000${number}` })));
  expect((await cfn.listTypeVersions({ Arn: TypeArn })).TypeVersionSummaries).toMatchObject([
    { VersionId: "00000002", IsDefaultVersion: true },
  ]);
  await cfn.deregisterType(BY_NAME);
  for (const call of [
    cfn.describeType(BY_NAME),
    cfn.deregisterType({ Arn: TypeArn }),
    cfn.setTypeConfiguration({ TypeArn, Configuration: "{" }),
  ].map(refusal))
    expect(await call).toEqual({ code: "TypeNotFoundException", message: `The type '${COUNTER}' cannot be found.` });
  expect((await cfn.describeType({ Arn: first.TypeVersionArn })).DeprecatedStatus).toBe("DEPRECATED");
  expect((await register(account, COUNTER, counterPackage())).TypeVersionArn).toBe(`${TypeArn}/00000005`);
});

test("a bad package fails its registration with the cause, and the type never resolves", async () => {
  const account = new Account();
  const withSchema = (more: object) => pythonPackage(counterSchema(more), "");
  const settings = { runtime: "python3.12", entrypoint: "a.b" };
  const cases: [Uint8Array, string][] = [
    [
      zip({ "schema.json": "{" }),
      "missing from the input artifact: [schema.json, .rpdk-config, lambda deployment package]",
    ],
    [Buffer.from("no zip"), "The package cannot be unpacked"],
    [
      zip({ "schema.json": "{", ".rpdk-config": settings, "handler.zip": zip({ a: "" }) }),
      "schema.json is not valid JSON",
    ],
    [zip({ "schema.json": counterSchema(), ".rpdk-config": {}, "handler.zip": zip({ a: "" }) }), "#/runtime"],
    [
      zip({ "schema.json": counterSchema(), ".rpdk-config": settings, "handler.zip": "text" }),
      "handler.zip: Could not unzip",
    ],
    [withSchema({ handlers: undefined }), "#/handlers"],
    [withSchema({ typeName: "Acme::Test::Other" }), "is for the type Acme::Test::Other"],
    [withSchema({ primaryIdentifier: ["/properties/Nothing"] }), "/properties/Nothing is not among its properties"],
    [withSchema({ definitions: {} }), "#/definitions/Label leads nowhere"],
    [withSchema({ definitions: { Label: { $ref: "#/definitions/Label" } } }), "leads to itself"],
  ];
  for (const [bytes, cause] of cases)
    expect(await register(account, COUNTER, bytes)).toMatchObject({
      ProgressStatus: "FAILED",
      Description: expect.stringContaining(cause),
    });
  const { RegistrationToken } = await account.cfn.registerType({
    ...BY_NAME,
    SchemaHandlerPackage: "s3://extensions/none.zip",
  });
  expect((await account.cfn.describeTypeRegistration({ RegistrationToken })).Description).toContain(
    "s3://extensions/none.zip cannot be read",
  );
  expect((await refusal(account.cfn.describeType(BY_NAME))).code).toBe("TypeNotFoundException");
  expect(
    await refusal(account.cfn.registerType({ TypeName: "AWS::My::Type", SchemaHandlerPackage: "s3://a/b" })),
  ).toEqual(registryError("Type name AWS::My::Type is using a restricted namespace aws"));
  const saved = zip({
    "schema.json": `\uFEFF${JSON.stringify(counterSchema())}\r\n`,
    ".rpdk-config": settings,
    "target/a.jar": zip({ a: "" }),
  });
  expect((await register(account, COUNTER, saved)).ProgressStatus).toBe("COMPLETE");
});

test("a configuration is checked, kept out of the objects, and described with the misses beside it", async () => {
  const account = new Account();
  const { TypeArn } = await register(account, COUNTER, counterPackage());
  const Configuration = '{"Prefix": "hunter2"}';
  expect(
    (await refusal(account.cfn.setTypeConfiguration({ TypeArn, Configuration: '{"Prefix": 1}' }))).message,
  ).toContain("Prefix");
  const { ConfigurationArn } = await account.cfn.setTypeConfiguration({
    TypeArn,
    Configuration,
    ConfigurationAlias: "blue",
  });
  const misses = [{ TypeArn }, { Type: "RESOURCE" as const, TypeName: "Acme::No::Such" }];
  const TypeConfigurationIdentifiers = [
    { TypeArn, TypeConfigurationAlias: "blue" },
    { TypeConfigurationArn: ConfigurationArn },
    ...misses,
  ];
  expect(await account.cfn.batchDescribeTypeConfigurations({ TypeConfigurationIdentifiers })).toMatchObject({
    TypeConfigurations: Array(2).fill({ Arn: ConfigurationArn, TypeArn, Alias: "blue", Configuration }),
    Errors: misses.map((one) => ({
      ErrorCode: "404",
      ErrorMessage: "TypeConfiguration not found",
      TypeConfigurationIdentifier: one,
    })),
    UnprocessedTypeConfigurations: [],
  });
  expect(await account.kubectl("get", "registrytypes", "-o", "json")).not.toContain("hunter2");
});

test("the publisher actions refuse as they do for an ordinary account", async () => {
  const account = new Account();
  const { cfn, id } = account;
  const arn = `arn:aws:cloudformation:us-east-1:${id}:type/resource/Acme-Test-Counter/00000001`;
  const seller = "You must be a valid AWS Marketplace Seller to be registered as a publisher";
  const calls = [
    cfn.registerPublisher({}),
    cfn.describePublisher({}),
    cfn.testType(BY_NAME),
    cfn.publishType(BY_NAME),
    cfn.publishType({ Arn: arn }),
  ];
  const PublicTypeArn = "arn:aws:cloudformation:us-east-1::type/resource/0123456789abcdef/Acme-Test-Counter/1.0.0";
  expect(await Promise.all([...calls, cfn.activateType({ PublicTypeArn })].map(refusal))).toEqual(
    [
      seller,
      `The account [${id}] is not registered as a publisher, if you want to describe a specific publisher, please specify the publisherID`,
      "You must register as a publisher with CloudFormation to call test-type.",
      `The account ${id} is not verified as a publisher. Please register as publisher first`,
      "Only default version can be published. Please remove versionId from Arn",
      "You cannot specify public version number in the arn",
    ].map(registryError),
  );
  await account.create("app", {
    Resources: { P: { Type: "AWS::CloudFormation::Publisher", Properties: { AcceptTermsAndConditions: true } } },
  });
  expect(await failures(account, "app")).toEqual([expect.stringContaining(seller)]);
});

const MODULE = "Acme::Queues::Pair::MODULE";
const modulePackage = (delay: number) =>
  zip({
    "schema.json": { typeName: MODULE, description: "A queue, and a parameter that names it." },
    "fragments/pair.yaml": `
Parameters:
  Path: { Type: String }
  Delay: { Type: Number, Default: ${delay} }
Resources:
  Queue:
    Type: AWS::SQS::Queue
    Properties: { DelaySeconds: !Ref Delay }
  Name:
    Type: AWS::SSM::Parameter
    Properties: { Type: String, Name: !Sub "/\${Path}/queue", Value: !Sub "\${Queue.QueueName} \${Delay}" }
Outputs:
  Value: { Value: !GetAtt Name.Value }`,
  });
const withModule = (Properties: object = { Path: { Ref: "Team" } }) => ({
  Parameters: { Team: { Type: "String", Default: "red" } },
  Resources: { Orders: { Type: MODULE, Properties }, Arn: parameter({ "Fn::GetAtt": "Orders.Queue.Arn" }) },
  Outputs: { Name: { Value: { Ref: "OrdersName" } } },
});

test("a module deploys with the AWS CLI and with kubectl, and its resources say where they came from", async () => {
  const account = new Account();
  expect((await refusal(account.create("app", withModule()))).message).toContain(
    `Unrecognized resource types: [${MODULE}]`,
  );
  await register(account, MODULE, modulePackage(1));
  expect((await refusal(account.create("app", withModule({})))).message).toContain(
    "needs a value for its parameter Path",
  );
  expect((await account.cfn.getTemplateSummary({ TemplateBody: bodyOf(withModule()) })).ResourceTypes).toContain(
    "AWS::SQS::Queue",
  );
  await account.aws("cloudformation", "create-stack", "--stack-name", "app", "--template-body", bodyOf(withModule()));
  expect(outputsOf(await account.settled("app"))).toEqual({
    Name: "/red/queue",
    OrdersValue: expect.stringMatching(/^app-OrdersQueue-\w+ 1$/),
  });
  const ModuleInfo = { TypeHierarchy: MODULE, LogicalIdHierarchy: "Orders" };
  const listed = JSON.parse(await account.aws("cloudformation", "list-stack-resources", "--stack-name", "app"));
  expect(listed.StackResourceSummaries.map((one: { ModuleInfo?: object }) => one.ModuleInfo)).toEqual([
    undefined,
    ModuleInfo,
    ModuleInfo,
  ]);
  const stage = async (TemplateStage: "Original" | "Processed") =>
    Object.keys(
      JSON.parse((await account.cfn.getTemplate({ StackName: "app", TemplateStage })).TemplateBody!).Resources,
    ).sort();
  expect([await stage("Original"), await stage("Processed")]).toEqual([
    ["Arn", "Orders"],
    ["Arn", "OrdersName", "OrdersQueue"],
  ]);
  expect((await refusal(account.update("app", withModule()))).message).toBe("No updates are to be performed.");

  await register(account, MODULE, modulePackage(2));
  const { Id } = await account.cfn.createChangeSet({
    StackName: "app",
    ChangeSetName: "c",
    TemplateBody: bodyOf(withModule()),
  });
  expect((await account.cfn.describeChangeSet({ ChangeSetName: Id })).Changes).toContainEqual({
    Type: "Resource",
    ResourceChange: expect.objectContaining({ LogicalResourceId: "OrdersQueue", Action: "Modify", ModuleInfo }),
  });
  await account.apply("Stack", "declared", { template: bodyOf(withModule()), parameters: { Team: "blue" } });
  await account.kubectl("wait", "stack/declared", "--for=condition=Ready");
  expect(outputsOf(await account.describe("declared"))).toMatchObject({
    Name: "/blue/queue",
    OrdersValue: expect.stringMatching(/ 2$/),
  });
  expect(
    (await register(account, MODULE, zip({ "schema.json": {}, "fragments/a.json": { Resources: {} } }))).Description,
  ).toContain("fragments/a.json");
});

test("a stub of a module's type, from before the account had the module, is still updated, rolled back and deleted", async () => {
  const account = await new Account().open();
  const annotate = (value: string) =>
    account.kubectl(
      "annotate",
      "namespace",
      account.namespace,
      "--overwrite",
      `stackyard.dev/unsupported-types=${value}`,
    );
  await annotate("record");
  const app = (more = {}) => ({ Resources: { Stub: { Type: MODULE }, Value: parameter("x"), ...more } });
  expect((await account.create("app", app())).StackStatus).toBe("CREATE_COMPLETE");
  await annotate("refuse-unknown");
  await account.fault({ logicalId: "Queue", message: "No." });
  expect((await account.update("app", app({ Queue: queue() }))).StackStatus).toBe("UPDATE_ROLLBACK_COMPLETE");
  expect(Object.keys(await account.resources("app"))).toEqual(["Stub", "Value"]);
  expect((await account.delete("app")).StackStatus).toBe("DELETE_COMPLETE");
});

test("a stack registers versions, moves the defaults, and deregisters them", async () => {
  const account = new Account();
  for (const number of [1, 2]) {
    await upload(account, `type${number}.zip`, counterPackage());
    await upload(account, `module${number}.zip`, modulePackage(number));
  }
  const of = (type: string, Properties: object) => ({ Type: `AWS::CloudFormation::${type}`, Properties });
  const template = {
    Parameters: { N: { Type: "String" } },
    Resources: {
      Type: of("ResourceVersion", {
        TypeName: COUNTER,
        SchemaHandlerPackage: { "Fn::Sub": "s3://extensions/type${N}.zip" },
      }),
      TypeDefault: of("ResourceDefaultVersion", { TypeVersionArn: { Ref: "Type" } }),
      Module: of("ModuleVersion", {
        ModuleName: MODULE,
        ModulePackage: { "Fn::Sub": "s3://extensions/module${N}.zip" },
      }),
      ModuleDefault: of("ModuleDefaultVersion", { Arn: { Ref: "Module" } }),
    },
    Outputs: { Version: { Value: { "Fn::GetAtt": "Type.VersionId" } } },
  };
  const live = async () =>
    (await account.cfn.listTypes({})).TypeSummaries!.map(
      ({ TypeName, DefaultVersionId }) => `${TypeName} ${DefaultVersionId}`,
    );
  await account.create("app", template, { Parameters: parameters({ N: "1" }) });
  expect(outputsOf(await account.update("app", template, { Parameters: parameters({ N: "2" }) }))).toEqual({
    Version: "00000002",
  });
  expect(await live()).toEqual([`${MODULE} 00000002`, `${COUNTER} 00000002`]);
  expect((await account.cfn.listTypeVersions(BY_NAME)).TypeVersionSummaries).toHaveLength(1);
  expect(await driftOf(account)).toEqual([]);
  await account.update("app", template, { Parameters: parameters({ N: "3" }) });
  expect(await failures(account, "app")).toContainEqual(expect.stringContaining("3.zip cannot be read"));
  expect((await account.delete("app")).StackStatus).toBe("DELETE_COMPLETE");
  expect(await live()).toEqual([]);
});
