// HTTP API → function → topic → queue → function → table.
import { App, CfnOutput, Duration, RemovalPolicy, Stack } from "aws-cdk-lib";
import { HttpApi, HttpMethod } from "aws-cdk-lib/aws-apigatewayv2";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import { AttributeType, TableV2 } from "aws-cdk-lib/aws-dynamodb";
import { Code, Function as LambdaFunction, Runtime } from "aws-cdk-lib/aws-lambda";
import { SqsEventSource } from "aws-cdk-lib/aws-lambda-event-sources";
import { Topic } from "aws-cdk-lib/aws-sns";
import { SqsSubscription } from "aws-cdk-lib/aws-sns-subscriptions";
import { Queue } from "aws-cdk-lib/aws-sqs";

const stack = new Stack(new App(), "Orders");

const table = new TableV2(stack, "Table", {
  partitionKey: { name: "id", type: AttributeType.STRING },
  removalPolicy: RemovalPolicy.DESTROY,
});
const topic = new Topic(stack, "Placed");
const queue = new Queue(stack, "Pending", {
  deadLetterQueue: { queue: new Queue(stack, "Failed"), maxReceiveCount: 3 },
});
topic.addSubscription(new SqsSubscription(queue, { rawMessageDelivery: true }));

const shared = { runtime: Runtime.NODEJS_22_X, code: Code.fromAsset("handlers"), timeout: Duration.seconds(20) };

const accept = new LambdaFunction(stack, "Accept", {
  ...shared,
  handler: "accept.handler",
  environment: { TOPIC_ARN: topic.topicArn },
});
topic.grantPublish(accept);

const store = new LambdaFunction(stack, "Store", {
  ...shared,
  handler: "store.handler",
  environment: { TABLE_NAME: table.tableName },
});
store.addEventSource(new SqsEventSource(queue));
table.grantWriteData(store);

const api = new HttpApi(stack, "Api");
api.addRoutes({
  path: "/orders",
  methods: [HttpMethod.POST],
  integration: new HttpLambdaIntegration("Accept", accept),
});

new CfnOutput(stack, "ApiUrl", { value: api.apiEndpoint });
new CfnOutput(stack, "TableName", { value: table.tableName });
