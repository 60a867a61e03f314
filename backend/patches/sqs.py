"""Long polls that do not hold the account's lock, FIFO order, attribute name wildcards, and RedriveAllowPolicy."""

from collections.abc import Callable

from moto.core.utils import unix_time
from moto.sqs import models
from moto.sqs.models import Message, Queue, SQSBackend

from backend.call_context import LongPoll, require_context
from backend.patches.statement_ids import tolerate_missing_ids
from backend.patches.tools import around, instead_of, is_before


def _drop_expired(queue: Queue) -> None:
    """Removes expired messages. moto keeps them, and a receive stops at the first one that it meets."""
    oldest_kept = (unix_time() - int(vars(queue)["message_retention_period"])) * 1000
    expired = {message for message in queue._messages if (message.sent_timestamp or 0) <= oldest_kept}
    if expired:
        queue._messages = [message for message in queue._messages if message not in expired]
        queue._pending_messages -= expired


def _end_lapsed_flights(queue: Queue) -> None:
    """moto frees a FIFO group only on reaching its last message in flight, and so hands that one out first."""
    queue._pending_messages -= {message for message in queue._pending_messages if message.visible}


def _has_message_to_give(queue: Queue) -> bool:
    in_flight = (message for message in queue._pending_messages if not message.visible)
    held = {message.group_id for message in in_flight} if queue.fifo_queue else set()
    return any(one.visible and not one.delayed and one.group_id not in held for one in queue._messages)


@around(SQSBackend, "receive_message")
def receive(
    original: Callable[..., list[Message]],
    backend: SQSBackend,
    name: str,
    count: int,
    wait_seconds: int,
    *args: object,
) -> list[Message]:
    # Pollers call this constantly, so a receive that changes nothing is not journaled.
    context = require_context()
    context.wrote = False
    queue = backend.get_queue(name)
    before = len(queue._messages), len(queue.pending_messages)
    _drop_expired(queue)
    if not is_before(3):
        _end_lapsed_flights(queue)
    messages = original(backend, name, count, 0, *args)
    context.wrote = bool(messages)
    context.read_changed_state |= before != (len(queue._messages), len(queue.pending_messages))

    def is_ready() -> bool:
        is_gone = context.account.state is not context.state or backend.queues.get(name) is not queue
        return is_gone or _has_message_to_give(queue)

    if wait_seconds and not messages:
        context.long_poll = LongPoll(wait_seconds, is_ready)
    return messages


@instead_of(models, "_filter_message_attributes")
def keep_asked_attributes(message: Message, names: list[str]) -> None:
    prefixes = ("",) if {"All", "*"} & set(names) else tuple(name[:-2] for name in names if name.endswith(".*"))
    message.message_attributes = {
        name: value for name, value in message.message_attributes.items() if name in names or name.startswith(prefixes)
    }


@around(SQSBackend, "get_queue_attributes")
def with_redrive_allow_policy(
    original: Callable[..., dict[str, object]], backend: SQSBackend, name: str, names: list[str]
) -> dict[str, object]:
    """moto stores this attribute, but does not know it when asked."""
    attributes = original(backend, name, [one for one in names or [] if one != "RedriveAllowPolicy"])
    policy = vars(backend.get_queue(name)).get("redrive_allow_policy")
    if policy and {"All", "RedriveAllowPolicy"} & set(names or []):
        return {**attributes, "RedriveAllowPolicy": policy}
    return attributes


tolerate_missing_ids(SQSBackend, SQSBackend.get_queue)
