import { type AccessRules, actionNamed } from "../../api-gateway/iam/calls.js";
import { given, guardFrom, tagsIn } from "../../api-gateway/iam/rules.js";
import { textAt } from "../../common/values.js";
import { snsClient, topicAt } from "./attributes.js";

export const snsAccess: AccessRules = {
  needs({ name, input }) {
    // Its token is what allows it.
    if (name === "ConfirmSubscription") return [];
    const action = actionNamed("sns", name.replace(/Batch$/, ""));
    const arn = textAt(input, "TopicArn") ?? textAt(input, "TargetArn") ?? textAt(input, "ResourceArn");
    const keys = { "sns:protocol": given(input.Protocol), "sns:endpoint": given(input.Endpoint) };
    // A device's ARN is authorized by its application's.
    return [{ action, resource: arn?.includes("/") ? undefined : arn, keys }];
  },
  async guardOf(context, arn) {
    const topic = await topicAt(context, arn);
    return topic && guardFrom(arn, topic.Policy);
  },
  tagsOf: async (context, ResourceArn) =>
    tagsIn((await (await snsClient(context)).listTagsForResource({ ResourceArn })).Tags),
  changesPolicies: /^(CreateTopic|DeleteTopic|SetTopicAttributes|AddPermission|RemovePermission)$/,
};
