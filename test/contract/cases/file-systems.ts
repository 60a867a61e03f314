import { EFS } from "@aws-sdk/client-efs";
import type { Case } from "../case.js";
import { arnLike, FIRST_TAGS, inVpc, keysOf, needed, ref, SECOND_TAGS, SubnetA, Vpc } from "../shared.js";

const Files = needed("EFS::FileSystem");
const group = needed("EC2::SecurityGroup", { GroupDescription: "nfs", ...inVpc });
const target = (...groups: string[]) => ({
  FileSystemId: ref("Files"),
  SubnetId: ref("SubnetA"),
  SecurityGroups: groups.map(ref),
});
const point = { FileSystemId: ref("Files"), RootDirectory: { Path: "/app" } };
const LifecyclePolicies = [{ TransitionToIA: "AFTER_7_DAYS" }];

export default [
  {
    type: "AWS::EFS::FileSystem",
    ref: /^fs-[0-9a-f]+$/,
    attributes: { Arn: arnLike("elasticfilesystem", "file-system/fs-\\w+"), FileSystemId: /^fs-/ },
    note: /no volume stands behind it\.$/,
    async observe({ client, id: FileSystemId }) {
      const [one] = (await client(EFS).describeFileSystems({ FileSystemId })).FileSystems!;
      const policies = (await client(EFS).describeLifecycleConfiguration({ FileSystemId })).LifecyclePolicies;
      return {
        Encrypted: one!.Encrypted,
        policies,
        tags: keysOf((await client(EFS).listTagsForResource({ ResourceId: FileSystemId })).Tags),
      };
    },
    states: [
      [
        { Encrypted: true, LifecyclePolicies, FileSystemTags: FIRST_TAGS },
        { Encrypted: true, policies: LifecyclePolicies, tags: ["a"] },
      ],
      [
        { Encrypted: true, FileSystemTags: SECOND_TAGS },
        { policies: [], tags: ["b"] },
      ],
    ],
  },
  {
    type: "AWS::EFS::MountTarget",
    needs: { Vpc, SubnetA, Files, One: group, Two: group },
    ref: /^fsmt-[0-9a-f]+$/,
    attributes: { Id: /^fs-/, IpAddress: /^10\.0\.0\.\d+$/ },
    observe: async ({ client, id }) => ({
      groups: (await client(EFS).describeMountTargetSecurityGroups({ MountTargetId: id })).SecurityGroups!.length,
    }),
    states: [
      [target("One"), { groups: 1 }],
      [target("One", "Two"), { groups: 2 }],
    ],
  },
  {
    type: "AWS::EFS::AccessPoint",
    needs: { Files },
    ref: /^fsap-[0-9a-f]+$/,
    attributes: { Arn: arnLike("elasticfilesystem", "access-point/fsap-\\w+") },
    async observe({ client, id }) {
      const [one] = (await client(EFS).describeAccessPoints({ AccessPointId: id })).AccessPoints!;
      return { ...one, tags: keysOf((await client(EFS).listTagsForResource({ ResourceId: id })).Tags) };
    },
    states: [
      [
        { ...point, AccessPointTags: FIRST_TAGS },
        { RootDirectory: { Path: "/app" }, tags: ["a"] },
      ],
      [{ ...point, AccessPointTags: SECOND_TAGS }, { tags: ["b"] }],
    ],
  },
] satisfies Case[];
