"""Adds UpdateServer, ListUsers and the calls for tags, and refuses a user of a server that does not exist."""

import json
from collections.abc import Callable

from botocore import xform_name
from moto.transfer.exceptions import ServerNotFound
from moto.transfer.responses import TransferResponse
from moto.transfer.types import Server

from backend.patches.settings import describe_remembered, keep, remember
from backend.patches.tools import around, is_before, operation

SETTINGS = (
    "Certificate",
    "EndpointType",
    "IdentityProviderType",
    "LoggingRole",
    "PostAuthenticationLoginBanner",
    "PreAuthenticationLoginBanner",
    "Protocols",
    "SecurityPolicyName",
    "StructuredLogDestinations",
)
#: moto stores these with their members' names in snake case.
STRUCTURES = ("EndpointDetails", "IdentityProviderDetails", "ProtocolDetails", "S3StorageOptions", "WorkflowDetails")


def _server(response: TransferResponse, member: str = "ServerId") -> Server:
    server_id = response._get_param(member).rpartition(":server/")[2]
    if server_id not in response.transfer_backend.servers:
        raise ServerNotFound(server_id)
    return response.transfer_backend.servers[server_id]


def _in_snake_case(value: object) -> object:
    if isinstance(value, dict):
        return {xform_name(name).replace("as_2", "as2"): _in_snake_case(one) for name, one in value.items()}
    return [_in_snake_case(one) for one in value] if isinstance(value, list) else value


def _remember(server: Server, request: dict[str, object]) -> None:
    remember(server, request, "IpAddressType")
    # moto knows only some of its members.
    if not is_before(3):
        remember(server, request, "ProtocolDetails")


describe_remembered(Server, "to_dict")


@around(TransferResponse, "create_server", since=1)
def create_server(original: Callable[[TransferResponse], str], response: TransferResponse) -> str:
    answer = original(response)
    server = response.transfer_backend.servers[json.loads(answer)["ServerId"]]
    _remember(server, json.loads(response.body))
    return answer


@around(TransferResponse, "create_user", since=1)
def create_user(original: Callable[[TransferResponse], str], response: TransferResponse) -> str:
    _server(response)
    return original(response)


@operation(TransferResponse, since=1)
def update_server(response: TransferResponse) -> str:
    server, request = _server(response), json.loads(response.body)
    keep(server, request, *SETTINGS)
    keep(server, {name: _in_snake_case(request.get(name)) for name in STRUCTURES}, *STRUCTURES)
    _remember(server, request)
    if server.endpoint_type == "PUBLIC":
        server.endpoint_details = {}
    return json.dumps({"ServerId": server.server_id})


@operation(TransferResponse, since=1)
def tag_resource(response: TransferResponse) -> str:
    server = _server(response, "Arn")
    server.tags = list({tag["Key"]: tag for tag in server.tags + response._get_param("Tags")}.values())
    return "{}"


@operation(TransferResponse, since=1)
def untag_resource(response: TransferResponse) -> str:
    server = _server(response, "Arn")
    server.tags = [tag for tag in server.tags if tag["Key"] not in response._get_param("TagKeys")]
    return "{}"


@operation(TransferResponse, since=1)
def list_tags_for_resource(response: TransferResponse) -> str:
    server = _server(response, "Arn")
    return json.dumps({"Arn": server.arn, "Tags": server.tags})


@operation(TransferResponse, since=5)
def list_users(response: TransferResponse) -> str:
    server = _server(response)
    members = ("Arn", "HomeDirectory", "HomeDirectoryType", "Role", "UserName")
    users = [{name: user.to_dict().get(name) for name in members} for user in server._users]
    return json.dumps({"ServerId": server.server_id, "Users": users})
