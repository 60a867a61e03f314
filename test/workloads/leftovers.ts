// What outlives a delete. The same holds with a backend and without one.
import { RDS } from "@aws-sdk/client-rds";
import { SecretsManager } from "@aws-sdk/client-secrets-manager";
import { expect } from "vitest";
import { getAtt, needed, ref } from "../contract/shared.js";
import { dbInstance, inventory, physicalIds, template, test } from "../lifecycle/support.js";
import { type Account, eventually, outputsOf } from "../support/account.js";

const json = async (account: Account, ...args: string[]) => JSON.parse(await account.aws(...args, "--output=json"));
const empty = (account: Account) => eventually(async () => expect(await inventory(account)).toEqual([]));
const database = { AllocatedStorage: "20", MasterUsername: "shop", DBName: "orders" };

export function leftoverChecks() {
  test("EFS's automatic backups stay, and can be listed and deleted", async ({ account }) => {
    const files = (Status: string) => needed("EFS::FileSystem", { BackupPolicy: { Status } });
    await account.create("app", template({ Saved: files("ENABLED"), Plain: files("DISABLED") }));
    const { Saved } = await physicalIds(account);
    await account.delete("app");

    const vault = "--backup-vault-name=aws/efs/automatic-backup-vault";
    const list = async () =>
      (await json(account, "backup", "list-recovery-points-by-backup-vault", vault)).RecoveryPoints;
    const points = await list();
    expect(points).toMatchObject([
      { ResourceArn: expect.stringMatching(`:file-system/${Saved}$`), Status: "COMPLETED" },
    ]);
    const remove = () =>
      account.aws("backup", "delete-recovery-point", vault, "--recovery-point-arn", points[0].RecoveryPointArn);
    await remove();
    expect(await list()).toEqual([]);
    await expect(remove()).rejects.toThrow("ResourceNotFoundException");
    await empty(account);
  });

  test("FSx takes a final backup of all but Lustre, also of one that is replaced", async ({ account }) => {
    const files = (FileSystemType: string, more = {}) =>
      needed("FSx::FileSystem", { FileSystemType, SubnetIds: ["subnet-1"], StorageCapacity: 1200, ...more });
    const deploy = async (verb: "create" | "update", more = {}) => {
      await account[verb]("app", template({ Zfs: files("OPENZFS", more), Scratch: files("LUSTRE") }));
      return (await physicalIds(account)).Zfs;
    };
    const first = await deploy("create");
    expect(await deploy("update", { StorageCapacity: 2400 })).toBe(first);
    const second = await deploy("update", { SubnetIds: ["subnet-2"] });
    await account.delete("app");

    const list = async (...flags: string[]) => (await json(account, "fsx", "describe-backups", ...flags)).Backups;
    const sources = (backups: { FileSystem: { FileSystemId: string } }[]) =>
      backups.map((one) => one.FileSystem.FileSystemId).sort();
    expect(sources(await list())).toEqual([first, second].sort());
    const [{ BackupId }] = await list(`--filters=Name=file-system-id,Values=${first}`);
    expect(await json(account, "fsx", "delete-backup", "--backup-id", BackupId)).toEqual({
      BackupId,
      Lifecycle: "DELETED",
    });
    expect(sources(await list())).toEqual([second]);
  });

  test("a snapshot is listed, gives a later stack its engine and user, and can be deleted", async ({ account }) => {
    await account.create("app", template({ Database: dbInstance({ ...database, MasterUserPassword: "long-enough" }) }));
    const { Database } = await physicalIds(account);
    await account.delete("app");
    const rds = account.client(RDS);
    expect((await rds.describeDBSnapshots({ DBInstanceIdentifier: "other" })).DBSnapshots).toEqual([]);
    const { DBSnapshots } = await rds.describeDBSnapshots({ DBInstanceIdentifier: Database });
    expect(DBSnapshots).toMatchObject([{ Engine: "postgres", Status: "available", SnapshotType: "manual" }]);

    const { DBSnapshotArn, DBSnapshotIdentifier } = DBSnapshots![0]!;
    const copy = (more: object) =>
      template({
        Copy: {
          ...needed("RDS::DBInstance", {
            DBInstanceClass: "db.t3.micro",
            DBSnapshotIdentifier: DBSnapshotArn,
            ...more,
          }),
          DeletionPolicy: "Delete",
        },
      });
    expect((await account.create("wrong", copy({ Engine: "mysql" }))).StackStatus).toBe("ROLLBACK_COMPLETE");
    await account.create("app", copy({}));
    expect((await rds.describeDBInstances({})).DBInstances).toMatchObject([
      { Engine: "postgres", MasterUsername: "shop", DBName: "orders" },
    ]);
    await rds.deleteDBSnapshot({ DBSnapshotIdentifier });
    await expect(rds.describeDBSnapshots({ DBSnapshotIdentifier })).rejects.toMatchObject({
      name: "DBSnapshotNotFoundFault",
    });
    await account.delete("app");
    await empty(account);
  });

  test("a delete that DeletionProtection refuses leaves no snapshot", async ({ account }) => {
    await account.create(
      "app",
      template({ Database: dbInstance({ ...database, MasterUserPassword: "long-enough", DeletionProtection: true }) }),
    );
    expect((await account.delete("app")).StackStatus).toBe("DELETE_FAILED");
    expect(await inventory(account)).toMatchObject([{ type: "AWS::RDS::DBInstance" }]);
  });

  test("a managed password is a real secret, for as long as it is managed", async ({ account }) => {
    const body = (more: object) =>
      template(
        { Database: dbInstance({ ...database, ...more }, { DeletionPolicy: "Delete" }) },
        { Outputs: { Secret: { Value: getAtt("Database", "MasterUserSecret.SecretArn") } } },
      );
    const { Secret } = outputsOf(await account.create("app", body({ ManageMasterUserPassword: true })));
    const secrets = account.client(SecretsManager);
    const read = async () => JSON.parse((await secrets.getSecretValue({ SecretId: Secret })).SecretString!);
    const first = await read();
    expect([Secret, first]).toEqual([
      expect.stringContaining(":secret:rds!db-"),
      { username: "shop", password: expect.stringMatching(/^\S{28}$/) },
    ]);
    expect((await account.client(RDS).describeDBInstances({})).DBInstances![0]!.MasterUserSecret!.SecretArn).toBe(
      Secret,
    );
    await account.update("app", body({ ManageMasterUserPassword: true, AllocatedStorage: "30" }));
    expect(await read()).toEqual(first);
    const both = await account.update(
      "app",
      body({ ManageMasterUserPassword: true, MasterUserPassword: "long-enough" }),
    );
    expect([both.StackStatus, await read()]).toEqual(["UPDATE_ROLLBACK_COMPLETE", first]);
    await account.update("app", body({ MasterUserPassword: "long-enough" }));
    expect((await secrets.listSecrets({})).SecretList).toEqual([]);
  });

  test("Redshift's managed passwords are real secrets too, and go with their stack", async ({ account }) => {
    const Resources = {
      Warehouse: needed("Redshift::Cluster", {
        ClusterIdentifier: "reports",
        ClusterType: "single-node",
        NodeType: "ra3.large",
        DBName: "orders",
        MasterUsername: "shop",
        ManageMasterPassword: true,
      }),
      Space: needed("RedshiftServerless::Namespace", { NamespaceName: "space", ManageAdminPassword: true }),
    };
    const Outputs = { Secret: { Value: getAtt("Warehouse", "MasterPasswordSecretArn") } };
    const { Secret } = outputsOf(await account.create("app", template(Resources, { Outputs })));
    const secrets = account.client(SecretsManager);
    const read = async (SecretId?: string) => JSON.parse((await secrets.getSecretValue({ SecretId })).SecretString!);
    const password = expect.stringMatching(/^\S{28}$/);
    expect(await read(Secret)).toEqual({ username: "shop", password });
    expect(await read("redshift!space-admin")).toEqual({ username: "admin", password });
    expect((await json(account, "redshift", "describe-clusters")).Clusters).toMatchObject([
      { MasterPasswordSecretArn: Secret },
    ]);
    await account.delete("app");
    expect((await secrets.listSecrets({})).SecretList).toEqual([]);
  });

  test("without workloads, their types complete at once and say so", async ({ account }) => {
    const Resources = {
      Database: dbInstance({ ...database, MasterUserPassword: "long-enough" }),
      Cache: needed("ElastiCache::ServerlessCache", { ServerlessCacheName: "cache", Engine: "valkey" }),
      Files: needed("EFS::FileSystem"),
      Cluster: needed("ECS::Cluster"),
      Task: needed("ECS::TaskDefinition", { ContainerDefinitions: [{ Name: "app", Image: "none", Memory: 64 }] }),
      Service: needed("ECS::Service", { Cluster: ref("Cluster"), TaskDefinition: ref("Task"), DesiredCount: 2 }),
    };
    expect((await account.create("app", { Resources })).StackStatus).toBe("CREATE_COMPLETE");
    const made = await account.resources("app");
    for (const name of ["Database", "Cache", "Files", "Service"])
      expect(made[name]!.ResourceStatusReason).toMatch(/^Stackyard: .*(recorded only|but no)/);
    expect((await account.events("app")).filter(({ DetailedStatus }) => DetailedStatus)).toEqual([]);
    await account.aws(
      "ecs",
      "wait",
      "services-stable",
      "--cluster",
      made.Cluster!.PhysicalResourceId!,
      "--services",
      made.Service!.PhysicalResourceId!,
    );
  });
}
