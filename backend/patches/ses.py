"""Adds the calls that set an identity's MAIL FROM domain, its feedback forwarding and its DKIM signing.

It also serves the list of identities at its newer path.
"""

from collections.abc import Callable

from moto.moto_api._internal import mock_random
from moto.ses.models import EmailIdentity
from moto.sesv2 import urls
from moto.sesv2.responses import SESV2Response

from backend.patches.tools import around, operation, put

NO_MAIL_FROM = {"BehaviorOnMxFailure": "USE_DEFAULT_VALUE"}

for _setting in ("dkim", "feedback", "mail-from"):
    urls.url_paths["{0}/v2/email/identities/(?P<EmailIdentity>[^/]+)/" + _setting + "$"] = SESV2Response.dispatch

#: Newer SDKs send ListEmailIdentities here, where moto's copy of the API does not have it.
LISTING = "/v2/email/list-identities"
urls.url_paths["{0}" + LISTING + "$"] = SESV2Response.dispatch


@around(SESV2Response, "_get_action")
def get_action(original: Callable[[SESV2Response], str], response: SESV2Response) -> str:
    return "ListEmailIdentities" if response.path == LISTING else original(response)


def _identity(response: SESV2Response) -> EmailIdentity:
    return response.sesv2_backend.get_email_identity(response._get_param("EmailIdentity"))


@around(EmailIdentity, "__init__", since=1)
def create(original: Callable[..., None], identity: EmailIdentity, *args: object, **kwargs: object) -> None:
    original(identity, *args, **kwargs)
    identity.feedback_forwarding_status = True
    identity.dkim_attributes["Tokens"] = [mock_random.get_random_string(32, lower_case=True) for _ in range(3)]


_described = vars(EmailIdentity)["get_response_object"].fget


def _describe(identity: EmailIdentity) -> object:
    return _described(identity) | {"MailFromAttributes": vars(identity).get("mail_from", NO_MAIL_FROM)}


put(EmailIdentity, "get_response_object", property(_describe))


@operation(SESV2Response, since=1)
def put_email_identity_mail_from_attributes(response: SESV2Response) -> str:
    domain, behavior = response._get_param("MailFromDomain"), response._get_param("BehaviorOnMxFailure")
    vars(_identity(response))["mail_from"] = {
        **({"BehaviorOnMxFailure": behavior} if behavior else NO_MAIL_FROM),
        **({"MailFromDomain": domain, "MailFromDomainStatus": "SUCCESS"} if domain else {}),
    }
    return "{}"


@operation(SESV2Response, since=1)
def put_email_identity_feedback_attributes(response: SESV2Response) -> str:
    _identity(response).feedback_forwarding_status = bool(response._get_param("EmailForwardingEnabled"))
    return "{}"


@operation(SESV2Response, since=1)
def put_email_identity_dkim_attributes(response: SESV2Response) -> str:
    _identity(response).dkim_attributes["SigningEnabled"] = bool(response._get_param("SigningEnabled"))
    return "{}"
