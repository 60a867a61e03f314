// Kinesis is in the backend. The gateway only knows what its calls need.
import { backendClient } from "../../api-gateway/backend/own-calls.js";
import { type AccessRules, actionNamed } from "../../api-gateway/iam/calls.js";
import { guardFrom } from "../../api-gateway/iam/rules.js";
import type { Service } from "../../api-gateway/service.js";
import { regionalArn } from "../../common/arns.js";
import { textAt } from "../../common/values.js";

const rules: AccessRules = {
  needs({ name, input, context }) {
    const stream = textAt(input, "StreamName");
    const arn = textAt(input, "StreamARN") ?? (stream && regionalArn(context.location, "kinesis", `stream/${stream}`));
    // A consumer's ARN begins with its stream's.
    const resource = textAt(input, "ConsumerARN") ?? textAt(input, "ResourceARN") ?? arn;
    return [
      {
        action: actionNamed("kinesis", name),
        resource,
        ...(name.includes("Consumer") && { resource: arn, isPartial: true }),
      },
    ];
  },
  async guardOf(context, ResourceARN) {
    const client = backendClient(context, "kinesis", (await import("@aws-sdk/client-kinesis")).Kinesis);
    return guardFrom(ResourceARN, (await client.getResourcePolicy({ ResourceARN })).Policy);
  },
  changesPolicies: /^(DeleteStream|(Put|Delete)ResourcePolicy)$/,
};

export const kinesis: Service = { access: { kinesis: rules } };
