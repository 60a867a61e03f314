"""moto's server, without its admin routes, and with ids that can be made again. Usage: serve_moto.py HOST PORT"""

import logging
import os
import random
import sys
import threading

HOST, PORT = sys.argv[1], int(sys.argv[2])

# moto reads these as it is imported. Whatever it calls through boto3 goes to itself, never to AWS.
os.environ.update(
    MOTO_IAM_LOAD_MANAGED_POLICIES="true",
    MOTO_PORT=str(PORT),
    AWS_ENDPOINT_URL=f"http://{HOST}:{PORT}",
    AWS_ACCESS_KEY_ID="stackyard",
    AWS_SECRET_ACCESS_KEY="stackyard",
    AWS_EC2_METADATA_DISABLED="true",
)

sys.path.insert(0, os.path.dirname(__file__))

import executions
import gaps
from moto.core.base_backend import AccountSpecificBackend
from moto.events.models import Rule
from moto.moto_api._internal import mock_random
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import run_simple


class RequestRandom(threading.local):
    def __init__(self):
        self.generator = random.Random()


# All of moto's ids come from these two. With a generator for each request, a seed decides them whatever else runs.
current = RequestRandom()
mock_random.random = lambda: current.generator.random()
mock_random.getrandbits = lambda bits: current.generator.getrandbits(bits)

set_up_account = AccountSpecificBackend.__init__


def set_up_seeded_account(self, *args, **kwargs):
    """What a region starts with, such as its default VPC, gets the same ids whichever request comes first."""
    set_up_account(self, *args, **kwargs)
    make_backend = self.backend

    def make_seeded_backend(region, account_id):
        of_request = current.generator
        current.generator = random.Random(f"{self.service_name}/{account_id}/{region}")
        try:
            return make_backend(region, account_id=account_id)
        finally:
            current.generator = of_request

    self.backend = make_seeded_backend


AccountSpecificBackend.__init__ = set_up_seeded_account

send_to_targets = Rule.send_to_targets


def send_to_archives(rule, *args, **kwargs):
    """The gateway delivers to every other target."""
    if rule.managed_by:
        send_to_targets(rule, *args, **kwargs)


Rule.send_to_targets = send_to_archives

moto = DomainDispatcherApplication(create_backend_app)


def application(environ, start_response):
    # An SNS subscription could otherwise have moto post to its own reset route.
    if environ.get("PATH_INFO", "").startswith("/moto-api"):
        start_response("404 Not Found", [("Content-Length", "0")])
        return []
    current.generator.seed(environ.get("HTTP_X_STACKYARD_SEED"))
    executions.begin_request(environ)
    gaps.begin_request(environ)
    return moto(environ, lambda status, headers, *rest: start_response(status, [*headers, executions.RESPONSE_HEADER], *rest))


logging.getLogger("werkzeug").setLevel(logging.WARNING)
run_simple(HOST, PORT, application, threaded=True)
