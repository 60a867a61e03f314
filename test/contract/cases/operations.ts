import { Backup } from "@aws-sdk/client-backup";
import { CloudTrail } from "@aws-sdk/client-cloudtrail";
import { CodeBuild } from "@aws-sdk/client-codebuild";
import { CodePipeline } from "@aws-sdk/client-codepipeline";
import { ConfigService } from "@aws-sdk/client-config-service";
import { Transfer } from "@aws-sdk/client-transfer";
import type { Case } from "../case.js";
import { arnLike, FIRST_TAGS, getAtt, needed, ref, ROLE_ARN } from "../shared.js";

const roleFor = (service: string) =>
  needed("IAM::Role", {
    AssumeRolePolicyDocument: {
      Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: `${service}.amazonaws.com` } }],
    },
  });
const project = (Description: string) => ({
  Description,
  ServiceRole: getAtt("Role"),
  Source: { Type: "S3", Location: "code/app.zip" },
  Artifacts: { Type: "NO_ARTIFACTS" },
  Environment: { Type: "LINUX_CONTAINER", Image: "image", ComputeType: "BUILD_GENERAL1_SMALL" },
});
const stage = (Name: string, Category: string, Provider: string) => ({
  Name,
  Actions: [{ Name, ActionTypeId: { Category, Owner: "AWS", Provider, Version: "1" } }],
});
const pipeline = (last: string) => ({
  RoleArn: getAtt("Role"),
  ArtifactStore: { Type: "S3", Location: "code" },
  Stages: [stage("get", "Source", "S3"), stage(last, "Approval", "Manual")],
});
const rule = (Description: string) => ({
  Description,
  Source: { Owner: "AWS", SourceIdentifier: "S3_BUCKET_VERSIONING_ENABLED" },
});
const user = (HomeDirectory: string) => ({
  ServerId: getAtt("Server", "ServerId"),
  UserName: "partner",
  Role: ROLE_ARN,
  HomeDirectory,
});

export default [
  {
    type: "AWS::Backup::BackupVault",
    ref: /^vault$/,
    attributes: { BackupVaultArn: arnLike("backup", "backup-vault:vault") },
    observe: ({ client, id }) => client(Backup).describeBackupVault({ BackupVaultName: id }),
    states: [
      [
        { BackupVaultName: "vault", LockConfiguration: { MinRetentionDays: 1 }, BackupVaultTags: { a: "1" } },
        { MinRetentionDays: 1 },
      ],
      [{ BackupVaultName: "vault", LockConfiguration: { MinRetentionDays: 2 } }, { MinRetentionDays: 2 }],
    ],
  },
  {
    type: "AWS::CloudTrail::Trail",
    needs: { Bucket: needed("S3::Bucket") },
    ref: /^Subject-\w+$/,
    observe: ({ client, id }) => client(CloudTrail).getTrailStatus({ Name: id }),
    states: [
      [{ S3BucketName: ref("Bucket"), IsLogging: true, Tags: FIRST_TAGS }, { IsLogging: true }],
      [{ S3BucketName: ref("Bucket"), IsLogging: false }, { IsLogging: false }],
    ],
  },
  {
    type: "AWS::CodeBuild::Project",
    needs: { Role: roleFor("codebuild") },
    ref: /^Subject-\w+$/,
    observe: async ({ client, id }) => (await client(CodeBuild).batchGetProjects({ names: [id] })).projects![0],
    states: [
      [project("one"), { description: "one" }],
      [project("two"), { description: "two" }],
    ],
  },
  {
    type: "AWS::CodePipeline::Pipeline",
    needs: { Role: roleFor("codepipeline") },
    ref: /^app-Subject-\w+$/,
    observe: async ({ client, id }) => (await client(CodePipeline).getPipeline({ name: id })).pipeline!.stages,
    states: [
      [{ ...pipeline("one"), Tags: FIRST_TAGS }, [{ name: "get" }, { name: "one" }]],
      [pipeline("two"), [{ name: "get" }, { name: "two" }]],
    ],
  },
  {
    type: "AWS::Config::ConfigRule",
    ref: /^app-Subject-\w+$/,
    observe: async ({ client, id }) =>
      (await client(ConfigService).describeConfigRules({ ConfigRuleNames: [id] })).ConfigRules![0],
    states: [
      [rule("one"), { Description: "one" }],
      [rule("two"), { Description: "two" }],
    ],
  },
  {
    type: "AWS::Transfer::Server",
    ref: arnLike("transfer", "server/s-\\w+"),
    replaces: true,
    note: /takes no connections\.$/,
    observe: async ({ client, id }) =>
      (await client(Transfer).listServers({})).Servers!.find(({ ServerId }) => id.endsWith(ServerId!)),
    states: [
      [{ Domain: "S3" }, { Domain: "S3" }],
      [{ Domain: "EFS" }, { Domain: "EFS" }],
    ],
  },
  {
    type: "AWS::Transfer::User",
    needs: { Server: needed("Transfer::Server") },
    ref: arnLike("transfer", "user/s-\\w+/partner"),
    observe: async ({ client, id }) =>
      (await client(Transfer).describeUser({ ServerId: id.split("/")[1], UserName: "partner" })).User,
    states: [
      [user("/one"), { HomeDirectory: "/one" }],
      [user("/two"), { HomeDirectory: "/two" }],
    ],
  },
] satisfies Case[];
