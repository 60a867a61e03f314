"""What we change in moto, a file for each subject.

Importing all of moto takes many seconds, so a patch is imported only once the module that it changes has been.
"""

import importlib
from types import ModuleType

from backend.patches import imports, repeatable

#: Maps a moto module to the file here that patches it.
PATCHES = {
    "moto.acm.responses": "acm",
    "moto.apigateway": "api_models",
    "moto.apigateway.responses": "apigateway",
    "moto.apigateway.urls": "apigateway_tags",
    "moto.apigatewayv2": "api_domains",
    "moto.apigatewayv2.responses": "apigatewayv2",
    "moto.apigatewayv2.urls": "api_deployments",
    "moto.applicationautoscaling.responses": "scalable_targets",
    "moto.applicationautoscaling.urls": "predictive_policies",
    "moto.appsync": "graphql_resolvers",
    "moto.appsync.models": "appsync",
    "moto.appsync.urls": "graphql_settings",
    "moto.autoscaling.responses": "lifecycle_hooks",
    "moto.autoscaling.urls": "autoscaling",
    "moto.backup.urls": "backup",
    "moto.batch.urls": "batch",
    "moto.cloudfront.urls": "cloudfront",
    "moto.cloudtrail.models": "cloudtrail",
    "moto.cloudtrail.responses": "trail_settings",
    "moto.cloudwatch.responses": "cloudwatch",
    "moto.cloudwatch.urls": "composite_alarms",
    "moto.codebuild.responses": "codebuild",
    "moto.codepipeline.models": "codepipeline",
    "moto.codepipeline.responses": "stage_transitions",
    "moto.cognitoidp.models": "cognito",
    "moto.cognitoidp.responses": "cognito_updates",
    "moto.cognitoidp.urls": "resource_servers",
    "moto.config.models": "config",
    "moto.core.common_models": "isolation",
    "moto.core.responses": "responses",
    "moto.dynamodb.responses": "partiql",
    "moto.dynamodb.urls": "dynamodb",
    "moto.dynamodbstreams.models": "dynamodb_streams",
    "moto.ec2": "ec2_instances",
    "moto.ec2.models": "ec2",
    "moto.ec2.responses": "ec2_calls",
    "moto.ec2.responses.dhcp_options": "dhcp_options",
    "moto.ec2.responses.security_groups": "foreign_groups",
    "moto.ec2.responses.transit_gateways": "transit_gateways",
    "moto.ec2.responses.vpc_peering_connections": "peering_options",
    "moto.ec2.responses.vpcs": "prefix_lists",
    "moto.ec2.urls": "ec2_networks",
    "moto.ecs.urls": "ecs",
    "moto.efs.urls": "efs",
    "moto.eks.urls": "eks",
    "moto.elasticache.responses": "cache_subnet_groups",
    "moto.elasticache.urls": "elasticache",
    "moto.elbv2.responses": "load_balancers",
    "moto.es.urls": "search_domains",
    "moto.events": "event_archives",
    "moto.events.models": "eventbridge",
    "moto.events.responses": "event_buses",
    "moto.events.urls": "event_settings",
    "moto.firehose.models": "firehose",
    "moto.iam": "service_linked_roles",
    "moto.iam.models": "iam",
    "moto.iam.responses": "iam_identities",
    "moto.iam.urls": "server_certificates",
    "moto.iot.responses": "iot",
    "moto.kinesis.models": "kinesis",
    "moto.kinesis.responses": "stream_limits",
    "moto.kinesis.urls": "stream_consumers",
    "moto.kms.responses": "kms",
    "moto.logs.models": "logs",
    "moto.logs.responses": "log_groups",
    "moto.moto_api._internal.managed_state_model": "statuses",
    "moto.rds.models": "rds_engines",
    "moto.rds.responses": "rds",
    "moto.redshift.urls": "redshift",
    "moto.resourcegroups.urls": "resource_groups",
    "moto.route53.responses": "health_checks",
    "moto.route53.urls": "route53",
    "moto.s3.models": "s3",
    "moto.scheduler.responses": "scheduler",
    "moto.servicediscovery.responses": "cloud_map",
    "moto.sesv2.urls": "ses",
    "moto.shield.models": "shield",
    "moto.sns": "sns_http",
    "moto.sns.models": "sns",
    "moto.sns.responses": "sns_attributes",
    "moto.sqs.models": "sqs",
    "moto.sqs.responses": "sqs_tags",
    "moto.stepfunctions.models": "stepfunctions",
    "moto.stepfunctions.responses": "state_machine_revisions",
    "moto.stepfunctions.urls": "activities",
    "moto.swf.models.workflow_execution": "swf",
    "moto.transfer.urls": "transfer",
    "moto.wafv2.models": "wafv2",
    "moto.wafv2.responses": "web_acl_settings",
    "moto.wafv2.urls": "web_acl_resources",
}


def _patch(module: ModuleType) -> None:
    repeatable.redirect_sources(module)
    if module.__name__ in PATCHES:
        importlib.import_module(f"{__name__}.{PATCHES[module.__name__]}")


def install() -> None:
    """Call this before moto is imported."""
    imports.after_each_moto_module(_patch)
    repeatable.redirect_keys_and_ids()
    importlib.import_module(f"{__name__}.threads")
