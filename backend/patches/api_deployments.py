"""Adds the deployments of HTTP and WebSocket APIs, updates of their stages, and the lists that moto lacks.

What a deployment holds is kept by the gateway. See services/apigateway/v2/deployments.ts.
"""

import json
from collections.abc import Callable
from urllib.parse import unquote

from moto.apigatewayv2 import urls
from moto.apigatewayv2.exceptions import APIGatewayV2Error, BadRequestException
from moto.apigatewayv2.models import Api, Stage
from moto.apigatewayv2.responses import ApiGatewayV2Response
from moto.core.utils import iso_8601_datetime_without_milliseconds, utcnow
from moto.moto_api._internal import mock_random

from backend.patches.settings import keep
from backend.patches.tools import around, operation

#: The gateway knows this text. A stage of an earlier release lacks it, and serves the API's current routes.
NOT_DEPLOYED = "The stage has not been deployed."

for _path in (
    "deployments",
    "deployments/(?P<deployment_id>[^/]+)",
    "stages/(?P<stage_name>[^/]+)/accesslogsettings",
    "stages/(?P<stage_name>[^/]+)/routesettings/(?P<route_key>.+)",
):
    urls.url_paths[f"{{0}}/v2/apis/(?P<api_id>[^/]+)/{_path}$"] = ApiGatewayV2Response.dispatch


def _part(response: ApiGatewayV2Response, index: int) -> str:
    """Of the path after /v2/apis."""
    return unquote(response.path.split("/")[3 + index])


def _api(response: ApiGatewayV2Response) -> Api:
    return response.apigatewayv2_backend.get_api(_part(response, 0))


def _deployments(response: ApiGatewayV2Response) -> dict[str, dict[str, object]]:
    return dict(vars(_api(response)).get("deployments", {}))


def _deployment(response: ApiGatewayV2Response) -> dict[str, object]:
    found = _deployments(response).get(_part(response, 2))
    if found is None:
        error = APIGatewayV2Error("NotFoundException", f"Invalid deployment identifier specified {_part(response, 2)}")
        error.code = 404
        raise error
    return found


@operation(ApiGatewayV2Response, since=4)
def create_deployment(response: ApiGatewayV2Response) -> str:
    api, body = _api(response), json.loads(response.body or "{}")
    name, deployment_id = body.get("stageName"), mock_random.get_random_hex(6)
    if name and name not in api.stages:
        raise BadRequestException(f"Stage {name} does not exist")
    deployment = {
        "autoDeployed": False,
        "createdDate": iso_8601_datetime_without_milliseconds(utcnow()),
        "deploymentId": deployment_id,
        "deploymentStatus": "DEPLOYED",
        "description": body.get("description"),
    }
    vars(api)["deployments"] = _deployments(response) | {deployment_id: deployment}
    if name:
        api.stages[name].config["deploymentId"] = deployment_id
    return json.dumps(deployment)


@operation(ApiGatewayV2Response, since=4)
def get_deployment(response: ApiGatewayV2Response) -> str:
    return json.dumps(_deployment(response))


@operation(ApiGatewayV2Response, since=4)
def get_deployments(response: ApiGatewayV2Response) -> str:
    return json.dumps({"items": list(_deployments(response).values())})


@operation(ApiGatewayV2Response, since=4)
def update_deployment(response: ApiGatewayV2Response) -> str:
    deployment = _deployment(response)
    deployment["description"] = json.loads(response.body).get("description", deployment["description"])
    return json.dumps(deployment)


@operation(ApiGatewayV2Response, since=4)
def delete_deployment(response: ApiGatewayV2Response) -> str:
    deployment_id, api = _deployment(response)["deploymentId"], _api(response)
    del vars(api)["deployments"][deployment_id]
    for stage in api.stages.values():
        if stage.config.get("deploymentId") == deployment_id:
            del stage.config["deploymentId"]
    return "{}"


@around(Api, "create_stage", since=4)
def create_stage(original: Callable[..., Stage], api: Api, config: dict[str, object]) -> Stage:
    stage = original(api, config)
    vars(stage)["needs_deployment"] = True
    return stage


@around(Stage, "to_json")
def describe_stage(original: Callable[[Stage], dict[str, object]], stage: Stage) -> dict[str, object]:
    is_empty = vars(stage).get("needs_deployment") and not stage.auto_deploy and not stage.config.get("deploymentId")
    return original(stage) | ({"lastDeploymentStatusMessage": NOT_DEPLOYED} if is_empty else {})


@operation(ApiGatewayV2Response, since=4)
def update_stage(response: ApiGatewayV2Response) -> str:
    """Variables and routes' settings are merged, and an empty variable is removed."""
    stage, body = _api(response).get_stage(_part(response, 2)), json.loads(response.body)
    keep(stage, body, "accessLogSettings", "autoDeploy", "clientCertificateId", "defaultRouteSettings", "description")
    stage.route_settings = stage.route_settings | body.get("routeSettings", {})
    variables = stage.stage_variables | body.get("stageVariables", {})
    stage.stage_variables = {name: value for name, value in variables.items() if value != ""}
    if body.get("deploymentId"):
        stage.config["deploymentId"] = body["deploymentId"]
    stage.updated = utcnow()
    return json.dumps(stage.to_json())


@operation(ApiGatewayV2Response, since=4)
def delete_access_log_settings(response: ApiGatewayV2Response) -> str:
    _api(response).get_stage(_part(response, 2)).access_log_settings = None
    return "{}"


@operation(ApiGatewayV2Response, since=4)
def delete_route_settings(response: ApiGatewayV2Response) -> str:
    route_key = unquote(response.path.split("/", 7)[7])
    _api(response).get_stage(_part(response, 2)).route_settings.pop(route_key, None)
    return "{}"


@operation(ApiGatewayV2Response, since=5)
def get_authorizers(response: ApiGatewayV2Response) -> str:
    return json.dumps({"items": [one.to_json() for one in _api(response).authorizers.values()]})


@operation(ApiGatewayV2Response, since=4)
def get_models(response: ApiGatewayV2Response) -> str:
    return json.dumps({"items": [model.to_json() for model in _api(response).models.values()]})


@operation(ApiGatewayV2Response, since=4)
def get_route_responses(response: ApiGatewayV2Response) -> str:
    route = _api(response).get_route(_part(response, 2))
    return json.dumps({"items": [one.to_json() for one in route.route_responses.values()]})


@operation(ApiGatewayV2Response, since=4)
def update_route_response(response: ApiGatewayV2Response) -> str:
    found = _api(response).get_route(_part(response, 2)).get_route_response(_part(response, 4))
    keep(found, json.loads(response.body), "modelSelectionExpression", "responseModels", "routeResponseKey")
    return json.dumps(found.to_json())
