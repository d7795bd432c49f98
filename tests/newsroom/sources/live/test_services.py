"""What is particular to Bluesky, Mastodon and Misskey."""

import time
from datetime import timedelta

import pytest
from django.utils import timezone

from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Post
from newsroom.sources.live import timeline
from newsroom.sources.live.buffer import is_japanese
from newsroom.sources.live.runner import Runner
from newsroom.sources.models import Source
from tests.jobs import set_clock
from tests.mock_services.records import FIRE, commit, now, status

OUT = "火は消えたみたい"


def on(*names):
    return pytest.mark.parametrize("service", names, indirect=True)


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
    service.refuse(service.page_path, 429, times=2)

    @run
    def story():
        yield texts

    assert [seconds for seconds in waits if seconds >= 60] == [60, 120]
    assert len(service.asked(service.stream_path)) == 1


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
