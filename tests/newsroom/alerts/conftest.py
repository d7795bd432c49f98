import itertools
from datetime import timedelta

import pytest
import trustme
from django.db.models import F
from django.utils import timezone

from classifier.signals.places.areas import area_of
from classifier.signals.places.finding import find_places
from newsroom.alerts.checking import raise_alerts
from newsroom.alerts.dispatch import Dispatcher
from newsroom.alerts.emergencies import escalate
from newsroom.alerts.models import Alert, AlertRule, Delivery, Destination, Emergency
from newsroom.alerts.outbox import release_held_alerts
from newsroom.incidents.grouping import group_next_batch
from newsroom.incidents.queue import request_grouping
from tests.mock_services.receivers import MockReceivers
from tests.running_desk import PATIENCE

TOWNS = [
    *("札幌市", "仙台市", "新潟市", "金沢市", "名古屋市", "神戸市"),
    *("岡山市", "高松市", "熊本市", "那覇市", "盛岡市", "松江市"),
]


@pytest.fixture
def in_browser(db):
    """The browser's destination, on a desk without the rule that it starts with."""
    AlertRule.objects.all().delete()
    return Destination.objects.get_or_create(kind="browser", defaults={"name": "Browser"})[0]


@pytest.fixture
def make_rule(in_browser):
    numbers = itertools.count(1)

    def make(*destinations, **fields):
        rule = AlertRule.objects.create(
            name=f"Rule {next(numbers)}", **{"min_witnesses": 1} | fields
        )
        rule.destinations.set(destinations or [in_browser])
        return rule

    return make


@pytest.fixture
def witness(make_post):
    """A lead by a new author arrives and is grouped, and the rules are checked."""
    numbers = itertools.count(1)

    def arrive(text="札幌市で火事", *, live=True, minutes_ago=0, **fields):
        places = find_places(text)
        found = {
            "score": 0.9,
            "author": f"author{next(numbers)}",
            "created_at": timezone.now() - timedelta(minutes=minutes_ago),
            "places": [place.to_json() for place in places],
            "area": area_of(name for place in places for name in place.prefectures),
        }
        post = make_post(text, live=live, **found | fields)
        request_grouping([post.pk])
        group_next_batch()
        while raise_alerts():
            pass
        return post

    return arrive


@pytest.fixture
def surge(witness):
    """Fires in twelve towns."""
    return lambda **fields: [witness(f"{town}で火事", **fields) for town in TOWNS]


@pytest.fixture
def time_passes(db):
    def by(**span):
        passed = timedelta(**span)
        Alert.objects.update(created_at=F("created_at") - passed)
        Delivery.objects.update(created_at=F("created_at") - passed, due_at=F("due_at") - passed)
        Destination.objects.update(
            **{name: F(name) - passed for name in ("busy_since", "busy_until", "leased_until")}
        )
        Emergency.objects.update(created_at=F("created_at") - passed)
        release_held_alerts()
        escalate()

    return by


@pytest.fixture
def receivers(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    mock = MockReceivers(authority.issue_cert("127.0.0.1"))
    yield mock
    mock.close()


@pytest.fixture
def connect(receivers, make_rule):
    """A destination at the mock, and a rule that sends every incident there."""

    def to(kind, address=None):
        destination = Destination.objects.create(
            kind=kind,
            name=f"Night desk {Destination.objects.count()}",
            address=address or receivers.addresses[kind],
            language="en",
            origin="https://desk.example.test",
        )
        make_rule(destination)
        return destination

    return to


@pytest.fixture
def deliver(db):
    """One attempt for each destination, by a new dispatcher, as after a restart."""

    def once():
        dispatcher = Dispatcher()
        dispatcher.dispatch()
        dispatcher.collect(PATIENCE)

    return once
