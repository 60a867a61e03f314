import { Lambda } from "@aws-sdk/client-lambda";
import type { Case } from "../case.js";
import { arnLike, FIRST_TAGS, getAtt, keysOf, needed, ref, ROLE_ARN, SECOND_TAGS, UUID } from "../shared.js";

const Handler = needed("Lambda::Function", {
  Role: ROLE_ARN,
  Runtime: "nodejs20.x",
  Handler: "index.handler",
  Code: { ZipFile: "exports.handler = async () => {};" },
});
const mapping = { FunctionName: ref("Handler"), EventSourceArn: getAtt("Queue") };

export default [
  {
    type: "AWS::Lambda::EventSourceMapping",
    needs: { Handler, Queue: needed("SQS::Queue") },
    ref: new RegExp(`^${UUID}$`),
    attributes: { EventSourceMappingArn: arnLike("lambda", `event-source-mapping:${UUID}`) },
    async observe({ client, id }) {
      const found = await client(Lambda).getEventSourceMapping({ UUID: id });
      return {
        ...found,
        tags: keysOf((await client(Lambda).listTags({ Resource: found.EventSourceMappingArn })).Tags),
      };
    },
    states: [
      [
        { ...mapping, BatchSize: 1, Enabled: false, Tags: FIRST_TAGS },
        { BatchSize: 1, State: "Disabled", tags: ["a"] },
      ],
      [
        { ...mapping, Tags: SECOND_TAGS },
        { BatchSize: 10, State: "Enabled", tags: ["b"] },
      ],
    ],
  },
] satisfies Case[];
