"""Fixes SNS delivery: one failing subscriber does not stop the rest, and a queue is looked up in its own account."""

import base64
import logging
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import cast

import flask
from cryptography.hazmat.primitives.asymmetric import rsa
from moto.core.exceptions import ServiceException
from moto.sns import models
from moto.sns.models import SNSBackend, Subscription, Topic
from moto.sqs.models import SQSBackend, sqs_backends

from backend.call_context import require_context
from backend.patches import posting
from backend.patches.statement_ids import tolerate_missing_ids
from backend.patches.tools import around, instead_of, is_before, put

log = logging.getLogger(__name__)

#: The gateway delivers to these.
HTTP_PROTOCOLS = ("http", "https")

# Only the replay of an older journal still posts.
put(models, "requests", posting)

#: The MessageGroupId of a publish to a standard topic. moto refuses one, so it is passed around that check in here.
_standard_group: ContextVar[str | None] = ContextVar("standard_group", default=None)
#: The subscription that is being delivered to.
_subscription: ContextVar[Subscription] = ContextVar("subscription")


@around(SNSBackend, "publish")
def publish(original: Callable[..., str], backend: SNSBackend, *args: object, **kwargs: object) -> str:
    topic = backend.topics.get(str(kwargs.get("arn")))
    token = _standard_group.set(
        cast(str | None, kwargs.pop("group_id", None)) if topic and not topic.fifo_topic else None
    )
    try:
        return original(backend, *args, **kwargs)
    finally:
        _standard_group.reset(token)


@around(Topic, "publish")
def publish_and_forget(original: Callable[..., str], topic: Topic, *args: object, **kwargs: object) -> str:
    message_id = original(topic, *args, **{**kwargs, "group_id": kwargs.get("group_id") or _standard_group.get()})
    # moto would keep every message and its certificate, for tests that inspect its internals.
    topic.sent_notifications.clear()
    topic.sns_backend._message_public_keys.clear()
    return message_id


@around(Subscription, "publish")
def deliver(original: Callable[..., None], subscription: Subscription, *args: object, **kwargs: object) -> None:
    if subscription.protocol in HTTP_PROTOCOLS and not is_before(4):
        return
    # The gateway lists the subscriptions whose queues' policies do not admit the topic.
    refused = flask.request.headers.get("X-Gateway-Refused", "") if flask.has_request_context() else ""
    if subscription.arn.rpartition(":")[2] in refused.split(","):
        return
    token = _subscription.set(subscription)
    try:
        original(subscription, *args, **kwargs)
    except ServiceException as error:
        if not require_context().is_replay:
            log.warning("%s refused a message: %s", subscription.arn, error.code)
    finally:
        _subscription.reset(token)


class _OtherAccountsQueues:
    """Replaces SQSBackend for a queue in another account: `send_message` goes through the outbox."""

    def __init__(self, queue_arn: str) -> None:
        self.queue_arn = queue_arn

    def send_message(
        self, name: str, body: str, message_attributes: dict[str, dict[str, object]] | None = None, **options: object
    ) -> None:
        attributes = {
            key: {
                field: base64.b64encode(part).decode() if isinstance(part, bytes) else part
                for field, part in value.items()
            }
            for key, value in (message_attributes or {}).items()
        }
        members = {
            "QueueUrl": name,
            "MessageBody": body,
            "MessageAttributes": attributes,
            "MessageGroupId": options["group_id"],
            "MessageDeduplicationId": options["deduplication_id"],
        }
        posting.send_later(
            self.queue_arn, {key: value for key, value in members.items() if value}, "application/x-amz-json-1.0"
        )


class _QueuesOfSubscriber:
    """Replaces `sqs_backends` in moto's SNS, which ignores the account in a subscription's queue ARN."""

    def __getitem__(self, account_id: str) -> Mapping[str, SQSBackend | _OtherAccountsQueues]:
        subscription = _subscription.get(None)
        if subscription is None:
            return sqs_backends[account_id]
        arn = subscription.endpoint
        region, owner = arn.split(":")[3:5]
        return {region: sqs_backends[account_id][region] if owner == account_id else _OtherAccountsQueues(arn)}


put(models, "sqs_backends", _QueuesOfSubscriber())


def signing_key_of(backend: SNSBackend) -> rsa.RSAPrivateKey:
    """One key for each account and region, stored in the snapshot. moto would generate one for each subscription."""
    kept = vars(backend)
    if "signing_key" not in kept:
        kept["signing_key"] = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    return cast(rsa.RSAPrivateKey, kept["signing_key"])


@instead_of(Subscription, "private_key")
def signing_key(subscription: Subscription) -> rsa.RSAPrivateKey:
    return signing_key_of(subscription.topic.sns_backend)


tolerate_missing_ids(SNSBackend, SNSBackend.get_topic)
