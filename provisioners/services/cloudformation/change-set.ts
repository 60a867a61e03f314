// AWS::CloudFormation::ChangeSet: a change set for another stack, which is made and never executed. Every property
// replaces it.
import type { CloudFormation, CreateChangeSetInput, DescribeChangeSetOutput } from "@aws-sdk/client-cloudformation";
import { derivedUuid } from "../../../common/derived-uuid.js";
import { sameValue } from "../../../common/equality.js";
import { textAt } from "../../../common/values.js";
import { builtIn } from "../../built-in/provisioner.js";
import type { Connection } from "../../live/connection.js";
import { handlerError, ignoring, isRefusal } from "../../live/errors.js";
import { tagsAsWritten } from "../../live/read-back.js";
import type { Inspected, Provisioned, Provisioner, Target, Unready } from "../../provisioner.js";
import { cloudFormationClient } from "./client.js";

const NO_CHANGES = /^(The submitted information didn't contain changes|No updates are to be performed)\./;

/** This type's handler words a refusal in a form of its own. */
function asCreateFailure(error: unknown): never {
  if (!isRefusal(error)) throw error;
  const { message, name, $metadata: { httpStatusCode = 400, requestId = "" } = {} } = error;
  throw handlerError(
    `${message} (Service: CloudFormation; Operation: CreateChangeSet; Status Code: ${httpStatusCode}; ` +
      `Error Code: ${name}; Request ID: ${requestId})`,
    name === "AlreadyExistsException" ? "AlreadyExists" : "InvalidRequest",
  );
}

async function describe(api: CloudFormation, ChangeSetName = ""): Promise<DescribeChangeSetOutput | undefined> {
  if (!ChangeSetName.startsWith("arn:")) return undefined;
  return ignoring(["ChangeSetNotFoundException"], api.describeChangeSet({ ChangeSetName }));
}

function provisioned({ ChangeSetId = "", StackId = "", CreationTime }: DescribeChangeSetOutput): Provisioned {
  return {
    physicalId: ChangeSetId,
    attributes: { ChangeSetId, StackId, CreationTime: CreationTime?.toISOString() ?? "" },
  };
}

async function make(api: CloudFormation, target: Target): Promise<string> {
  // The properties have the names of the call's members. With the token, a repeat gets the same change set, and someone
  // else's of that name is a conflict.
  const input = { ...target.properties, ClientToken: derivedUuid(target.seed) } as CreateChangeSetInput;
  const { Id = "" } = await api.createChangeSet(input).catch(asCreateFailure);
  await target.createProgress?.storeId(Id);
  return Id;
}

async function inspect(api: CloudFormation, target: Target): Promise<Inspected | undefined> {
  const found = await describe(api, target.physicalId);
  if (!found) return undefined;
  const isByArn = textAt(target.properties, "StackName")?.startsWith("arn:");
  const properties = {
    ChangeSetName: found.ChangeSetName ?? null,
    StackName: (isByArn ? found.StackId : found.StackName) ?? null,
    Description: found.Description ?? null,
    Capabilities: found.Capabilities ?? [],
    NotificationARNs: found.NotificationARNs ?? [],
    IncludeNestedStacks: found.IncludeNestedStacks ?? false,
    ImportExistingResources: found.ImportExistingResources ?? false,
    OnStackFailure: found.OnStackFailure ?? null,
    DeploymentMode: found.DeploymentMode ?? null,
    ...tagsAsWritten(target, found.Tags),
  };
  return { ...provisioned(found), properties };
}

const handlers = builtIn({
  client: cloudFormationClient,
  async create(api, target) {
    const ChangeSetName = target.physicalId ?? (await make(api, target));
    return provisioned(await api.describeChangeSet({ ChangeSetName }));
  },
  // Only the stack's own tags lead here, and no call changes a change set's.
  async update(api, { physicalId, properties }, previous) {
    const ignored = sameValue(previous.Tags, properties.Tags) ? undefined : ["Tags"];
    return { ...provisioned(await api.describeChangeSet({ ChangeSetName: physicalId })), ignored };
  },
  async delete(api, { physicalId }) {
    // One that has been executed belongs to its stack's history, and cannot be deleted.
    if (physicalId !== undefined)
      await ignoring(["InvalidChangeSetStatusException"], api.deleteChangeSet({ ChangeSetName: physicalId }));
  },
  inspect,
});

async function unreadiness(connection: Connection, target: Target): Promise<Unready | undefined> {
  const found = await describe(await cloudFormationClient(connection, target), target.physicalId);
  const { Status, StatusReason = "" } = found ?? { Status: "FAILED", StatusReason: "It has been deleted." };
  if (Status === "CREATE_COMPLETE" || NO_CHANGES.test(StatusReason)) return undefined;
  return Status === "FAILED"
    ? { cause: StatusReason, failAfterSeconds: 0 }
    : { cause: "Its changes are still being worked out." };
}

export function changeSet(connection: Connection): Provisioner {
  return { ...handlers(connection), readiness: { minutes: 30, check: (target) => unreadiness(connection, target) } };
}
