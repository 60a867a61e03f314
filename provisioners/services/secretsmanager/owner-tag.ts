// A secret can have only one attachment, one resource policy and one rotation. A tag on the secret says which resource
// owns each. Our Secrets Manager refuses to overwrite that tag, so of two racing resources exactly one wins.
import type { SecretsManager } from "@aws-sdk/client-secrets-manager";
import type { JsonObject } from "../../../common/json.js";
import { textAt } from "../../../common/values.js";
import { digest } from "../../../crds/names.js";
import { handlerError, ignoring } from "../../live/errors.js";
import { isAdopted } from "../../live/ownership.js";
import type { Provisioned, Target } from "../../provisioner.js";
import { type Described, describeSecret, findSecret } from "./describe.js";

export class OwnerTag {
  readonly key: string;
  private readonly owner: string;
  private readonly secretId: string;
  private readonly isAdopted: boolean;

  constructor(
    private readonly client: SecretsManager,
    target: Target,
    private readonly part: "attachment" | "policy" | "rotation",
  ) {
    this.key = `aws:stackyard:owner:${part}`;
    // The seed differs for a replacement, so deleting the old resource afterwards does not undo the new one.
    this.owner = digest(target.seed, 32);
    // Only a CloudResource makes an attachment, so there is always its tag to go by.
    this.isAdopted = part !== "attachment" && isAdopted(target);
    this.secretId = target.physicalId ?? textAt(target.properties, "SecretId") ?? "";
  }

  secret(): Promise<Described> {
    return describeSecret(this.client, this.secretId);
  }

  isSetOn({ tags }: Described): boolean {
    return tags[this.key] === this.owner;
  }

  /** The secret, if it still exists and has this resource's tag, which an adopted one need not have. */
  async ownedSecret(): Promise<Described | undefined> {
    const secret = await findSecret(this.client, this.secretId);
    return secret && !secret.deleted && (this.isAdopted || this.isSetOn(secret)) ? secret : undefined;
  }

  /**
   * Sets the tag, or fails if another resource has. An import, which is an update from no properties, takes it over.
   */
  async take(secret: Described, previous?: JsonObject): Promise<void> {
    if (this.isSetOn(secret)) return;
    const SecretId = secret.arn;
    if (previous && Object.keys(previous).length === 0)
      await this.client.untagResource({ SecretId, TagKeys: [this.key] });
    const tagging = this.client.tagResource({ SecretId, Tags: [{ Key: this.key, Value: this.owner }] });
    if (!(await ignoring(["ResourceExistsException"], tagging))) throw this.conflict(secret);
  }

  conflict({ arn }: Described): Error {
    return handlerError(`The secret ${arn} can have one ${this.part}, and already has another.`, "AlreadyExists");
  }
}

/** The physical id of an attachment, a policy or a rotation is its secret's ARN. */
export function provisionedOn({ arn }: Described, note?: string): Provisioned {
  return { physicalId: arn, attributes: { Id: arn }, note };
}
