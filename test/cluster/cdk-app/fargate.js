// What the CDK's own constructs make of a database and a service that reads its secret.
import { App, CfnOutput, Duration, LegacyStackSynthesizer, RemovalPolicy, Stack } from "aws-cdk-lib";
import { Vpc } from "aws-cdk-lib/aws-ec2";
import * as ecs from "aws-cdk-lib/aws-ecs";
import { DatabaseInstance, DatabaseInstanceEngine } from "aws-cdk-lib/aws-rds";

// It needs no bootstrapping.
const stack = new Stack(new App(), "Fargate", { synthesizer: new LegacyStackSynthesizer() });
const vpc = new Vpc(stack, "Vpc", { natGateways: 1 });
const engine = DatabaseInstanceEngine.POSTGRES;
const database = new DatabaseInstance(stack, "Database", { vpc, engine, removalPolicy: RemovalPolicy.DESTROY });

const field = (name) => ecs.Secret.fromSecretsManager(database.secret, name);
const taskDefinition = new ecs.FargateTaskDefinition(stack, "Task");
taskDefinition.addContainer("app", {
  image: ecs.ContainerImage.fromRegistry("local.test/servers:test"),
  command: ["-c", "psql -c 'CREATE TABLE IF NOT EXISTS made ()' && touch /tmp/done && exec sleep 86400"],
  secrets: { PGHOST: field("host"), PGUSER: field("username"), PGPASSWORD: field("password") },
  healthCheck: { command: ["test -f /tmp/done"] },
  stopTimeout: Duration.seconds(2),
});
const cluster = new ecs.Cluster(stack, "Cluster", { vpc });
database.connections.allowDefaultPortFrom(
  new ecs.FargateService(stack, "Service", { cluster, taskDefinition, minHealthyPercent: 100 }),
);

new CfnOutput(stack, "Secret", { value: database.secret.secretArn });
