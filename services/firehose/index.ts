// Firehose is in the backend, except for deliveries to S3.
import { type AccessRules, actionNamed } from "../../api-gateway/iam/calls.js";
import type { Service } from "../../api-gateway/service.js";
import { regionalArn } from "../../common/arns.js";
import { textAt } from "../../common/values.js";
import { writeRecordsToS3 } from "./records.js";

const rules: AccessRules = {
  needs({ name, input, context }) {
    const stream = textAt(input, "DeliveryStreamName");
    const resource = stream && regionalArn(context.location, "firehose", `deliverystream/${stream}`);
    return [{ action: actionNamed("firehose", name), resource }];
  },
};

export const firehose: Service = {
  apis: { firehose: { interceptors: [writeRecordsToS3] } },
  access: { firehose: rules },
};
