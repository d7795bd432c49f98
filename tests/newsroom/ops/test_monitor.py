from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from newsroom.alerts.dispatch import Dispatcher
from newsroom.alerts.models import Delivery, Destination, Outage
from newsroom.incidents.models import Ungrouped
from newsroom.jobs.models import SetAsideItem
from newsroom.ops import monitor
from newsroom.sources.live import control
from newsroom.sources.models import Source
from tests.jobs import heartbeat
from tests.mock_services.receivers import HOOK, MockReceivers
from tests.running_desk import PATIENCE

pytestmark = pytest.mark.both_setups


def ago(minutes):
    return timezone.now() - timedelta(minutes=minutes)


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, time=lambda: clock.now)
    monkeypatch.setattr(monitor, "time", clock)
    return clock


@pytest.fixture
def watch(db, clock):
    """Two processes check for so many seconds."""
    monitors = [monitor.HealthMonitor() for _ in range(2)]

    def run_rounds(seconds=120):
        for _ in range(seconds // 40):
            clock.now += 40
            for each in monitors:
                each.run_round()

    return run_rounds


@pytest.fixture
def announced(admin, client_for):
    def titles(user=admin):
        feed = client_for(user).get("/alerts/feed/")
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
        (dispatcher := Dispatcher()).dispatch()
        dispatcher.collect(PATIENCE)
        [sent] = receivers.asked(HOOK)
    finally:
        receivers.close()
    assert sent["title"] == "Source “Sky” has gone quiet"


def test_a_dead_part_and_a_dead_host_are_named_but_a_stopped_host_is_not(watch, announced):
    heartbeat("training", 3, host="a")
    heartbeat("scoring", 0, host="a")
    heartbeat("scoring", 3, host="b")
    heartbeat("scoring", 3, host="c", stopped=True)
    watch()
    quiet = {"Process “training” has gone quiet", "Process “scoring” (b) has gone quiet"}
    assert set(announced()) == quiet


def test_a_part_is_as_quiet_as_its_slowest_job_in_its_liveliest_process(watch, announced):
    heartbeat("alerts", 0, job="alerts.send", pid=1)
    heartbeat("alerts", 3, job="alerts.check", pid=1)
    heartbeat("scoring", 3)
    heartbeat("scoring", 0)
    watch()
    assert announced() == ["Process “alerts” has gone quiet"]


def test_a_stalled_queue_is_an_outage_although_its_part_reports(watch, announced, make_post):
    heartbeat("grouping")
    Ungrouped.objects.create(post=make_post(score=0.9), queued_at=ago(3))
    watch()
    assert announced() == ["Queue “grouping” is stalled"]
    Ungrouped.objects.all().delete()
    watch(40)
    assert announced() == ["Queue “grouping” has caught up"]


def test_a_job_that_sets_everything_aside_is_an_outage_too(watch, announced):
    for post in range(9):
        SetAsideItem.record("grouping", post, ValueError())
    watch()
    assert announced() == []
    SetAsideItem.record("grouping", 9, ValueError())
    watch(40)
    assert announced() == ["Queue “grouping” is stalled"]


@pytest.mark.parametrize("step", [3_600, -3_600])
def test_after_a_start_or_a_clock_step_everything_gets_time_to_report(source, watch, clock, step):
    watch(80)
    clock.now += step
    watch(80)
    assert not Outage.objects.exists()
    watch(80)
    assert Outage.objects.count() == 1
