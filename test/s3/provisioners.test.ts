import { expect, test } from "vitest";
import type { JsonObject } from "../../common/json.js";
import { locate } from "../../common/regions.js";
import { BUCKETS } from "../../crds/kinds.js";
import { openStores } from "../../crds/stores/index.js";
import { provisionerFor } from "../../provisioners/index.js";
import type { Target } from "../../provisioners/provisioner.js";
import { PUBLIC_CATALOG } from "../../provisioners/registry/catalog.js";
import { withSettings } from "../../services/s3/buckets.js";
import { Account } from "../support/account.js";
import { codeOf, newBucket, s3For } from "./helpers.js";

const account = new Account();
const s3 = s3For(account);
const location = locate(account.id, account.region);
const buckets = provisionerFor("AWS::S3::Bucket", account.stackyard);
const policies = provisionerFor("AWS::S3::BucketPolicy", account.stackyard);

function target(name: string | undefined, properties: JsonObject = {}, stackId = "ours"): Target {
  const identity = { stackId, stackName: "app", logicalId: "Files", seed: "seed", name };
  return {
    ...location,
    ...identity,
    type: "AWS::S3::Bucket",
    properties: { ...(name && { BucketName: name }), ...properties },
  };
}

async function tagsOf(Bucket: string) {
  return Object.fromEntries((await s3.getBucketTagging({ Bucket })).TagSet!.map(({ Key, Value }) => [Key, Value]));
}

test("every call can be repeated, and only the owner's takes effect", async () => {
  const [ours, theirs] = [target("owned"), target("owned", {}, "theirs")];
  expect(await buckets.exists!(location, "owned")).toBe(false);
  const [first, second] = await Promise.all([buckets.create(ours), buckets.create(ours)]);
  expect(first).toMatchObject({ physicalId: "owned", attributes: { Arn: "arn:aws:s3:::owned" } });
  expect([second, await buckets.create(ours)]).toEqual([first, first]);
  await expect(buckets.create(theirs)).rejects.toThrow("owned already exists");
  await buckets.delete(theirs);
  expect(await buckets.exists!(location, "owned")).toBe(true);
  await buckets.delete(ours);
  await buckets.delete(ours);
  expect(await codeOf(buckets.update(ours, {}))).toBe("NoSuchBucket");
});

test("an update imports a bucket, and keeps what was set from outside", async () => {
  const { Bucket } = await newBucket(account);
  await s3.putBucketTagging({ Bucket, Tagging: { TagSet: [{ Key: "outside", Value: "1" }] } });
  await s3.putBucketNotificationConfiguration({ Bucket, NotificationConfiguration: { EventBridgeConfiguration: {} } });
  const before = target(Bucket, { Tags: [{ Key: "dropped", Value: "1" }] });
  await buckets.update(before, {});
  await buckets.update(target(Bucket, { Tags: [{ Key: "added", Value: "" }] }), before.properties);
  const system = {
    "aws:cloudformation:stack-id": "ours",
    "aws:cloudformation:stack-name": "app",
    "aws:cloudformation:logical-id": "Files",
  };
  expect(await tagsOf(Bucket)).toEqual({ ...system, outside: "1", added: "" });
  expect((await s3.getBucketNotificationConfiguration({ Bucket })).EventBridgeConfiguration).toEqual({});
  await s3.putBucketTagging({ Bucket, Tagging: { TagSet: [{ Key: "only", Value: "1" }] } });
  expect(await tagsOf(Bucket)).toEqual({ ...system, only: "1" });
});

const tag = { Key: "k", Value: "v" };
const arn = "arn:aws:s3:::other";
const EVERYTHING = {
  AbacStatus: "Enabled",
  AccelerateConfiguration: { AccelerationStatus: "Enabled" },
  AccessControl: "LogDeliveryWrite",
  AnalyticsConfigurations: [
    {
      Id: "a",
      StorageClassAnalysis: {
        DataExport: { OutputSchemaVersion: "V_1", Destination: { BucketArn: arn, Format: "CSV" } },
      },
    },
  ],
  BucketEncryption: {
    ServerSideEncryptionConfiguration: [
      { ServerSideEncryptionByDefault: { SSEAlgorithm: "aws:kms", KMSMasterKeyID: "key" } },
    ],
  },
  CorsConfiguration: {
    CorsRules: [{ Id: "c", AllowedMethods: ["GET"], AllowedOrigins: ["*"], ExposedHeaders: ["ETag"], MaxAge: 5 }],
  },
  DefaultStorageClass: "INTELLIGENT_TIERING",
  IntelligentTieringConfigurations: [
    { Id: "t", Status: "Enabled", TagFilters: [tag], Tierings: [{ AccessTier: "ARCHIVE_ACCESS", Days: 90 }] },
  ],
  InventoryConfigurations: [
    {
      ...{ Id: "i", Enabled: true, IncludedObjectVersions: "All", ScheduleFrequency: "Daily", Prefix: "p" },
      Destination: { BucketArn: arn, BucketAccountId: "1", Format: "CSV" },
    },
  ],
  LifecycleConfiguration: {
    Rules: [
      {
        ...{ Id: "l", Status: "Enabled", Prefix: "p", TagFilters: [tag], ExpirationDate: "2030-01-01T00:00:00Z" },
        Transition: { StorageClass: "Glacier", TransitionInDays: 0 },
        NoncurrentVersionTransitions: [{ StorageClass: "GLACIER", TransitionInDays: 3 }],
      },
    ],
  },
  LoggingConfiguration: { LogFilePrefix: "logs/" },
  MetricsConfigurations: [{ Id: "m", Prefix: "p" }],
  NotificationConfiguration: {
    QueueConfigurations: [
      { Event: "s3:ObjectCreated:*", Queue: "q", Filter: { S3Key: { Rules: [{ Name: "suffix", Value: ".a" }] } } },
    ],
  },
  OwnershipControls: { Rules: [{ ObjectOwnership: "ObjectWriter" }] },
  PublicAccessBlockConfiguration: { BlockPublicAcls: true },
  ReplicationConfiguration: {
    Role: "role",
    Rules: [
      {
        ...{ Id: "r", Status: "Enabled", Priority: 1, Filter: { TagFilter: tag } },
        ...{ DeleteMarkerReplication: { Status: "Disabled" }, Destination: { Bucket: arn, Account: "999999999999" } },
      },
    ],
  },
  VersioningConfiguration: { Status: "Enabled" },
  WebsiteConfiguration: { IndexDocument: "index", RoutingRules: [{ RedirectRule: { HostName: "h" } }] },
};

async function configurationOf(name: string) {
  const { spec } = await withSettings(
    openStores(account.kube),
    (await account.kube.get(BUCKETS, account.namespace, name))!,
  );
  return Object.fromEntries(Object.entries(spec.configuration!).map(([key, text]) => [key, JSON.parse(text)]));
}

test("every property is applied, and returns to its default when removed", async () => {
  expect(PUBLIC_CATALOG.types("AWS::S3::Bucket").validate(EVERYTHING, () => false)).toEqual([]);
  await buckets.create(target("everything"));
  const defaults = await configurationOf("everything");
  await buckets.update(target("everything", EVERYTHING), {});
  expect(await configurationOf("everything")).toMatchObject({
    abac: { Status: "Enabled" },
    accelerate: { Status: "Enabled" },
    acl: [{ Permission: "FULL_CONTROL" }, { Permission: "WRITE" }, { Permission: "READ_ACP" }],
    "analytics/a": { StorageClassAnalysis: { DataExport: { Destination: { S3BucketDestination: { Bucket: arn } } } } },
    cors: { CORSRules: [{ ID: "c", ExposeHeaders: ["ETag"], MaxAgeSeconds: 5 }] },
    "default-storage-class": { DefaultStorageClass: "INTELLIGENT_TIERING" },
    encryption: { Rules: [{ ApplyServerSideEncryptionByDefault: { KMSMasterKeyID: "key" } }] },
    "intelligent-tiering/t": { Filter: { Tag: tag }, Tierings: [{ Days: 90 }] },
    "inventory/i": {
      IsEnabled: true,
      Filter: { Prefix: "p" },
      Destination: { S3BucketDestination: { AccountId: "1" } },
    },
    lifecycle: {
      Rules: [
        {
          Filter: { And: { Prefix: "p", Tags: [tag] } },
          Expiration: { Date: "2030-01-01T00:00:00.000Z" },
          Transitions: [{ StorageClass: "GLACIER", Days: 0 }],
          NoncurrentVersionTransitions: [{ NoncurrentDays: 3 }],
        },
      ],
    },
    logging: { LoggingEnabled: { TargetBucket: "everything", TargetPrefix: "logs/" } },
    "metrics/m": { Filter: { Prefix: "p" } },
    notification: { QueueConfigurations: [{ QueueArn: "q", Filter: { Key: { FilterRules: [{ Value: ".a" }] } } }] },
    publicAccessBlock: { BlockPublicAcls: true, BlockPublicPolicy: false },
    replication: { Rules: [{ ID: "r", Filter: { Tag: tag } }] },
    website: { IndexDocument: { Suffix: "index" }, RoutingRules: [{ Redirect: { HostName: "h" } }] },
  });

  for (let attempt = 0; attempt < 2; attempt++) await buckets.update(target("everything"), EVERYTHING);
  expect(await configurationOf("everything")).toEqual({
    ...{ ...defaults, logging: {}, notification: {}, abac: { Status: "Disabled" } },
    ...{ versioning: { Status: "Suspended" }, accelerate: { Status: "Suspended" } },
    "default-storage-class": { DefaultStorageClass: "STANDARD" },
  });
});

test("Object Lock stays on when its rule is removed", async () => {
  const Rule = { DefaultRetention: { Mode: "GOVERNANCE", Days: 1 } };
  const locked = target("locked", { ObjectLockEnabled: true, ObjectLockConfiguration: { Rule } });
  await buckets.create(locked);
  expect((await configurationOf("locked"))["object-lock"].Rule).toEqual(Rule);
  await buckets.update(target("locked"), locked.properties);
  const after = await configurationOf("locked");
  expect([after["object-lock"], after.versioning]).toEqual([{ ObjectLockEnabled: "Enabled" }, { Status: "Enabled" }]);
});

test("a bucket in the account's regional namespace is named from its prefix", async () => {
  const { physicalId } = await buckets.create(
    target(undefined, { BucketNamePrefix: "app", BucketNamespace: "account-regional" }),
  );
  expect(physicalId).toBe(`app-${account.id}-us-east-1-an`);
});

test("a policy neither replaces nor deletes one that it did not put", async () => {
  const { Bucket } = await newBucket(account);
  const policy = (Sid: string) =>
    target(undefined, {
      Bucket,
      PolicyDocument: { Statement: [{ Sid, Effect: "Deny", Principal: "*", Action: "s3:PutObject", Resource: "*" }] },
    });
  const { physicalId } = await policies.create(policy("ours"));
  await policies.create(policy("ours"));
  await expect(policies.create(policy("theirs"))).rejects.toThrow("The bucket policy already exists");
  await policies.delete(policy("theirs"));
  expect((await s3.getBucketPolicy({ Bucket })).Policy).toContain("ours");
  await policies.update({ ...policy("changed"), physicalId }, policy("ours").properties);
  expect((await s3.getBucketPolicy({ Bucket })).Policy).toContain("changed");
  await s3.deleteBucket({ Bucket });
  await policies.delete({ ...policy("changed"), physicalId });
});
