"""Requests made from the schema, valid and not, get the replies that it promises."""

from itertools import product

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, given, settings
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from newsroom.api.tokens import issue_token
from newsroom.exports.records import FORMATS
from newsroom.posts.verdicts import give_verdict

CHECKS = [
    schemathesis.checks.not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]


@pytest.fixture
def schema(api, admin, make_incident):
    give_verdict(make_incident().best_post, admin, "lead")
    header = {"Authorization": f"Token {issue_token(admin, 'fuzzer')}"}
    config = schemathesis.Config.from_dict({"headers": header})
    loaded = schemathesis.openapi.from_dict(api.get("schema/").json(), config=config)
    loaded.app = get_wsgi_application()
    # As Django's test client does, or a request would end the test's transaction.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield loaded
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def check(operation, mode):
    @given(operation.as_strategy(generation_mode=mode))
    @settings(
        max_examples=3, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
    )
    def replies_as_promised(case):
        assert case.call_and_validate(checks=CHECKS).status_code not in (401, 403)

    replies_as_promised()


def test_replies_follow_the_schema(schema):
    # Judging would wait for a worker.
    for loaded in schema.exclude(operation_id="judge_text").get_all_operations():
        operation = loaded.ok()
        check(operation, GenerationMode.POSITIVE)
        if operation.body or operation.query:
            check(operation, GenerationMode.NEGATIVE)


def test_each_kind_of_file_is_as_promised(schema):
    for what, extension in product(["posts", "incidents", "verdicts"], FORMATS):
        operation = schema.find_operation_by_id(f"export_{what}")
        case = operation.Case(
            path_parameters={"extension": extension}, headers=schema.config.headers
        )
        assert case.call_and_validate(checks=CHECKS).status_code == 200
