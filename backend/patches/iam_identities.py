"""Keeps a user's permissions boundary, counts a boundary's uses, and changes a group's path without its name.

It also tells the gateway a user's secret key, with which that verifies signatures.
"""

import json
from collections.abc import Callable

from moto.core.responses import ActionResult, EmptyResult
from moto.iam.models import IAMBackend, ManagedPolicy, iam_backends
from moto.iam.responses import IamResponse

from backend.call_context import require_context
from backend.patches.tools import around, is_gateway_call, operation, private_operation


def _set_boundary(response: IamResponse) -> None:
    arn = response._get_param("PermissionsBoundary")
    boundary = {"PermissionsBoundaryType": "PermissionsBoundaryPolicy", "PermissionsBoundaryArn": arn}
    vars(response.backend.get_user(response._get_param("UserName")))["permissions_boundary"] = boundary if arn else None


@around(IamResponse, "create_user", since=1)
def create_user(original: Callable[..., ActionResult], response: IamResponse) -> ActionResult:
    result = original(response)
    _set_boundary(response)
    return result


@operation(IamResponse, since=1)
def put_user_permissions_boundary(response: IamResponse) -> ActionResult:
    _set_boundary(response)
    return EmptyResult()


@operation(IamResponse, since=1)
def delete_user_permissions_boundary(response: IamResponse) -> ActionResult:
    _set_boundary(response)
    return EmptyResult()


def _set_client(response: IamResponse, *, is_member: bool) -> ActionResult:
    """Changes the audiences of an OpenID Connect provider."""
    provider = response.backend.get_open_id_connect_provider(response._get_param("OpenIDConnectProviderArn"))
    client = response._get_param("ClientID")
    others = [one for one in provider.client_id_list if one != client]
    provider.client_id_list = [*others, client] if is_member else others
    return EmptyResult()


@operation(IamResponse, since=1)
def add_client_id_to_open_id_connect_provider(response: IamResponse) -> ActionResult:
    return _set_client(response, is_member=True)


@operation(IamResponse, since=1)
def remove_client_id_from_open_id_connect_provider(response: IamResponse) -> ActionResult:
    return _set_client(response, is_member=False)


def _uses_as_boundary(policy: ManagedPolicy) -> int:
    backend = iam_backends[require_context().account.id][policy.partition]
    of_users = [vars(user).get("permissions_boundary") or {} for user in backend.users.values()]
    of_roles = [role.permissions_boundary_arn for role in backend.roles.values()]
    return [*of_roles, *(one.get("PermissionsBoundaryArn") for one in of_users)].count(policy.arn)


setattr(ManagedPolicy, "permissions_boundary_usage_count", property(_uses_as_boundary))


@around(IAMBackend, "update_group", since=1)
def update_group(
    original: Callable[..., None], backend: IAMBackend, name: str, new_name: str | None, new_path: str | None
) -> None:
    original(backend, name, new_name, new_path)
    if new_path and not new_name:
        backend.get_group(name).path = new_path


@around(IamResponse, "parse_parameters")
def parse_parameters(original: Callable[..., None], response: IamResponse, request: object) -> None:
    """A private operation has no model to be parsed by."""
    if not is_gateway_call(response):
        original(response, request)


@private_operation(IamResponse, since=0)
def get_stackyard_secret_key(response: IamResponse) -> str:
    request = json.loads(response.body)
    user = response.backend.users.get(request["UserName"])
    keys = {key.access_key_id: key.secret_access_key for key in (user.access_keys if user else [])}
    return json.dumps({"Secret": keys.get(request["AccessKeyId"])})
