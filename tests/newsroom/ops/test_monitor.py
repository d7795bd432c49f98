from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from newsroom.alerts.dispatch import Dispatcher
from newsroom.alerts.models import Cursor, Delivery, Destination, Outage
from newsroom.ops import monitor
from newsroom.ops.models import Pulse
from newsroom.scoring.models import Heartbeat
from newsroom.sources.live import control
from newsroom.sources.models import Source
from tests.mock_services.receivers import HOOK, MockReceivers
from tests.running_desk import PATIENCE

pytestmark = pytest.mark.both_setups

PARTS = ("scheduler", "scoring", "training")


def ago(minutes):
    return timezone.now() - timedelta(minutes=minutes)


def pulse(part, host, minutes_ago, *, stopped=False):
    fields = {"seen_at": ago(minutes_ago), "stopped": stopped, "free_bytes": 0}
    Pulse.objects.update_or_create(part=part, host=host, defaults=fields)


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, time=lambda: clock.now)
    monkeypatch.setattr(monitor, "time", clock)
    return clock


@pytest.fixture
def watch(db, clock):
    """Two processes go their rounds for so many seconds."""
    Cursor.objects.update(seen_at=timezone.now())
    watchmen = [monitor.HealthMonitor("scheduler", PARTS) for _ in range(2)]

    def go_rounds(seconds=120):
        for _ in range(seconds // 40):
            clock.now += 40
            for each in watchmen:
                each.go_round()

    return go_rounds


@pytest.fixture
def announced(admin, client_for):
    def titles(user=admin):
        feed = client_for(user).get(
            "/alerts/feed/", headers={"Polling": "true"} if user != admin else {}
        )
        return [alert["title"] for alert in feed.json()["alerts"]]

    return titles


@pytest.fixture
def source(db):
    times = {"changed_at": ago(60), "heard_at": ago(3)}
    return Source.objects.create(name="Sky", kind="bluesky", enabled=True, state="reading", **times)


def test_admins_hear_once_of_a_quiet_source_and_again_when_it_is_back(
    source, watch, announced, editor
):
    watch(240)
    assert (announced(), announced(editor)) == (["Source “Sky” has gone quiet"], [])
    Delivery.objects.update(created_at=ago(600))
    control.restart(source)  # which is not yet a recovery
    watch(40)
    assert announced() == ["Source “Sky” has gone quiet"]

    Source.objects.update(state="reading", heard_at=timezone.now())
    watch(80)
    assert announced() == ["Source “Sky” is back"]
    assert Delivery.objects.count() == 2


def test_pausing_a_quiet_source_ends_it_without_a_word(source, watch, announced):
    watch()
    control.pause(source)
    watch(40)
    assert (announced(), Delivery.objects.count()) == ([], 1)


def test_addresses_hear_of_it_unless_they_opt_out(source, watch, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    receivers = MockReceivers()
    try:
        for name, hears in [("on", {}), ("off", {"hears_outages": False})]:
            address = receivers.addresses["webhook"]
            Destination.objects.create(
                kind="webhook", name=name, address=address, language="en", **hears
            )
        watch()
        (courier := Dispatcher()).dispatch()
        courier.collect(PATIENCE)
        [sent] = receivers.asked(HOOK)
    finally:
        receivers.close()
    assert sent["title"] == "Source “Sky” has gone quiet"


def test_a_dead_part_and_a_dead_host_are_named_but_a_stopped_host_is_not(watch, announced):
    pulse("training", "a", 3)
    pulse("scoring", "a", 0)
    pulse("scoring", "b", 3)
    pulse("scoring", "c", 3, stopped=True)
    pulse("no longer a part", "a", 3)
    watch()
    quiet = {"Process “training” has gone quiet", "Process “scoring” (b) has gone quiet"}
    assert set(announced()) == quiet


def test_a_worker_that_lives_but_does_no_work_is_quiet(watch, announced):
    pulse("scoring", "a", 0)
    Heartbeat.objects.create(worker="a", seen_at=ago(3))
    watch()
    assert announced() == ["Process “scoring” has gone quiet"]


def test_after_a_start_or_a_sleep_everything_gets_time_to_report(source, watch, clock):
    watch(80)
    clock.now += 3_600
    watch(80)
    assert not Outage.objects.exists()
    watch(80)
    assert Outage.objects.count() == 1
