import { SFN } from "@aws-sdk/client-sfn";
import { expect, test } from "vitest";
import { sequence, task } from "../stepfunctions/support.js";
import { permitted } from "../support/policies.js";
import { newTenant } from "./support.js";

test("a task acts in another account only as a role that trusts its machine's", async () => {
  const [own, other] = await Promise.all([newTenant(), newTenant()]);
  const roleArn = await own.role({ Service: "states.amazonaws.com" }, permitted("sts:AssumeRole"));
  const [trusting, closed] = await Promise.all([other.role({ AWS: roleArn }), other.role({ AWS: other.id })]);
  const who = task("aws-sdk:sts:getCallerIdentity", {}, { Credentials: { "RoleArn.$": "$" }, OutputPath: "$.Account" });
  const sfn = own.client(SFN);
  const { stateMachineArn } = await sfn.createStateMachine({
    name: "who",
    type: "EXPRESS",
    roleArn,
    definition: JSON.stringify(sequence({ who })),
  });
  const run = (role: string) => sfn.startSyncExecution({ stateMachineArn, input: JSON.stringify(role) });
  expect(await run(trusting)).toMatchObject({ status: "SUCCEEDED", output: `"${other.id}"` });
  expect(await run(closed)).toMatchObject({
    error: "States.TaskFailed",
    cause: expect.stringContaining("not authorized to assume"),
  });
});
