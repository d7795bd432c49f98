import time
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from newsroom.posts.models import Post
from newsroom.posts.verdicts import give_verdict
from newsroom.sources.live import control
from newsroom.sources.live.x import reader
from newsroom.sources.live.x.meter import charge, read_meter
from newsroom.sources.live.x.rules import save_rules
from newsroom.sources.models import Recheck, Source
from newsroom.sources.networks.record import Record
from tests.mock_services.records import FIRE, x_post, x_reply
from tests.mock_services.x import SEARCH

pytestmark = pytest.mark.parametrize("service", ["x"], indirect=True)


@pytest.fixture(autouse=True)
def only_back_offs_wait(monkeypatch):
    monkeypatch.setattr(reader, "CAP_SECONDS", 0)


@pytest.fixture
def searching(source):
    Source.objects.update(kind="x-search")


def test_the_accounts_other_rules_are_left_alone(run, service, source, streaming):
    theirs = [{"id": "1", "value": "野球", "tag": "sports"}, {"id": "2", "value": "地震"}]
    service.rules = list(theirs)

    @run
    def story():
        yield streaming
        save_rules(source, ["冠水", "地震", "bad:rule"])
        yield lambda: source.rules.exclude(refusal="")

    assert service.rules[:2] == theirs
    assert [(rule["value"], rule["tag"]) for rule in service.rules[2:]] == [("冠水", "hinomi-test")]
    assert source.rules.get(refusal="Unknown operator").value == "bad:rule"


def test_without_rules_the_stream_is_not_opened(run, service, source, state):
    source.rules.all().delete()

    @run
    def story():
        yield lambda: state().state == "stopped"

    assert (state().problem, service.asked(service.stream_path)) == ("no_rules", [])


@pytest.mark.parametrize(
    ("status", "expected"), [(503, [5, 10, 20, 40, 80, 160, 320, 320]), (429, [60, 120, 240])]
)
def test_it_backs_off_as_x_asks(run, service, streaming, waits, status, expected):
    service.refuse(service.stream_path, status, times=len(expected))

    @run
    def story():
        yield streaming

    assert [seconds for seconds in waits if seconds] == expected


@pytest.mark.parametrize(
    ("message", "problem", "pause"),
    [
        ({"errors": [{"title": "operational-disconnect"}]}, "dropped", 0.25),
        ({"connection_issue": "TooManyConnections"}, "in_use", 60),
    ],
)
def test_it_reconnects_when_told_to(run, service, streaming, state, waits, message, problem, pause):
    @run
    def story():
        yield streaming
        service.broadcast(message)
        yield lambda: len(service.asked(service.stream_path)) == 2

    assert state().problem == problem
    assert pause in waits


def test_the_cap_warns_then_stops_until_it_is_lifted(run, service, source, streaming, state, texts):
    Source.objects.update(daily_cap=10)

    def post(ids):
        for id in ids:
            service.post(id, f"{FIRE} {id}")

    @run
    def story():
        yield lambda: streaming() and state().cursor
        post(range(1, 8))
        yield lambda: read_meter(source).posts == 7
        assert not read_meter(source).warns
        post([8])
        yield lambda: read_meter(source).warns
        post(range(9, 15))
        yield lambda: state().state == "capped" and not service.streams
        assert (len(texts()), Source.objects.get().is_silent) == (10, True)
        assert read_meter(source).cost == Decimal("0.06")  # and one author
        control.lift_cap(source)
        yield lambda: len(texts()) == 14 and streaming()
        Source.objects.update(cap_lifted_until=timezone.now())
        yield lambda: state().state == "capped" and not service.streams
        service.posts.clear()  # or catching up on them would use up the new day too
        source.usage.update(day=timezone.localdate() - timedelta(days=1))
        yield streaming


def test_search_pages_on_and_pays_for_each_post_once(run, service, source, searching, texts):
    for id in range(1, 131):
        service.post(id, f"{FIRE} {id}")

    @run
    def story():
        yield lambda: len(texts()) == 130

    service.post(131, FIRE)
    service.refuse(SEARCH, 429)

    @run
    def after_a_restart():
        yield lambda: service.asked(SEARCH)[-1].get("since_id") == "131"

    assert len(texts()) == read_meter(source).posts == 131


def test_search_asks_for_no_more_than_the_cap(run, service, source, searching, state):
    Source.objects.update(daily_cap=20)
    for id in range(1, 60):
        service.post(id, FIRE)

    @run
    def story():
        yield lambda: state().state == "capped"

    [asked] = service.asked(SEARCH)
    assert asked["max_results"] == "20"
    assert Post.objects.count() == read_meter(source).posts == 20


def test_search_waits_for_the_reset_once_no_calls_are_left(run, service, searching, waits):
    reset = str(int(time.time()) + 700)
    service.search_headers = {"x-rate-limit-remaining": "0", "x-rate-limit-reset": reset}

    @run
    def story():
        yield lambda: len(service.asked(SEARCH)) > 1

    assert 600 < max(waits) <= 701


def test_a_refused_search_rule_leaves_the_others_running(run, service, source, searching, texts):
    save_rules(source, ["bad:rule", "冠水"])
    service.post(1, FIRE)

    @run
    def story():
        yield texts

    assert [bool(rule.refusal) for rule in source.rules.all()] == [True, False]


def test_shown_and_labelled_posts_are_rechecked(run, service, source, make_post, editor, texts):
    def stored(id, days, **fields):
        then = timezone.now() - timedelta(days=days, hours=1)
        return make_post(FIRE, network="x", external_id=str(id), received_at=then, **fields)

    deleted, edited, standing = stored(1, 90, score=0.1), stored(2, 0, score=0.9), stored(3, 5)
    stored(4, 5, score=0.1)  # nobody looks at this one
    for post in (deleted, standing):
        give_verdict(post, editor, "lead")
    history = {"edit_history_tweet_ids": ["2", "9"]}
    service.posts = {2: x_post(2, **history), 9: x_post(9, "鎮火した", **history), 3: x_post(3)}

    @run
    def story():
        yield lambda: "鎮火した" in texts() and read_meter(source).rechecks == 3

    assert [asked["ids"] for asked in service.asked("/2/tweets")] == ["3,2,1", "9"]
    assert [Post.objects.get(id=p.id).text for p in (deleted, edited, standing)] == [
        "",
        "鎮火した",
        FIRE,
    ]
    assert deleted.annotations.count() == 1
    assert Recheck.objects.get(post=standing).due_at < timezone.now() + timedelta(hours=24)


def test_search_keeps_what_surrounds_a_post(run, service, searching, texts):
    parent = [{"type": "quoted", "id": "4"}, {"type": "replied_to", "id": "5"}]
    service.post(
        6, "続き…", referenced_tweets=parent, note_tweet={"text": "続き。まだ出てきてない"}
    )

    @run
    def story():
        yield texts

    stored = Post.objects.values_list("text", "author", "author_location", "reply_to").get()
    assert stored == ("続き。まだ出てきてない", "witness", "埼玉県", "5")


@pytest.mark.both_setups
def test_an_account_is_billed_once_a_day_for_each_post_and_user(source, monkeypatch):
    def bill(payer, *ids):
        meter = charge(payer, Record(x_reply([x_post(id) for id in ids])))
        return meter.posts, meter.users

    same = Source.objects.create(kind="x-search", name="same account", token=source.token)
    other = Source.objects.create(kind="x-search", name="other account", token="another")
    noon = timezone.now().replace(hour=12)
    monkeypatch.setattr(timezone, "now", lambda: noon)
    assert [bill(source, 1, 2), bill(source, 2, 7)] == [(2, 1), (3, 1)]
    assert [bill(same, 1, 3), bill(other, 1, 3)] == [(1, 0), (2, 1)]
    noon += timedelta(days=1)
    assert bill(source, 1) == (1, 1)


@pytest.mark.parametrize("kind", ["x-stream", "x-search"])
def test_the_monthly_cap_stops_the_source(run, service, state, kind):
    Source.objects.update(kind=kind)
    capped = {"type": "https://api.twitter.com/2/problems/usage-capped", "detail": "Monthly cap"}
    for path in (SEARCH, service.stream_path):
        service.refuse(path, 429, body=capped, times=10_000)

    @run
    def story():
        yield lambda: state().state == "stopped"

    assert (state().problem, state().is_silent) == ("usage_capped", True)
