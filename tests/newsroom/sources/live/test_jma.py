"""Reading JMA's feeds from a mock of its site."""

from contextlib import closing

import pytest
from django.db import OperationalError

from newsroom.official import events
from newsroom.official.models import Bulletin, OfficialEvent
from newsroom.sources.live import client, control
from newsroom.sources.live.readers import try_source
from newsroom.sources.models import Source
from tests import jma_bulletins as jma
from tests.jma_bulletins import KURE, YAIZU, ago
from tests.mock_services.documents import MockJma

QUAKES = "/feed/eqvol.xml"


@pytest.fixture
def service():
    with closing(MockJma()) as mock:
        yield mock


@pytest.fixture
def source(db, service, settings):
    settings.JMA_URL = service.address
    return control.start_jma()


def fetched(service):
    return sorted(path.removeprefix("/data/") for path in service.sent if "/data/" in path)


def test_one_click_switches_it_on_once(db, team_lead, client_for):
    browser = client_for(team_lead)
    assert "/sources/jma/" in browser.get("/sources/").text
    assert not Source.objects.exists()
    browser.post("/sources/jma/")
    browser.post("/sources/jma/")
    assert list(Source.objects.values_list("kind", "enabled", "token")) == [("jma", True, "")]
    assert "/sources/bluesky/" in browser.get("/sources/").text


@pytest.mark.both_setups
def test_it_fetches_each_wanted_file_once_even_across_a_restart(run, service, source, state):
    quake, drill = jma.quake(ago(3), {YAIZU: "2"}), jma.quake(ago(9), {YAIZU: "7"}, status="訓練")
    replaced, rain = (jma.warning({KURE: "レベル３大雨警報"}) for _ in range(2))
    service.publish(quake, drill, jma.bulletin("VFVO53"))
    service.publish(quake, drill, feed="eqvol_l")
    service.publish(replaced, rain, jma.bulletin("VPWW53"), feed="extra")

    @run
    def story():
        yield lambda: len(state().cursor) == 4 and QUAKES in service.unchanged
        control.restart(source, cursor={})
        service.publish(jma.bulletin("VFVO53"))
        yield lambda: service.sent.count(QUAKES) > 1 and state().state == "reading"

    assert fetched(service) == sorted([quake[0], drill[0], rain[0]])
    assert sorted(OfficialEvent.objects.values_list("kind", flat=True)) == ["quake", "warning"]
    assert (state().problem, state().is_silent, bool(state().last_post_at)) == ("", False, True)


def test_a_catch_up_opens_the_disaster_and_alerts_nobody(run, service):
    old = jma.quake(ago(600), {YAIZU: "6-"}, issued=ago(595))
    service.publish(old, feed="eqvol_l", updated=ago(595))

    @run
    def story():
        yield OfficialEvent.objects.exists

    event = OfficialEvent.objects.get()
    assert (bool(event.disaster), event.alerted) == (True, {})


@pytest.mark.parametrize(
    ("fault", "problem", "wait"),
    [
        (404, "wrong_address", 320),
        (429, "rate_limited", 31),
        (500, "server_error", 5),
        ("stall", "stalled", 1),
        ("<feed><entry>", "unreadable", 5),
        (jma.BOMB, "unreadable", 5),
    ],
    ids=lambda value: str(value)[:12],
)
def test_it_backs_off_from_a_failing_feed_and_loses_nothing(
    run, service, state, waits, monkeypatch, fault, problem, wait
):
    service.publish(jma.quake(ago(3), {YAIZU: "2"}))
    if fault == "stall":
        monkeypatch.setattr(client, "TIMEOUT_SECONDS", 1)
        service.stalled.add(QUAKES)
    elif isinstance(fault, int):
        service.refuse(QUAKES, fault, {"Retry-After": "30"} if fault == 429 else {})
    else:
        service.files[QUAKES] = fault

    @run
    def story():
        yield lambda: state().problem == problem
        service.publish()
        yield lambda: OfficialEvent.objects.exists() and state().state == "reading"

    assert waits[0] == pytest.approx(wait, abs=1)


def test_a_bad_file_holds_up_no_other_and_only_a_failed_fetch_is_repeated(run, service, state):
    good, late, cut, bomb = (jma.quake(ago(9 * n), {YAIZU: "1"}, id=n) for n in range(4))
    service.publish(good, late, (cut[0], cut[1][:400]), (bomb[0], jma.BOMB))
    service.refuse(f"/data/{late[0]}", 404)
    service.refuse(f"/data/{late[0]}", 500)

    @run
    def story():
        yield lambda: QUAKES in service.unchanged

    assert fetched(service) == sorted(name for name, _ in (good, late, cut, bomb))
    assert {each.file for each in Bulletin.objects.exclude(event=None)} == {good[0], late[0]}
    assert late[0] in state().problem_detail


def test_a_file_is_not_fetched_again_when_storing_it_fails(run, service, state, monkeypatch):
    faults = [OperationalError("locked"), None, ZeroDivisionError()]

    def receive(*arguments, **options):
        if fault := faults.pop(0):
            raise fault
        events.receive(*arguments, **options)

    monkeypatch.setattr("newsroom.sources.live.jma.receive", receive)
    service.publish(*(jma.quake(ago(9 * n), {YAIZU: "1"}, id=n) for n in range(2)))

    @run
    def story():
        yield lambda: QUAKES in service.unchanged

    assert (len(fetched(service)), OfficialEvent.objects.count()) == (2, 1)
    assert state().problem == "internal"


def test_a_missing_feed_of_warnings_does_not_hold_up_quakes(run, service, state):
    del service.files["/feed/extra.xml"]

    @run
    def story():
        yield lambda: "extra.xml" in state().problem_detail
        service.publish(jma.quake(ago(3), {YAIZU: "2"}))
        yield OfficialEvent.objects.exists


def test_a_test_stores_nothing(service, source):
    service.publish(jma.quake(ago(3), {YAIZU: "2"}))
    assert try_source(source) is None
    assert not Bulletin.objects.exists()
    service.files[QUAKES] = "<html></html>"
    assert try_source(source).problem == "unreadable"
