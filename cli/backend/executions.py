"""Turns on moto's interpreter for state machines, and has its tasks call the gateway as the execution's account.

Left to itself it would call moto, which has none of our functions, as one account for everybody.
"""

import json
import threading
from types import SimpleNamespace

import boto3
from moto.core.config import default_user_config

# Tells the gateway that executions really run here.
RESPONSE_HEADER = ("x-stackyard-runs-executions", "true")

default_user_config["stepfunctions"] = {"execute_state_machine": True}

start_thread = threading.Thread.start
session = boto3.Session()
session_lock = threading.Lock()


def start_as_same_caller(thread):
    thread.caller = getattr(threading.current_thread(), "caller", None)
    start_thread(thread)


threading.Thread.start = start_as_same_caller


def callers_client(**options):
    caller = json.loads(threading.current_thread().caller)
    options.update(
        endpoint_url=caller["endpoint"],
        aws_access_key_id=caller["accessKeyId"],
        aws_secret_access_key=caller["secretAccessKey"],
        aws_session_token=caller["sessionToken"],
    )
    with session_lock:
        return session.client(**options)


def begin_request(environ):
    threading.current_thread().caller = environ.get("HTTP_X_STACKYARD_CALLER")
    if not environ.get("HTTP_X_AMZ_TARGET", "").startswith("AWSStepFunctions."):
        return
    # Imported late, because that takes seconds.
    from moto.stepfunctions.parser import models
    from moto.stepfunctions.parser.asl.utils import boto_client

    boto_client.boto3 = SimpleNamespace(client=callers_client)
    # A definition that only this interpreter cannot read is to fail when it is run, not when it is deployed.
    models.StepFunctionsParserBackend._validate_definition = staticmethod(lambda definition: None)
