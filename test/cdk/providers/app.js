// The three ways in which CDK apps come to have custom resources.
import { App, CfnOutput, CustomResource, Duration, RemovalPolicy, Stack } from "aws-cdk-lib";
import { PolicyStatement } from "aws-cdk-lib/aws-iam";
import { Code, Function as LambdaFunction, Runtime } from "aws-cdk-lib/aws-lambda";
import { Bucket } from "aws-cdk-lib/aws-s3";
import { AwsCustomResource, AwsCustomResourcePolicy, PhysicalResourceId, Provider } from "aws-cdk-lib/custom-resources";

const stack = new Stack(new App(), "Providers");
const word = stack.node.getContext("word");

const uploads = new Bucket(stack, "Uploads", { removalPolicy: RemovalPolicy.DESTROY, autoDeleteObjects: true });

const Name = "/providers/word";
const call = new AwsCustomResource(stack, "Call", {
  onUpdate: {
    service: "SSM",
    action: "putParameter",
    parameters: { Name, Value: word, Type: "String", Overwrite: true },
    physicalResourceId: PhysicalResourceId.of(Name),
  },
  onDelete: { service: "SSM", action: "deleteParameter", parameters: { Name } },
  policy: AwsCustomResourcePolicy.fromSdkCalls({ resources: AwsCustomResourcePolicy.ANY_RESOURCE }),
  installLatestAwsSdk: false,
});

const handlerFor = (name) =>
  new LambdaFunction(stack, name, {
    runtime: Runtime.NODEJS_22_X,
    handler: `index.${name}`,
    code: Code.fromAsset("handlers"),
    timeout: Duration.seconds(60),
  });
const isCompleteHandler = handlerFor("isComplete");
const polls = stack.formatArn({ service: "ssm", resource: "parameter/polls/*" });
isCompleteHandler.addToRolePolicy(new PolicyStatement({ actions: ["ssm:PutParameter"], resources: [polls] }));
const { serviceToken } = new Provider(stack, "Provider", {
  onEventHandler: handlerFor("onEvent"),
  isCompleteHandler,
  queryInterval: Duration.seconds(1),
  totalTimeout: Duration.seconds(4),
});
const slow = new CustomResource(stack, "Slow", { serviceToken, properties: { Word: word } });

new CfnOutput(stack, "Bucket", { value: uploads.bucketName });
new CfnOutput(stack, "Version", { value: call.getResponseField("Version") });
new CfnOutput(stack, "Shouted", { value: slow.getAttString("Shouted") });
