"""What holds for every endpoint: roles, rates, limits and secrets."""

import json
import os

import pytest
import redis
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

from newsroom.api import bodies
from newsroom.config import settings as shipped
from newsroom.sources.models import Source
from tests.servers import free_port, on_servers


@pytest.fixture(scope="module")
def operations():
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    return [
        (method, path.removeprefix("/api/v1/").format(id=10**6, extension="jsonl"))
        for path in paths
        for method in paths[path]
    ]


def test_the_schema_is_valid_and_guesses_nothing(api):
    GENERATOR_STATS.reset()
    validate_schema(api.get("schema/").json())
    assert not GENERATOR_STATS


def test_the_reference_needs_a_login(client, client_for, editor):
    assert client.get("/api/v1/docs/").url.startswith("/login/")
    assert client.get("/api/v1/schema/").status_code == 401
    assert client_for(editor).get("/api/v1/schema/").status_code == 200


def test_no_reply_holds_a_source_token(operations, api_for, admin, make_incident):
    Source.objects.create(name="test", kind="mastodon", token="s3cret-of-the-source")
    make_incident()
    api = api_for(admin)
    replies = b"".join(api.get(path).getvalue() for method, path in operations if method == "get")
    assert "黒い煙".encode() in replies
    assert b"s3cret" not in replies


def test_the_rate_is_by_user_and_says_how_long_to_wait(api_for, editor, admin, settings):
    settings.API_RATES = settings.API_RATES | {"requests": 2}
    answers = [api_for(editor).get("me/") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert 0 < int(answers[-1]["Retry-After"]) <= 60
    assert api_for(admin).get("me/").status_code == 200


@pytest.mark.skipif(not on_servers(), reason="needs Redis")
def test_servers_that_share_redis_share_the_rate(api, settings):
    settings.API_RATES = settings.API_RATES | {"requests": 2}
    settings.CACHES = shipped.CACHES
    assert [api.get("me/").status_code for _ in range(3)] == [200, 200, 429]
    with redis.from_url(os.environ["REDIS_URL"]) as shared:
        shared.delete(*shared.keys("*:rate:*"))
    assert api.get("me/").status_code == 200  # so the count was nowhere else


def test_no_request_is_refused_because_redis_is_down(api, settings):
    backend, url = "newsroom.db.cache.SharedCache", f"redis://127.0.0.1:{free_port()}"
    settings.CACHES = {"default": {"BACKEND": backend, "LOCATION": url}}
    assert api.get("me/").status_code == 200


def test_judging_and_exports_have_rates_of_their_own(api, settings):
    settings.API_RATES = settings.API_RATES | {"judging": 1, "exports": 1}
    assert [api.get("exports/posts.csv").status_code for _ in range(2)] == [200, 429]
    assert [api.post("judge/", {}).status_code for _ in range(2)] == [400, 429]
    assert api.get("me/").status_code == 200


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        pytest.param(b" " * (bodies.MAX_BODY_BYTES + 1), 413, "16 MB", id="large"),
        pytest.param(json.dumps([{}] * (bodies.MAX_ITEMS + 1)), 413, "10,000", id="long"),
        pytest.param("[" * 101 + "]" * 101, 400, "100 levels", id="deep"),
        pytest.param("[" * 10**6, 400, "100 levels", id="bottomless"),
        pytest.param(f"[{'9' * 10**5}]", 400, "number that is too long", id="digits"),
        ('[{"text": "火事"'.encode(), 400, "cut off"),
        ('[{"text": "火事"}]'.encode("cp932"), 400, "not UTF-8"),
        ('{"text": "火事"}'.encode(), 400, "Send a list"),
        (b"", 400, "Send a list"),
    ],
)
def test_a_bad_body_is_refused_with_its_cause(api, body, status, cause):
    answer = api.post("posts/", body, content_type="application/json")
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


def test_a_body_in_chunks_is_not_taken_for_an_empty_one(api):
    assert api.generic("PATCH", "incidents/1/", HTTP_TRANSFER_ENCODING="chunked").status_code == 411


def test_a_missing_slash_is_not_redirected(api):
    answer = api.post("posts", [{"text": "火事"}])
    assert answer.status_code == 404
    assert "slash" in answer.json()["detail"]


def test_misspelt_keys_are_refused(api):
    assert "Unknown" in api.get("posts/?lead=true").json()["fields"]["lead"][0]
    answer = api.post("judge/", '{"\\ud83d": 1, "text": 5}', content_type="application/json")
    assert set(answer.json()["fields"]) == {"\ufffd", "text"}
