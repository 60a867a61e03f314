import { SFN } from "@aws-sdk/client-sfn";
import { expect, test } from "vitest";
import { eventually } from "../support/account.js";
import { BackendAccount } from "./backend-account.js";

const DEFINITION = `
StartAt: Double
States:
  Double:
    Type: Task
    Resource: arn:aws:states:::lambda:invoke
    Parameters: { FunctionName: "\${Function}", Payload.$: $ }
    OutputPath: $.Payload
    Next: Enough
  Enough:
    Type: Choice
    Choices: [{ Variable: $.n, NumericLessThan: 10, Next: Double }]
    Default: Report
  Report:
    Type: Task
    Resource: arn:aws:states:::sqs:sendMessage
    Parameters: { QueueUrl: "\${Queue}", MessageBody.$: $ }
    ResultPath: null
    End: true
`;

test.concurrent.for([
  [3, 12],
  [5, 10],
])("a state machine from S3 uses its own account's function and queue, from %i to %i", async ([from, to]) => {
  const account = new BackendAccount();
  const queue = await account.queue("results");
  await account.s3.createBucket({ Bucket: "assets" });
  await account.s3.putObject({ Bucket: "assets", Key: "machine.yaml", Body: DEFINITION });
  const Properties = {
    RoleArn: account.role,
    DefinitionS3Location: { Bucket: "assets", Key: "machine.yaml" },
    DefinitionSubstitutions: { Function: { Ref: "Doubler" }, Queue: queue.url },
  };
  await account.create("app", {
    Resources: {
      Doubler: account.inline("exports.handler = async ({ n }) => ({ n: n * 2 });"),
      Machine: { Type: "AWS::StepFunctions::StateMachine", Properties },
    },
  });

  const stateMachineArn = (await account.resources("app")).Machine!.PhysicalResourceId;
  const { executionArn } = await account
    .client(SFN)
    .startExecution({ stateMachineArn, input: JSON.stringify({ n: from }) });
  const ended = await eventually(
    async () => {
      const execution = await account.client(SFN).describeExecution({ executionArn });
      expect(execution.status).not.toBe("RUNNING");
      return execution;
    },
    40_000,
    300,
  );
  expect([ended.status, ended.cause, JSON.parse(ended.output ?? "null")]).toEqual(["SUCCEEDED", undefined, { n: to }]);
  expect((await account.receive(queue.url, 1))[0]!.json).toEqual({ n: to });
});
