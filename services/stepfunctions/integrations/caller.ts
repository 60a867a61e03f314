// Calls services for one task, as the machine's role or as the role of the task's `Credentials`.
import { roleSession } from "../../../api-gateway/auth/principal.js";
import { isRefusal } from "../../../api-gateway/errors.js";
import { authorize } from "../../../api-gateway/iam/authorize.js";
import type { Need } from "../../../api-gateway/iam/rules.js";
import { type ActingRole, roleClient, type RoleClientClass } from "../../../api-gateway/role-clients.js";
import { type ActionCall, callAction } from "../../../api-gateway/sdk-calls/index.js";
import { splitArn } from "../../../common/arns.js";
import { roleNameOf } from "../../../common/iam/roles.js";
import { locate } from "../../../common/regions.js";
import { digest } from "../../../crds/names.js";
import type { StatesContext } from "../context.js";
import type { Execution, Task } from "../interpreter/execution.js";
import { StateError, TASK_FAILED } from "../language/errors.js";
import { detached, patiently } from "./waiting.js";

export class Caller {
  constructor(
    readonly context: StatesContext,
    private readonly role: ActingRole,
  ) {}

  call(call: ActionCall): ReturnType<typeof callAction> {
    return patiently(this.context, () => callAction(this.context, this.role, call, this.context.signal));
  }

  client<Client>(Class: RoleClientClass<Client>): Client {
    return roleClient(this.context, this.role, Class);
  }

  /** For the calls with which Stackyard waits for a job. AWS is told of its end, and needs no permission for them. */
  unchecked(): Caller {
    return new Caller(this.context, { ...this.role, roleArn: undefined });
  }

  /** For what is then done through `unchecked`. */
  async authorize(need: Need): Promise<void> {
    const { roleArn = "", sessionName, assumedBy } = this.role;
    const principal = roleSession(this.context.location.accountId, {
      role: { name: roleNameOf(roleArn), sessionName },
      assumedBy,
    });
    // The task may have assumed a role of another account.
    const own = await this.context.forwarder.inAccount(this.context, this.context.location);
    await patiently(this.context, () => authorize(own, principal, [need]).then(() => true));
  }

  /** For stopping what a task that was cancelled had started. */
  detached(): Caller {
    return new Caller(detached(this.context), this.role);
  }
}

export async function callerFor(
  context: StatesContext,
  { start, head }: Execution,
  { id, phase, roleArn }: Task,
): Promise<Caller> {
  const sessionName = digest(head.arn, 32);
  // An express execution that is run again has new tasks.
  const once = phase === "calling" && (!start.isExpress || head.mapRunArn !== undefined) ? id : undefined;
  const own = new Caller(context, {
    roleArn: start.roleArn,
    sessionName,
    once,
    assumedBy: { service: "states", sourceArn: start.machineArn.split(":").slice(0, 7).join(":").replace(/\/.*/, "") },
  });
  if (roleArn === undefined) return own;
  await own
    .call({ service: "sts", action: "assumeRole", parameters: { RoleArn: roleArn, RoleSessionName: sessionName } })
    .catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
      const cause = `The role ${start.roleArn ?? ""} is not authorized to assume the task state's role, ${roleArn}.`;
      throw new StateError(TASK_FAILED, cause);
    });
  const location = locate(splitArn(roleArn).accountId, context.location.region);
  return new Caller({ ...context, location }, { roleArn, sessionName, once });
}
