"""Keeps a GraphQL API's data sources, functions and resolvers, which moto lacks. The gateway checks and runs them."""

import json
import string
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from moto.appsync import urls
from moto.appsync.exceptions import AppSyncExceptions
from moto.appsync.models import GraphqlAPI, GraphqlAPIKey
from moto.appsync.responses import AppSyncResponse
from moto.moto_api._internal import mock_random

from backend.patches.tools import around, is_gateway_call, operation

type Item = dict[str, object]

for path in ("datasources", "datasources/(?P<name>[^/]+)", "functions", "functions/(?P<functionId>[^/]+)", "types"):
    urls.url_paths[f"{{0}}/v1/apis/(?P<apiId>[^/]+)/{path}$"] = AppSyncResponse.dispatch
urls.url_paths["{0}/v1/apis/(?P<apiId>[^/]+)/functions/(?P<functionId>[^/]+)/resolvers$"] = AppSyncResponse.dispatch


class Refusal(AppSyncExceptions):
    def __init__(self, message: str, code: int = 400) -> None:
        super().__init__("NotFoundException" if code == 404 else "BadRequestException", message)
        self.code = code
        self.description = json.dumps({"message": message})


@dataclass(frozen=True)
class Kind:
    #: The member of an answer that has one, and that has a list.
    one: str
    many: str
    #: The members that identify one within its API, and their place in its ARN.
    keys: tuple[str, ...]
    path: str
    arn: str
    missing: str


SOURCE = Kind("dataSource", "dataSources", ("name",), "datasources/{}", "dataSourceArn", "Data source not found")
FUNCTION = Kind(
    "functionConfiguration", "functions", ("functionId",), "functions/{}", "functionArn", "Function not found"
)
RESOLVER = Kind(
    "resolver", "resolvers", ("typeName", "fieldName"), "types/{}/resolvers/{}", "resolverArn", "No resolver found."
)


def _random_id() -> str:
    return "".join(mock_random.choice(string.ascii_lowercase + string.digits) for _ in range(26))


def _api(response: AppSyncResponse) -> GraphqlAPI:
    return response.appsync_backend.get_graphql_api(response.path.split("/")[3])


def _items(api: GraphqlAPI, kind: Kind) -> dict[str, Item]:
    """By path. An API from an earlier release has no such attribute, and a read must not add it."""
    return cast("dict[str, Item]", vars(api).get(f"_{kind.many}", {}))


def _require(api: GraphqlAPI, kind: Kind, *keys: object) -> Item:
    item = _items(api, kind).get(kind.path.format(*keys))
    if item is None:
        raise Refusal(kind.missing, 404)
    return item


def _addressed(response: AppSyncResponse, kind: Kind) -> Item:
    return _require(_api(response), kind, *response.path.split("/")[5::2])


def _functions_of(resolver: Item) -> list[str]:
    return cast("dict[str, list[str]]", resolver.get("pipelineConfig") or {}).get("functions", [])


def _users_of(api: GraphqlAPI, function: Item) -> list[Item]:
    return [one for one in _items(api, RESOLVER).values() if function["functionId"] in _functions_of(one)]


def _put(response: AppSyncResponse, kind: Kind, given: Item, if_taken: str | None = None) -> str:
    api = _api(response)
    item: Item = ({"kind": "UNIT"} if kind is RESOLVER else {}) | json.loads(response.body) | given
    path = kind.path.format(*(item.get(key) for key in kind.keys))
    if if_taken and path in _items(api, kind):
        raise Refusal(if_taken)
    if item.get("dataSourceName"):
        _require(api, SOURCE, item["dataSourceName"])
    for function_id in _functions_of(item):
        _require(api, FUNCTION, function_id)
    item[kind.arn] = f"{api.arn}/{path}"
    vars(api).setdefault(f"_{kind.many}", {})[path] = item
    return json.dumps({kind.one: item})


def _page(response: AppSyncResponse, kind: Kind, items: list[Item]) -> str:
    token, size = (response.querystring.get(name, ["0"])[0] for name in ("nextToken", "maxResults"))
    if not (token.isdecimal() and size.isdecimal()):
        raise Refusal("The nextToken or maxResults is not valid.")
    end = int(token) + (int(size) or 25)
    return json.dumps({kind.many: items[int(token) : end], "nextToken": str(end) if end < len(items) else None})


def _add_operations(kind: Kind, name: str) -> None:
    def get(response: AppSyncResponse) -> str:
        return json.dumps({kind.one: _addressed(response, kind)})

    def update(response: AppSyncResponse) -> str:
        current = _addressed(response, kind)
        return _put(response, kind, {key: current[key] for key in kind.keys})

    def delete(response: AppSyncResponse) -> str:
        api, item = _api(response), _addressed(response, kind)
        if kind is FUNCTION and _users_of(api, item):
            raise Refusal("Cannot delete a function which is currently used by a resolver")
        del _items(api, kind)[kind.path.format(*(item[key] for key in kind.keys))]
        return "{}"

    def list_all(response: AppSyncResponse) -> str:
        within = response.path.split("/")[5] if kind is RESOLVER else None
        items = _items(_api(response), kind).values()
        return _page(response, kind, [item for item in items if item.get("typeName") == within])

    served = {f"get_{name}": get, f"update_{name}": update, f"delete_{name}": delete, f"list_{name}s": list_all}
    for operation_name, serve in served.items():
        serve.__name__ = operation_name
        operation(AppSyncResponse, since=4)(serve)


_add_operations(SOURCE, "data_source")
_add_operations(FUNCTION, "function")
_add_operations(RESOLVER, "resolver")


@operation(AppSyncResponse, since=4)
def create_data_source(response: AppSyncResponse) -> str:
    return _put(response, SOURCE, {}, f"Data source with name {json.loads(response.body).get('name')} already exists")


@operation(AppSyncResponse, since=4)
def create_function(response: AppSyncResponse) -> str:
    return _put(response, FUNCTION, {"functionId": _random_id()})


@operation(AppSyncResponse, since=4)
def create_resolver(response: AppSyncResponse) -> str:
    return _put(
        response, RESOLVER, {"typeName": response.path.split("/")[5]}, "Only one resolver is allowed per field."
    )


@operation(AppSyncResponse, since=4)
def list_resolvers_by_function(response: AppSyncResponse) -> str:
    api = _api(response)
    return _page(response, RESOLVER, _users_of(api, _require(api, FUNCTION, response.path.split("/")[5])))


@operation(AppSyncResponse, since=5)
def list_types(response: AppSyncResponse) -> str:
    """The object types, which are those that can have resolvers."""
    api = _api(response)
    defined = [one.name.value for one in api.graphql_schema.types] if api.graphql_schema else []
    names = dict.fromkeys([*defined, *(one["typeName"] for one in _items(api, RESOLVER).values())])
    return json.dumps({"types": [{"name": name, "arn": f"{api.arn}/types/{name}"} for name in names]})


@around(GraphqlAPIKey, "__init__", since=4)
def create_key(original: Callable[..., None], key: GraphqlAPIKey, *args: object, **kwargs: object) -> None:
    """moto's six hex digits could be guessed."""
    original(key, *args, **kwargs)
    key.key_id = f"da2-{_random_id()}"


@around(AppSyncResponse, "get_graphql_api")
def with_definition(original: Callable[[AppSyncResponse], str], response: AppSyncResponse) -> str:
    """The gateway gets all that it needs for a query in one read. See services/appsync/definition.ts."""
    if not is_gateway_call(response):
        return original(response)
    api = _api(response)
    definition = {
        "settings": api.to_json(),
        "sdl": api.graphql_schema.definition if api.graphql_schema else None,
        "keys": [key.to_json() for key in api.list_api_keys()],
        "env": vars(api).get("environment_variables", {}),
    }
    return json.dumps(definition | {kind.many: [*_items(api, kind).values()] for kind in (SOURCE, FUNCTION, RESOLVER)})
