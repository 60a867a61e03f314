"""moto's AddPermission and RemovePermission, of SQS and SNS, crash on a policy that has a statement with no Sid."""

from collections.abc import Callable

from backend.patches.tools import around

type Statement = dict[str, object]


def tolerate_missing_ids(backend_class: type, find: Callable[..., object]) -> None:
    """`find` takes the backend and a queue's name or a topic's ARN, and returns what has the policy."""

    def patch(method: str, position: int) -> None:
        @around(backend_class, method, since=5)
        def with_ids(original: Callable[..., None], backend: object, *args: object, **kwargs: object) -> None:
            name = args[position] if len(args) > position else kwargs.get("queue_name", kwargs.get("topic_arn"))
            policy = vars(find(backend, name))["_policy_json"]
            written = policy.get("Statement", [])
            statements: list[Statement] = written if isinstance(written, list) else [written]
            policy["Statement"] = [{"Sid": None, **one} for one in statements]
            try:
                original(backend, *args, **kwargs)
            finally:
                for one in policy["Statement"]:
                    if one["Sid"] is None:
                        del one["Sid"]

    patch("add_permission", 1)
    patch("remove_permission", 0)
