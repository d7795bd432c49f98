"""The stream of a running desk. Changes are made through a second web process."""

import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice

import httpx
import psutil
import pytest

from newsroom.web.event_stream import MAX_WATCHES
from tests.running_desk import HINOMI, PASSWORD, PATIENCE, eventually
from tests.servers import free_port
from tests.watching import event_stream

pytestmark = pytest.mark.both_setups
POSTS = "/search/?author=streamed"


@contextmanager
def second_web_process(desk):
    port = free_port()

    def is_up():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False).is_success

    with subprocess.Popen([*HINOMI, "part", "web", f"--port={port}"], env=desk.environment) as web:
        try:
            eventually(is_up, "the second web process", pause=0.2)
            yield web, f"http://127.0.0.1:{port}"
        finally:
            web.terminate()


@pytest.fixture(scope="module")
def other_url(desk):
    with second_web_process(desk) as (_, url):
        yield url


@pytest.fixture
def log_in(desk):
    with ExitStack() as stack:

        def logged_in(username, url=desk.url):
            client = httpx.Client(base_url=url, trust_env=False, timeout=PATIENCE)
            token = stack.enter_context(client).get("/login/").cookies["csrftoken"]
            fields = {"username": username, "password": PASSWORD, "csrfmiddlewaretoken": token}
            client.post("/login/", data=fields)
            client.headers.update(
                {"X-CSRFToken": client.cookies["csrftoken"], "HX-Request": "true"}
            )
            return client

        yield logged_in


def test_it_sends_everything_first_and_then_only_what_changes(desk, other_url, log_in):
    desk.ingest(*({"author": "streamed", "text": f"{n}番線で人身事故"} for n in (1, 2)))
    desk.wait_until_scored()
    eventually(lambda: not desk.sql("SELECT 1 FROM incidents_ungrouped"), "the grouping")
    editor, colleague = log_in("editor"), log_in("colleague", other_url)
    with event_stream(editor, POSTS) as events:
        first = next(events)
        _, judged, untouched = first["keys"]
        assert list(first["changed"]) == ["list", judged, untouched]
        colleague.post("/verdicts/", data={"posts": judged, "verdict": "lead"}).raise_for_status()
        [(id, card)] = next(events)["changed"].items()
        assert id == judged
        assert "colleague: Lead" in card["others"]

    colleague.post("/verdicts/", data={"posts": untouched, "verdict": "relay"}).raise_for_status()
    with event_stream(editor, POSTS) as events:
        assert "colleague: Relay" in next(events)["changed"][untouched]["others"]


def test_each_address_answers_as_it_would_to_that_user(log_in):
    addresses = ["/disagreements/count/", "/judge/", "/nowhere/", "//", "/cards/?posts=x"]
    with (
        event_stream(log_in("team_lead"), addresses[0]) as allowed,
        event_stream(editor := log_in("editor"), *addresses) as events,
    ):
        assert next(allowed)["status"] == 200
        statuses = {event["url"]: event["status"] for event in islice(events, len(addresses))}
    assert [statuses[address] for address in addresses] == [403, 404, 404, 404, 400]
    too_many = [f"/banner/?{number}" for number in range(MAX_WATCHES + 1)]
    assert editor.get("/events/", params={"watch": too_many}).status_code == 400


def test_it_outlasts_a_hangup_but_not_the_process_that_runs_its_views(desk, log_in):
    with second_web_process(desk) as (web, url):
        children = psutil.Process(web.pid).children()
        web.send_signal(signal.SIGHUP)
        with event_stream(log_in("editor", url), "/presence/") as events:
            assert next(events)["status"] == 200
            assert psutil.Process(web.pid).children() == children
            web.kill()
            with pytest.raises(httpx.TransportError):
                next(events)


def test_it_ends_with_the_login_and_with_the_role(desk, log_in):
    editor, lead = log_in("editor"), log_in("team_lead")
    with event_stream(editor, "/presence/") as left, event_stream(lead, "/presence/") as demoted:
        next(left), next(demoted)
        editor.post("/logout/")
        desk.sql("UPDATE accounts_user SET role = 1 WHERE username = 'team_lead'")
        assert [*left, *demoted] == []
    assert editor.get("/events/").status_code == 401
