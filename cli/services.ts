// Slow to import, so `stackyard dev` loads this while the API server starts.
import { type GatewayOptions, startGateway as start } from "../api-gateway/index.js";
import type { Service, ServiceOptions } from "../api-gateway/service.js";
import { OPEN } from "../crds/credentials/auth.js";
import { BACKEND_TYPES } from "../provisioners/backend/types.js";
import type { Surroundings } from "../runner/surroundings.js";
import { apiGateway } from "../services/apigateway/index.js";
import { appSync } from "../services/appsync/index.js";
import { cloudControl } from "../services/cloudcontrol/index.js";
import { cloudFront } from "../services/cloudfront/index.js";
import { cloudTrail } from "../services/cloudtrail/index.js";
import { cloudWatch } from "../services/cloudwatch/index.js";
import { codePipeline } from "../services/codepipeline/index.js";
import { cognito } from "../services/cognito/index.js";
import { describeOverlays } from "../services/describe-overlays/index.js";
import { dynamoDb } from "../services/dynamodb/index.js";
import { ec2 } from "../services/ec2/index.js";
import { ecr } from "../services/ecr/index.js";
import { eventBridge } from "../services/eventbridge/index.js";
import { firehose } from "../services/firehose/index.js";
import { iam } from "../services/iam/index.js";
import { kinesis } from "../services/kinesis/index.js";
import { kms } from "../services/kms/index.js";
import { lambda } from "../services/lambda/index.js";
import { ChildRunners } from "../services/lambda/runners/child.js";
import type { Runners } from "../services/lambda/runners/function-pods.js";
import { logs } from "../services/logs/index.js";
import { organizations } from "../services/organizations/index.js";
import { pipes } from "../services/pipes/index.js";
import { route53 } from "../services/route53/index.js";
import { s3 } from "../services/s3/index.js";
import type { S3Settings } from "../services/s3/store.js";
import { secretsManager } from "../services/secretsmanager/index.js";
import { sns } from "../services/sns/index.js";
import { sqs } from "../services/sqs/index.js";
import { ssm } from "../services/ssm/index.js";
import { stepFunctions } from "../services/stepfunctions/index.js";
import { sts } from "../services/sts/index.js";
import { archiveRoutes } from "./account/archive/routes.js";
import { RuntimeInstaller } from "./runtimes/installer.js";
import type { RuntimeSettings } from "./runtimes/settings.js";

export interface ServiceSettings extends ServiceOptions {
  s3: S3Settings;
  /** Without one, runners are child processes. */
  runners?: Runners;
  runtimes: RuntimeSettings;
  /** Only under `stackyard dev`. */
  surroundings?: Surroundings;
  /** Tells the user of an install that takes a while. */
  say: (line: string) => void;
}

/** Routes and unsigned requests are tried in this order. S3 is last, as it takes any unsigned request with a path. */
async function allServices(options: ServiceSettings): Promise<Service[]> {
  return [
    apiGateway,
    appSync,
    cloudControl,
    cloudFront,
    cloudTrail,
    cloudWatch,
    codePipeline,
    cognito,
    describeOverlays,
    dynamoDb,
    ec2,
    ecr,
    eventBridge,
    firehose,
    iam,
    kinesis,
    kms,
    lambda(
      options,
      options.runners ?? new ChildRunners(options.runtimes, options.surroundings),
      new RuntimeInstaller(options.runtimes, options.say),
    ),
    logs(),
    organizations,
    pipes,
    route53,
    secretsManager,
    sns,
    sqs,
    ssm,
    stepFunctions(options),
    sts,
    await s3(options, options.s3),
  ];
}

export async function startGateway(
  options: Omit<GatewayOptions, "services" | "hostNames" | "signingNameOf"> & ServiceSettings,
): ReturnType<typeof start> {
  const publicHost = URL.parse(options.publicUrl ?? "")?.hostname ?? [];
  const hostNames = options.s3.hostNames.concat(publicHost);
  return start({
    ...options,
    services: [
      archiveRoutes(options.client, (options.auth ?? OPEN).signingKey),
      ...(await allServices({ ...options, s3: { ...options.s3, hostNames } })),
    ],
    hostNames,
    // The gateway knows nothing of provisioners, so it is told which service each type belongs to.
    signingNameOf: (type) => BACKEND_TYPES.get(type)?.signingName,
  });
}
