// An app whose context says how far it has come.
import { App, Duration, RemovalPolicy, Stack } from "aws-cdk-lib";
import { Distribution } from "aws-cdk-lib/aws-cloudfront";
import { S3BucketOrigin } from "aws-cdk-lib/aws-cloudfront-origins";
import { Code, Function as LambdaFunction, Runtime } from "aws-cdk-lib/aws-lambda";
import { Bucket } from "aws-cdk-lib/aws-s3";
import { BucketDeployment, Source } from "aws-cdk-lib/aws-s3-deployment";
import { Queue } from "aws-cdk-lib/aws-sqs";
import { Topic } from "aws-cdk-lib/aws-sns";

const app = new App();
const flag = (name) => app.node.tryGetContext(name);

const main = new Stack(app, "Main");
const storage = new Stack(app, "Storage");
// Once `split` declares it, this stack is empty until the refactor.
const alerting = flag("split") && new Stack(app, "Alerting");
new Topic(flag("refactored") ? alerting : storage, "Alerts");

const queue = new Queue(main, flag("refactored") ? "Tasks" : "Jobs", {
  visibilityTimeout: Duration.seconds(Number(flag("timeout") ?? 30)),
});
if (flag("imported"))
  new Bucket(flag("refactored") ? storage : main, "Archive", { removalPolicy: RemovalPolicy.DESTROY });
new LambdaFunction(main, "Worker", {
  functionName: "worker",
  runtime: Runtime.NODEJS_22_X,
  handler: "index.handler",
  code: Code.fromInline(`exports.handler = async () => "${flag("word") ?? "hello"}";`),
  environment: { QUEUE: queue.queueUrl },
});

if (flag("page")) {
  const site = new Stack(app, "Site");
  const pages = new Bucket(site, "Pages", {
    bucketName: "pages",
    removalPolicy: RemovalPolicy.DESTROY,
    autoDeleteObjects: true,
  });
  const defaultBehavior = { origin: S3BucketOrigin.withOriginAccessControl(pages) };
  new BucketDeployment(site, "Deployment", {
    sources: [Source.data(`${flag("page")}.html`, `<h1>${pages.bucketName}</h1>`)],
    destinationBucket: pages,
    distribution: new Distribution(site, "Cdn", { defaultBehavior }),
  });
}
