// A task's variables and commands can hold hidden values, so they reach its containers through a Secret.
import { roleNameOf } from "../../../common/iam/roles.js";
import type { JsonObject } from "../../../common/json.js";
import { jsonMembers, memberText } from "../../../common/json-members.js";
import { asText, objectsIn, textAt, textsIn } from "../../../common/values.js";
import { ensureAccessKey, ensureRoleKey } from "../../../crds/credentials/access-keys.js";
import { changingVariables } from "../../../crds/credentials/client-environment.js";
import { withHostedPaths } from "../../../crds/output-urls.js";
import { urlMover } from "../../../crds/public-urls.js";
import { secretsManagerClient, ssmClient } from "../../live/clients.js";
import { handlerError, isRefusal } from "../../live/errors.js";
import { HIDDEN_ENTRY } from "../../workloads/readiness.js";
import type { WorkloadContext } from "../../workloads/workload.js";

const SECRET_ARN = /^(arn:[^:]+:secretsmanager:([^:]+):\d*:secret:[^:]+)(?::([^:]*):([^:]*):([^:]*))?$/;

function pullFailure(cause: string): Error {
  return handlerError(
    `ResourceInitializationError: unable to pull secrets or registry auth: ${cause}`,
    "InvalidRequest",
  );
}

async function fetchValue({ connection, target }: WorkloadContext, from: string): Promise<string> {
  const [, SecretId, region = target.region, key, stage, version] = SECRET_ARN.exec(from) ?? [];
  if (SecretId === undefined) {
    const ssm = await ssmClient(connection, target);
    return (await ssm.getParameter({ Name: from, WithDecryption: true })).Parameter?.Value ?? "";
  }
  const secrets = await secretsManagerClient(connection, { ...target, region });
  const selection = { SecretId, VersionStage: stage || undefined, VersionId: version || undefined };
  const { SecretString = "" } = await secrets.getSecretValue(selection);
  if (!key) return SecretString;
  const member = jsonMembers(SecretString)?.get(key);
  if (member === undefined) throw pullFailure(`the secret ${SecretId} did not contain json key ${key}`);
  return memberText(member);
}

export class TaskSecret {
  readonly entries: Record<string, string> = {};

  private constructor(
    private readonly context: WorkloadContext,
    private readonly common: [name: string, value: string][],
    private readonly changing: Record<string, string>,
  ) {}

  /** A task without a role gets its account's key. */
  static async open(context: WorkloadContext, roleArn: string | undefined): Promise<TaskSecret> {
    const { client, namespace, connection, target } = context;
    const { accessKeyId, secretAccessKey } = await (roleArn === undefined
      ? ensureAccessKey(client, namespace, target.accountId)
      : ensureRoleKey(client, namespace, { accountId: target.accountId, roleName: roleNameOf(roleArn) }));
    const variables = {
      AWS_ACCESS_KEY_ID: accessKeyId,
      AWS_SECRET_ACCESS_KEY: secretAccessKey,
      AWS_ENDPOINT_URL: connection.endpoint,
      AWS_REGION: target.region,
      AWS_DEFAULT_REGION: target.region,
      AWS_EC2_METADATA_DISABLED: "true",
    };
    return new TaskSecret(context, Object.entries(variables), await changingVariables(connection));
  }

  /**
   * A container's `env`, `command` and `args`. Each word of a command becomes `$(VARIABLE)`, which the kubelet expands
   * from the Secret, so that no value appears in the pod spec.
   */
  async processOf(container: JsonObject, name: string): Promise<object> {
    const plain = objectsIn(container.Environment).map(
      (one) => [textAt(one, "Name") ?? "", asText(one.Value) ?? ""] as const,
    );
    const variables = new Map([...this.common, ...plain]);
    const hidden = new Set(["AWS_SECRET_ACCESS_KEY"]);
    for (const secret of objectsIn(container.Secrets)) {
      const [variable = "", from = ""] = [textAt(secret, "Name"), textAt(secret, "ValueFrom")];
      const value = await fetchValue(this.context, from).catch((error: unknown) => {
        throw isRefusal(error) ? pullFailure(`${from}: ${error.name}: ${error.message}`) : error;
      });
      variables.set(variable, value);
      hidden.add(variable);
    }
    const words = (property: string): string[] =>
      textsIn(container[property]).map((word, index) => {
        const variable = `STACKYARD_${property.toUpperCase()}_${index}`;
        variables.set(variable, word);
        return `$(${variable})`;
      });
    const [command, args] = [words("EntryPoint"), words("Command")];
    // A task's NetworkPolicy does not reach the public URL.
    const { target, connection } = this.context;
    const others = [...variables.values()].filter((value) => value !== connection.publicUrl);
    const moved = urlMover(target.accountId, connection.endpoint, others);
    const fromSecret = [...variables].map(([variable, value], index) => {
      const key = `${hidden.has(variable) ? HIDDEN_ENTRY : "value."}${name}.${index}`;
      this.entries[key] = withHostedPaths(moved(value), target.accountId, connection.endpoint);
      return { name: variable, valueFrom: { secretKeyRef: { name: this.context.name, key } } };
    });
    const env = [...this.plainVariables(variables), ...fromSecret];
    return { env, ...(command.length > 0 && { command }), ...(args.length > 0 && { args }) };
  }

  /** These are in the pod spec itself, where operator/task-addresses.ts keeps them current. */
  private plainVariables(own: Map<string, string>): { name: string; value: string }[] {
    const hasOwnEndpoint = own.get("AWS_ENDPOINT_URL") !== this.context.connection.endpoint;
    return Object.entries(this.changing)
      .filter(([name]) => !own.has(name) && !(hasOwnEndpoint && name === "AWS_ENDPOINT_URL_S3"))
      .map(([name, value]) => ({ name, value }));
  }
}
