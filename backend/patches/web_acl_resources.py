"""Adds ListResourcesForWebACL."""

import json
import re

from moto.core.common_types import TYPE_RESPONSE
from moto.wafv2.exceptions import WAFNonexistentItemException
from moto.wafv2.responses import WAFV2Response

from backend.patches.tools import operation

#: By the type of a resource, the service in its ARN.
SERVICES = {
    "AMPLIFY": "amplify",
    "API_GATEWAY": "apigateway",
    "APP_RUNNER_SERVICE": "apprunner",
    "APPLICATION_LOAD_BALANCER": "elasticloadbalancing",
    "APPSYNC": "appsync",
    "COGNITO_USER_POOL": "cognito-idp",
    "VERIFIED_ACCESS_INSTANCE": "ec2",
}


@operation(WAFV2Response, since=5)
def list_resources_for_web_acl(response: WAFV2Response) -> TYPE_RESPONSE:
    request = json.loads(response.body)
    acl = response.wafv2_backend.wacls.get(request["WebACLArn"])
    if acl is None:
        raise WAFNonexistentItemException
    service = SERVICES.get(request.get("ResourceType", "APPLICATION_LOAD_BALANCER"))
    arns = [arn for arn in dict.fromkeys(acl.associated_resources) if re.match(f"arn:[^:]+:{service}:", arn)]
    return 200, {"Content-Type": "application/json"}, json.dumps({"ResourceArns": arns})
