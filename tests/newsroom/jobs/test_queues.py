from contextlib import closing
from dataclasses import replace

import pytest
from django.db import OperationalError, connection
from hypothesis import given, settings
from hypothesis import strategies as st

from newsroom.jobs.models import SetAsideItem
from newsroom.jobs.queues import isolate_failures
from newsroom.posts.models import Post
from newsroom.posts.queue import SCORING_QUEUE
from tests.jobs import set_clock

pytestmark = pytest.mark.both_setups


@settings(derandomize=True, deadline=None)
@given(st.lists(st.booleans(), min_size=1, max_size=40))
def test_each_good_item_is_handled_once_and_each_bad_one_named(is_bad):
    handled = []

    def handle(items):
        if any(is_bad[item] for item in items):
            raise ValueError
        handled.extend(items)

    failed = [item for item, _ in isolate_failures(range(len(is_bad)), handle)]
    assert handled == [item for item, bad in enumerate(is_bad) if not bad]
    assert failed == [item for item, bad in enumerate(is_bad) if bad]


def test_an_item_that_fails_once_is_not_given_up():
    outcomes = [0, 1]
    assert not list(isolate_failures(["item"], lambda _: 1 / outcomes.pop(0)))
    assert not outcomes


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer")
def test_a_worker_passes_over_what_another_is_leasing(transactional_db, make_post):
    older, newer = make_post(), make_post()
    with closing(connection.copy()) as other, other.cursor() as rival, connection.cursor() as own:
        rival.execute("BEGIN")
        rival.execute("UPDATE posts_post SET lease = 'rival' WHERE id = %s", [newer.pk])
        own.execute("SET lock_timeout = '5s'")  # so that waiting fails instead of hanging
        lease = replace(SCORING_QUEUE, batch_size=1).claim()
        own.execute("RESET lock_timeout")
    assert list(lease.rows()) == [older]


def test_a_database_that_is_away_is_held_against_no_item(make_post):
    def refuse(_):
        raise OperationalError

    make_post()
    for _ in range(5):
        with pytest.raises(OperationalError):
            SCORING_QUEUE.process_next(refuse)
    assert SCORING_QUEUE.claimable().filter(crashes=None).count() == 1
    assert not SetAsideItem.objects.exists()


@pytest.mark.parametrize(("seconds", "is_free"), [(-3_600, True), (0, False), (3_600, True)])
def test_a_dead_workers_lease_ends_with_a_step_of_the_clock(
    make_post, monkeypatch, seconds, is_free
):
    make_post()
    SCORING_QUEUE.claim()
    set_clock(monkeypatch, seconds=seconds)
    assert bool(SCORING_QUEUE.claim()) == is_free


@pytest.mark.parametrize("seconds", [-3_600, 25, 3_600])
def test_a_lease_that_is_renewed_is_kept(make_post, monkeypatch, seconds):
    make_post()
    lease = SCORING_QUEUE.claim()
    for _ in range(3):
        set_clock(monkeypatch, seconds=seconds)
        lease.renew()
        assert SCORING_QUEUE.claim() is None


def test_a_crashed_batch_is_not_starved_by_newer_items(make_post, monkeypatch):
    crashed = make_post()
    SCORING_QUEUE.claim()
    set_clock(monkeypatch, seconds=31)
    make_post()
    assert SCORING_QUEUE.claim().ids == [crashed.pk]
    assert Post.objects.get(pk=crashed.pk).crashes == 1
