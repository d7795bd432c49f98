"""What every streaming service can do to us."""

import logging
import time

import pytest
from django.db import OperationalError

from newsroom.jobs.models import SetAsideItem
from newsroom.posts.models import Post
from newsroom.sources.live import bluesky, buffer, client, control
from newsroom.sources.live.readers import try_source
from newsroom.sources.live.x import stream
from newsroom.sources.models import Source

pytestmark = pytest.mark.both_setups

FIRST, SECOND, THIRD = "1 隣の家が燃えてる", "2 電車が止まった", "3 道路が冠水してる"


def test_it_keeps_japanese_posts_once(run, service, streaming, texts, state):
    @run
    def story():
        yield streaming
        service.post(1, FIRST)
        service.post(1, FIRST)
        service.post(2, "Smoke over the station")
        service.post(3, THIRD)
        yield lambda: THIRD in texts()

    assert texts() == [FIRST, THIRD]
    assert set(Post.objects.values_list("source", "live")) == {("watched", True)}
    assert (state().per_minute, state().problem, state().is_silent) == (2, "", False)


@pytest.mark.parametrize("fault", ["drop", "half", "stall"])
def test_nothing_is_lost_to_a_broken_connection(
    run, service, streaming, texts, state, monkeypatch, fault
):
    if fault == "stall":
        monkeypatch.setattr(client, "PING_SECONDS", 0.3)
        monkeypatch.setattr(stream, "STALL_SECONDS", 0.6)
        monkeypatch.setattr(bluesky, "STALL_SECONDS", 0.6)

    @run
    def story():
        yield streaming
        service.post(1, FIRST)
        yield lambda: texts() and state().cursor
        service.interrupt(fault)
        service.post(2, SECOND)
        yield lambda: SECOND in texts() and len(service.asked(service.stream_path)) > 1

    assert texts() == [FIRST, SECOND]
    assert state().problem == ("stalled" if fault == "stall" else "dropped")


def test_a_garbled_message_is_skipped(run, service, streaming, texts, state):
    @run
    def story():
        yield streaming
        service.interrupt("garble")
        service.post(1, f"{FIRST}\u2028{SECOND}")
        yield texts

    assert texts() == [f"{FIRST}\u2028{SECOND}"]
    assert (state().problem, len(service.asked(service.stream_path))) == ("unreadable", 1)


def test_it_waits_as_long_as_a_429_says(run, service, streaming, waits, state):
    header = {"x-stream": "x-rate-limit-reset"}.get(service.kind, "Retry-After")
    value = 700 if header == "Retry-After" else int(time.time()) + 700
    service.refuse(service.stream_path, 429, {header: str(value)})

    @run
    def story():
        yield streaming

    assert 600 < max(waits) <= 701
    assert state().problem == "rate_limited"


def test_it_catches_up_after_a_restart(run, service, streaming, texts, state):
    @run
    def before():
        yield streaming
        service.post(1, FIRST)
        yield lambda: texts() and state().cursor

    missed = [f"{number:03} 停電してる" for number in range(2, 130)]  # more than a page
    for number, text in enumerate(missed, 2):
        service.post(number, text)

    @run
    def after():
        yield lambda: len(texts()) > len(missed)

    assert texts() == sorted([FIRST, *missed])


def test_a_paused_source_is_disconnected_and_not_called(run, service, source, streaming):
    @run
    def story():
        yield streaming
        control.pause(source)
        yield lambda: not service.streams

    assert len(service.asked(service.stream_path)) == 1
    assert not Source.objects.get().is_silent


@pytest.mark.parametrize("service", ["mastodon", "misskey", "x"], indirect=True)
def test_a_refused_token_is_reported_but_never_shown(run, source, state, caplog):
    caplog.set_level(logging.DEBUG)
    Source.objects.update(token="wr0ng/s3cret")

    @run
    def story():
        yield lambda: state().state == "stopped"

    assert (state().problem, state().is_silent) == ("refused", True)
    tried = try_source(state())
    assert "[token]" in state().problem_detail
    assert "s3cret" not in caplog.text + state().problem_detail + tried.explanation + repr(tried)


@pytest.mark.parametrize("service", ["mastodon"], indirect=True)
def test_posts_wait_while_the_database_is_unavailable(run, service, streaming, texts, monkeypatch):
    apply_events, failures = buffer.apply_events, [OperationalError("database is locked")] * 3

    def flaky(events, **options):
        if events and failures:
            raise failures.pop()
        return apply_events(events, **options)

    monkeypatch.setattr(buffer, "apply_events", flaky)

    @run
    def story():
        yield streaming
        service.post(1, FIRST)
        yield texts

    assert (texts(), failures) == ([FIRST], [])


def test_an_event_that_cannot_be_stored_is_skipped(
    run, service, streaming, texts, state, monkeypatch
):
    apply_events = buffer.apply_events

    def poisoned(events, **options):
        return 1 / 0 if FIRST in str(events) else apply_events(events, **options)

    monkeypatch.setattr(buffer, "apply_events", poisoned)

    @run
    def story():
        yield streaming
        service.post(1, FIRST), service.post(2, SECOND)
        yield texts

    assert (texts(), state().problem) == ([SECOND], "internal")
    assert SetAsideItem.objects.get().queue == "live"
