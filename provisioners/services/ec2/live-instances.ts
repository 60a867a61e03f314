import type {
  EC2,
  Instance as Machine,
  InstanceAttribute,
  InstanceAttributeName,
  LaunchTemplate as Template,
  LaunchTemplateVersion,
  ModifyInstanceAttributeRequest,
  RunInstancesRequest,
} from "@aws-sdk/client-ec2";
import type { JsonObject } from "../../../common/json.js";
import { isTrue, objectsIn, textAt, textsIn } from "../../../common/values.js";
import type { ApiContext } from "../../backend/context.js";
import type { Change, Found } from "../../backend/declaration.js";
import { declare } from "../../backend/provisioner.js";
import { only, reconcile } from "../../backend/values.js";
import { valuesOf } from "../../live/listing.js";
import { droppedKeys } from "../../live/ownership.js";
import { fromTagList, toTagList } from "../../live/tag-lists.js";
import { ec2, identifiedByTags, ownershipTags, tagging, where } from "./api.js";
import { instancesOf, isRunningOrStopped } from "./dependents.js";
import {
  changeCredits,
  changeMetadataOptions,
  changeSettings,
  confirmKernel,
  confirmPlacement,
  HOSTNAME,
  MOVABLE,
  placementOf,
  refuseAdditionalInfo,
} from "./instance-settings.js";
import { actualAssociations, ASSOCIATIONS, changeAssociations, removeAssociations } from "./ssm-associations.js";

const LAUNCHED_WITH = [
  "BlockDeviceMappings",
  "DisableApiTermination",
  "EbsOptimized",
  "ImageId",
  "InstanceInitiatedShutdownBehavior",
  "InstanceType",
  "KernelId",
  "KeyName",
  "LaunchTemplate",
  "MetadataOptions",
  "NetworkInterfaces",
  HOSTNAME,
  "PrivateIpAddress",
  "RamdiskId",
  "SecurityGroupIds",
  "SecurityGroups",
  "SubnetId",
  "UserData",
];

function launchRequest(context: ApiContext<EC2>): Partial<RunInstancesRequest> {
  const profile = context.text("IamInstanceProfile");
  const { TagSpecifications } = ownershipTags(context, "instance");
  const Tags = isTrue(context.text("PropagateTagsToVolumeOnCreation")) ? toTagList(context.tags) : [];
  if (Tags.length > 0) TagSpecifications.push({ ResourceType: "volume", Tags });
  return {
    TagSpecifications,
    MinCount: 1,
    MaxCount: 1,
    ...(profile && { IamInstanceProfile: { Name: profile } }),
    ...(context.text("Monitoring") && { Monitoring: { Enabled: isTrue(context.text("Monitoring")) } }),
    Placement: placementOf(context),
  };
}

async function changeProfile({ api, id: InstanceId, text }: Change<EC2, Machine>): Promise<void> {
  const { IamInstanceProfileAssociations = [] } = await api.describeIamInstanceProfileAssociations(
    where({ "instance-id": InstanceId }),
  );
  for (const { AssociationId } of IamInstanceProfileAssociations)
    await api.disassociateIamInstanceProfile({ AssociationId });
  const Name = text("IamInstanceProfile");
  if (Name) await api.associateIamInstanceProfile({ InstanceId, IamInstanceProfile: { Name } });
}

function attachVolumes({ send, id: InstanceId, properties, previous, current }: Change<EC2, Machine>): Promise<void> {
  const actual = (current.BlockDeviceMappings ?? []).map(({ DeviceName = "", Ebs }) => ({
    Device: DeviceName,
    VolumeId: Ebs?.VolumeId ?? "",
  }));
  const keyOf = (volume: JsonObject): string => JSON.stringify([volume.Device, volume.VolumeId]);
  const attached = objectsIn(previous.Volumes).filter((volume) => actual.map(keyOf).includes(keyOf(volume)));
  return reconcile(
    { previous: attached, wanted: objectsIn(properties.Volumes), actual },
    {
      add: (from) => send("attachVolume", { InstanceId }, { from }),
      remove: (from) => send("detachVolume", { InstanceId }, { from }),
      keyOf,
    },
  );
}

/** The members of ModifyInstanceAttribute that set each property. EC2 takes one attribute in each call. */
function attributeChanges({
  properties,
  text,
}: ApiContext<EC2>): Record<string, Partial<ModifyInstanceAttributeRequest>> {
  const disks = objectsIn(properties.BlockDeviceMappings).filter(({ Ebs }) => Ebs);
  return {
    BlockDeviceMappings: {
      BlockDeviceMappings: disks.map((disk) => ({
        DeviceName: textAt(disk, "DeviceName"),
        Ebs: { DeleteOnTermination: isTrue(textAt(disk, "Ebs.DeleteOnTermination") ?? true) },
      })),
    },
    DisableApiTermination: { DisableApiTermination: { Value: isTrue(text("DisableApiTermination")) } },
    EbsOptimized: { EbsOptimized: { Value: isTrue(text("EbsOptimized")) } },
    InstanceInitiatedShutdownBehavior: {
      Attribute: "instanceInitiatedShutdownBehavior",
      Value: text("InstanceInitiatedShutdownBehavior") ?? "stop",
    },
    InstanceType: { InstanceType: { Value: text("InstanceType") } },
    KernelId: { Kernel: { Value: text("KernelId") ?? "" } },
    RamdiskId: { Ramdisk: { Value: text("RamdiskId") ?? "" } },
    SecurityGroupIds: { Groups: textsIn(properties.SecurityGroupIds) },
    UserData: { UserData: { Value: Buffer.from(text("UserData") ?? "") } },
  };
}

function attributeOf({ api, id }: Found<EC2, Machine>, Attribute: InstanceAttributeName): Promise<InstanceAttribute> {
  return api.describeInstanceAttribute({ InstanceId: id, Attribute });
}

async function isProtected(found: Found<EC2, Machine>): Promise<boolean | undefined> {
  return (await attributeOf(found, "disableApiTermination")).DisableApiTermination?.Value;
}

/** The devices that the template names, or else all, each with its volume's settings. */
async function actualDisks({ api, id, properties, current }: Found<EC2, Machine>): Promise<object[]> {
  const { Volumes = [] } = await api.describeVolumes(where({ "attachment.instance-id": id }));
  const devices = properties.BlockDeviceMappings
    ? objectsIn(properties.BlockDeviceMappings)
    : current.BlockDeviceMappings;
  return (devices ?? []).map(({ DeviceName }) => {
    const { Ebs } = current.BlockDeviceMappings?.find((one) => one.DeviceName === DeviceName) ?? {};
    const volume = Volumes.find(({ VolumeId }) => VolumeId === Ebs?.VolumeId);
    return { DeviceName, Ebs: volume && { ...volume, ...Ebs, VolumeSize: volume.Size } };
  });
}

export const Instance = declare(ec2, {
  ...identifiedByTags<Machine>(
    async (api, ids) => (await instancesOf(api, ids)).filter(isRunningOrStopped),
    (one) => one.InstanceId,
  ),
  aliases: {
    IamInstanceProfile: ["IamInstanceProfile.Arn"],
    PlacementGroupName: ["Placement.GroupName"],
    ...Object.fromEntries(
      [...MOVABLE, "AvailabilityZone", "HostResourceGroupArn"].map((name) => [name, [`Placement.${name}`]]),
    ),
  },
  reads: {
    BlockDeviceMappings: actualDisks,
    CreditSpecification: async ({ api, id }) =>
      (await api.describeInstanceCreditSpecifications({ InstanceIds: [id] })).InstanceCreditSpecifications?.[0],
    DisableApiTermination: isProtected,
    [ASSOCIATIONS]: actualAssociations,
    Monitoring: ({ current }) => current.Monitoring?.State === "enabled",
    SecurityGroupIds: ({ current }) => current.SecurityGroups?.map(({ GroupId }) => GroupId),
    SecurityGroups: ({ current }) => current.SecurityGroups?.map(({ GroupName }) => GroupName),
    UserData: async (found) => (await attributeOf(found, "userData")).UserData?.Value,
  },
  // moto spells out a kernel that is not set.
  redundant: ({ KernelId }) => ["NetworkInterfaces", "SecurityGroups", ...(KernelId === "None" ? ["KernelId"] : [])],
  async create(context) {
    refuseAdditionalInfo(context);
    // moto would look for the instance profile first, and so hide that the instance belongs in a real account's network.
    const subnet = context.text("SubnetId");
    if (subnet) await context.api.describeSubnets({ SubnetIds: [subnet] });
    const from = only(context.properties, LAUNCHED_WITH);
    if (from.NetworkInterfaces)
      from.NetworkInterfaces = objectsIn(from.NetworkInterfaces).map(({ GroupSet = null, ...rest }) => ({
        ...rest,
        Groups: GroupSet,
      }));
    const { Instances: [made] = [] } = await context.send("runInstances", launchRequest(context), {
      from,
      applies: LAUNCHED_WITH,
    });
    if (made) confirmPlacement(context, made.Placement);
    return made?.InstanceId;
  },
  async update(change) {
    const { api, send, id: InstanceId, properties, text, changed } = change;
    if (changed("AdditionalInfo")) refuseAdditionalInfo(change);
    for (const [property, members] of Object.entries(attributeChanges(change)))
      if (changed(property)) await api.modifyInstanceAttribute({ InstanceId, ...members });
    if (changed("IamInstanceProfile")) await changeProfile(change);
    await changeSettings(change);
    if (changed("Monitoring"))
      await send(
        isTrue(text("Monitoring")) ? "monitorInstances" : "unmonitorInstances",
        { InstanceIds: [InstanceId] },
        { only: [] },
      );
    if (changed("MetadataOptions") && properties.MetadataOptions) await changeMetadataOptions(change);
  },
  async configure(change) {
    const { api, ifSupported, id: InstanceId, text, changed } = change;
    // A volume that a stack has made is only recorded, so the backend does not know it.
    if (changed("Volumes")) await ifSupported("Volumes", attachVolumes(change), "InvalidVolume.NotFound");
    await confirmKernel(change);
    if (changed("CreditSpecification")) await changeCredits(change);
    if (changed(ASSOCIATIONS)) await changeAssociations(change);
    if (changed("SourceDestCheck"))
      await api.modifyInstanceAttribute({ InstanceId, SourceDestCheck: { Value: isTrue(text("SourceDestCheck")) } });
  },
  async delete(found) {
    // First, since a retry does not find a terminated instance. One that is protected keeps them.
    const associations = objectsIn(found.properties[ASSOCIATIONS]);
    if (associations.length > 0 && !(await isProtected(found))) await removeAssociations(found, associations);
    await found.api.terminateInstances({ InstanceIds: [found.id] });
  },
  attributes: ({ current }) => ({
    AvailabilityZone: current.Placement?.AvailabilityZone,
    PrivateDnsName: current.PrivateDnsName,
    PrivateIp: current.PrivateIpAddress,
    PublicDnsName: current.PublicDnsName ?? "",
    PublicIp: current.PublicIpAddress ?? "",
    VpcId: current.VpcId,
  }),
  confirms: [HOSTNAME, "HostResourceGroupArn", "PlacementGroupName", "RamdiskId"],
  defaults: { Affinity: "default", HostId: "", InstanceType: "m1.small", SourceDestCheck: true },
  keptWhenDropped: ["MetadataOptions"],
  applies: [
    "BlockDeviceMappings",
    "CreditSpecification",
    "DisableApiTermination",
    "EbsOptimized",
    "IamInstanceProfile",
    "InstanceInitiatedShutdownBehavior",
    "InstanceType",
    "KernelId",
    "Monitoring",
    HOSTNAME,
    "RamdiskId",
    "SecurityGroupIds",
    "SourceDestCheck",
    ASSOCIATIONS,
    "UserData",
    "Volumes",
  ],
  appliesOnCreate: ["AvailabilityZone", "HostResourceGroupArn", "PlacementGroupName", ...MOVABLE],
  accepts: ["AdditionalInfo", "PropagateTagsToVolumeOnCreation"],
  note: () => "The backend lists this instance, but no machine runs.",
  limits: "No machine runs, so user data and SSM associations do not either.",
});

async function latestVersion({ api, id, current }: Found<EC2, Template>): Promise<LaunchTemplateVersion | undefined> {
  const Versions = [String(current.LatestVersionNumber)];
  return (await api.describeLaunchTemplateVersions({ LaunchTemplateId: id, Versions })).LaunchTemplateVersions?.[0];
}

export const LaunchTemplate = declare<EC2, Template>(ec2, {
  read: async ({ api, id }) =>
    (await api.describeLaunchTemplates({})).LaunchTemplates?.find((one) => one.LaunchTemplateId === id),
  find: async ({ api, resource }) =>
    (await api.describeLaunchTemplates({ LaunchTemplateNames: [resource.name] })).LaunchTemplates?.map(
      (one) => one.LaunchTemplateId,
    ) ?? [],
  list: (api) => valuesOf(api, "describeLaunchTemplates", "LaunchTemplates", "LaunchTemplateId"),
  reads: {
    LaunchTemplateData: async (found) => (await latestVersion(found))?.LaunchTemplateData,
    VersionDescription: async (found) => (await latestVersion(found))?.VersionDescription,
    TagSpecifications: ({ current: { Tags = [] } }) =>
      Tags.length > 0 ? [{ ResourceType: "launch-template", Tags }] : [],
  },
  create: async ({ send, resource }) =>
    (await send("createLaunchTemplate", { LaunchTemplateName: resource.name })).LaunchTemplate?.LaunchTemplateId,
  async update(change) {
    const { send, id, properties, previous, changed } = change;
    if (changed("LaunchTemplateData", "VersionDescription"))
      await send("createLaunchTemplateVersion", { LaunchTemplateId: id, LaunchTemplateName: undefined });
    const tagsIn = ({ TagSpecifications }: JsonObject): Record<string, string> =>
      fromTagList(objectsIn(TagSpecifications).flatMap(({ Tags }) => objectsIn(Tags)));
    const [dropped, wanted] = [droppedKeys(tagsIn(previous), tagsIn(properties)), tagsIn(properties)];
    if (dropped.length > 0) await tagging<Template>().remove(change, dropped);
    if (Object.keys(wanted).length > 0) await tagging<Template>().add(change, wanted);
  },
  updateResetsOmitted: true,
  delete: ({ api, id }) => api.deleteLaunchTemplate({ LaunchTemplateId: id }),
  attributes: ({ current }) => ({
    DefaultVersionNumber: String(current.DefaultVersionNumber),
    LatestVersionNumber: String(current.LatestVersionNumber),
  }),
  applies: ["TagSpecifications"],
  // It can only be `launch-template`.
  accepts: ["TagSpecifications.ResourceType"],
});
