"""What is particular to Bluesky, Mastodon and Misskey."""

import time
from datetime import timedelta
from importlib import import_module
from urllib.parse import urlsplit

import pytest
from django.apps import apps
from django.utils import timezone

from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Post
from newsroom.sources.live import timeline
from newsroom.sources.live.buffer import is_japanese
from newsroom.sources.live.readers import try_source
from newsroom.sources.live.runner import Runner
from newsroom.sources.models import Source
from tests.jobs import set_clock
from tests.mock_services.records import FIRE, commit, now, status
from tests.mock_services.service import on

OUT = "火は消えたみたい"


@on("bluesky", "bluesky-v2", "mastodon", "misskey")
def test_a_deletion_is_applied(run, service, streaming, texts):
    @run
    def story():
        yield streaming
        service.post(1, FIRE)
        yield lambda: texts() and getattr(service, "subscribed", True)
        service.delete(1)
        yield lambda: not texts()

    assert Post.objects.get().text == ""


@on("mastodon")
def test_an_edit_is_applied(run, service, streaming, texts):
    @run
    def story():
        yield streaming
        service.post(1, FIRE)
        yield texts
        service.post(1, OUT, "status.update", edited_at=now())
        yield lambda: texts() == [OUT]

    assert Post.objects.count() == 1


@on("misskey")
def test_an_old_lead_is_subscribed_to_again_after_a_restart(run, service, streaming, texts):
    service.post(1, FIRE)

    @run
    def before():
        yield texts

    Post.objects.update(lead=True, received_at=timezone.now() - timedelta(days=3))
    service.subscribed.clear()

    @run
    def after():
        yield lambda: service.subscribed
        service.delete(1)
        yield lambda: not texts()

    assert Post.objects.get().deleted_at


@on("mastodon")
def test_a_stream_that_answers_pings_but_sends_nothing_is_noticed(
    run, service, streaming, texts, state, monkeypatch
):
    monkeypatch.setattr(timeline, "QUIET_SECONDS", 0.1)

    @run
    def story():
        yield lambda: streaming() and len(service.asked(service.page_path)) > 2
        assert state().problem == ""
        service.timeline[1] = status(1)
        yield texts

    assert state().problem == "stalled"


@on("mastodon", "misskey")
def test_a_rate_limit_on_catching_up_leaves_the_stream_open(run, service, texts, waits):
    service.post(1, FIRE)
    # Misskey is first asked whether its timeline is switched off.
    service.refuse(service.page_path, 429, times=3 if service.kind == "misskey" else 2)

    @run
    def story():
        yield texts

    assert [seconds for seconds in waits if seconds >= 60] == [60, 120]
    assert len(service.asked(service.stream_path)) == 1


@on("mastodon")
def test_a_stream_that_sends_only_deletions_is_noticed(run, service, streaming, texts, monkeypatch):
    monkeypatch.setattr(timeline, "QUIET_SECONDS", 0.3)

    def found_while_deletions_arrive():
        service.broadcast({"event": "delete", "payload": "99"})
        return texts()

    @run
    def story():
        yield lambda: streaming() and service.asked(service.page_path)
        service.timeline[1] = status(1)
        yield found_while_deletions_arrive


@on("mastodon", "misskey")
def test_a_disabled_timeline_stops_the_source(run, service, streaming, state, monkeypatch):
    monkeypatch.setattr(timeline, "QUIET_SECONDS", 0.1)

    @run
    def story():
        yield streaming
        service.disabled = True
        yield lambda: state().state == "stopped" and not service.streams

    assert state().is_silent
    assert state().problem == try_source(state()).problem == "feed_disabled"


@pytest.mark.both_setups
@on("mastodon", "misskey")
def test_a_failed_catch_up_is_tried_again_from_the_same_place(run, service, texts, state):
    Source.objects.update(cursor={"last": "1", "at": time.time()})
    service.post(2, FIRE)
    service.refuse(service.page_path, 404, times=10_000)

    @run
    def story():
        yield lambda: state().problem == "behind" and getattr(service, "channel", True)
        service.post(3, OUT)
        yield lambda: texts() == [OUT]
        assert state().cursor["last"] == "1"
        service.stop_refusing()
        yield lambda: len(texts()) == 2 and state().cursor["last"] == "3"


@on("mastodon", "misskey")
def test_nothing_is_missed_after_an_empty_start(run, service, state):
    @run
    def before():
        yield lambda: state().cursor

    for number in range(1, 111):
        service.post(number, f"{FIRE} {number}")

    @run
    def after():
        yield lambda: state().cursor.get("last") == "110"

    assert Post.objects.count() == 110


@on("mastodon")
def test_a_first_start_reads_one_page_of_the_past(run, service, state):
    for number in range(1, 61):
        service.post(number, FIRE, created_at="2020-01-01T00:00:00Z")

    @run
    def story():
        yield lambda: state().cursor.get("last")

    assert Post.objects.count() == 40


@on("bluesky")
def test_a_picture_without_words_is_kept_if_it_may_be_from_japan(
    run, service, streaming, texts, make_post
):
    make_post(author="did:plc:known")
    picture = {"images": [{"image": {"ref": {"$link": "cid"}}}]}
    parent = {"parent": {"uri": "at://did:plc:known/app.bsky.feed.post/0"}}

    @run
    def story():
        yield streaming
        service.post(1, "", embed=picture, langs=["en"])
        service.post(2, "", langs=["ja"])
        service.publish(commit(3, "", embed=picture, langs=["en"]) | {"did": "did:plc:known"})
        service.post(4, "😱", embed=picture, langs=["ja"], reply=parent)
        yield lambda: "😱" in texts()

    kept = Post.objects.filter(network="bluesky").order_by("id")
    assert [(post.external_id[-1], post.reply_to) for post in kept] == [
        ("3", ""),
        ("4", parent["parent"]["uri"]),
    ]


@on("bluesky")
def test_a_long_gap_is_replayed_beside_the_live_stream(run, service, texts, state):
    missed = commit(1, FIRE)
    missed["time_us"] -= 1_800_000_000
    service.publish(missed)
    Source.objects.update(cursor={"last": missed["time_us"] - 1, "at": time.time() - 3_600})

    @run
    def story():
        yield lambda: texts() and len(service.streams) == 2
        service.post(2, "まだ燃えてる")
        yield lambda: len(texts()) == 2
        service.post(3, OUT)
        yield lambda: len(texts()) == 3 and len(service.streams) == 1

    assert ["cursor" in asked for asked in service.asked(service.stream_path)] == [False, True]
    assert state().cursor["last"] > missed["time_us"]


@on("bluesky-v2")
def test_a_cursor_that_is_too_old_is_given_up(run, service, streaming, state):
    Source.objects.update(cursor={"last": 5, "at": time.time()})
    service.refuse(service.stream_path, 400, body={"error": "CursorTooOld"})

    @run
    def story():
        yield streaming

    assert "cursor" not in service.asked(service.stream_path)[-1]
    assert state().problem == "gap"


@on("bluesky")
def test_other_languages_can_be_kept(run, service, streaming, texts):
    Source.objects.update(japanese_only=False)

    @run
    def story():
        yield streaming
        service.post(1, "Smoke over the station")
        yield texts

    assert texts() == ["Smoke over the station"]


@on("bluesky")
def test_a_source_has_one_reader_until_its_lease_runs_out(source):
    first, second = Runner(), Runner()
    assert (len(first._hold_leases()), len(second._hold_leases())) == (1, 0)
    Source.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    assert (len(second._hold_leases()), len(first._hold_leases())) == (1, 0)


@on("bluesky")
def test_a_source_that_nobody_reads_becomes_silent(source):
    assert not Source.objects.get().is_silent
    Source.objects.update(state="reading", changed_at=timezone.now() - timedelta(minutes=3))
    assert Source.objects.get().is_silent


@pytest.mark.parametrize(
    ("text", "language", "japanese"),
    [
        ("揺れた", "en", True),
        ("パトカー", "", True),
        ("地震", "", True),
        ("停電", "en", True),
        ("这里发生了火灾", "", False),
        ("地震了", "zh-TW", False),
        ("Good morning", "ja", False),
        (r"no idea ¯\_(ツ)_/¯", "en", False),
        ("", "ja", False),
    ],
)
def test_japanese_is_detected_by_the_text_first(text, language, japanese):
    assert is_japanese(IncomingPost(text, language=language)) is japanese


@on("bluesky")
def test_after_the_clock_is_set_back_only_a_source_that_is_not_heard_is_silent(source, monkeypatch):
    Source.objects.update(state="reading", heard_at=timezone.now())
    set_clock(monkeypatch, hours=-1)
    assert Source.objects.get().is_silent
    Source.objects.update(heard_at=timezone.now())
    assert not Source.objects.get().is_silent


def test_an_upgrade_moves_only_the_former_default_to_the_listed_jetstream(db):
    hosts = ["jetstream2.us-west.bsky.network", "own.example"]
    for host in hosts:
        Source.objects.create(kind="bluesky", name=host, address=f"wss://{host}/subscribe")
    migration = import_module("newsroom.sources.migrations.0007_rechecks_and_billing")
    migration.use_listed_jetstream(apps, None)
    moved = [urlsplit(source.address).netloc for source in Source.objects.all()]
    assert moved == ["jetstream.us-west.bsky.network", "own.example"]
