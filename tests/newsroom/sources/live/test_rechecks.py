"""Deletions and edits that no stream reported. X's are in `test_x`."""

import time
from datetime import timedelta

import pytest
from django.utils import timezone

from newsroom.posts.models import Post
from newsroom.posts.verdicts import give_verdict
from newsroom.sources.models import Recheck, Source
from tests.mock_services.bluesky import LOOKUP
from tests.mock_services.records import FIRE, now, status
from tests.mock_services.service import on

STANDING, OUT = "まだ燃えてる", "火は消えたみたい"


@pytest.fixture
def read_two(run, service, streaming, texts, state):
    @run
    def story():
        yield streaming
        service.post(1, FIRE), service.post(2, STANDING)
        yield lambda: len(texts()) == 2 and state().cursor.get("last")

    Recheck.objects.all().delete()


@pytest.mark.both_setups
@on("mastodon", "misskey")
def test_a_deletion_during_a_restart_or_a_drop_is_found(run, service, read_two, streaming, texts):
    del service.timeline[1]

    @run
    def story():
        yield lambda: streaming() and Recheck.objects.count() == 2
        assert texts() == [STANDING]
        del service.timeline[2]
        service.interrupt("drop")
        yield lambda: not texts()


@on("mastodon")
def test_an_edit_is_found_and_a_post_that_is_no_longer_public_goes(run, service, read_two, texts):
    service.timeline[1] = status(1, OUT, edited_at=now())
    service.timeline[2] = status(2, STANDING, visibility="private")

    @run
    def story():
        yield lambda: texts() == [OUT]


@on("mastodon")
def test_a_server_in_trouble_erases_nothing(run, service, read_two, texts):
    for path in ("/api/v1/statuses/1", "/api/v1/statuses/2", service.page_path):
        service.refuse(path, 404, times=10_000)

    @run
    def story():
        yield lambda: len(service.asked("/api/v1/statuses/2")) > 2
        service.stop_refusing()
        yield lambda: Recheck.objects.count() == 2

    assert len(texts()) == 2


@on("mastodon")
def test_a_post_that_the_server_fails_on_holds_up_no_other(run, service, read_two, texts):
    service.refuse("/api/v1/statuses/2", 500, times=10_000)
    del service.timeline[1]

    @run
    def story():
        yield lambda: texts() == [STANDING]


@on("mastodon")
def test_an_old_labelled_post_from_a_file_is_checked_on_its_own_server_only(
    run, service, make_post, editor, texts
):
    then = timezone.now() - timedelta(days=90)
    for server, text in ((service.url.removeprefix("http://"), FIRE), ("far.example", STANDING)):
        id = f"https://{server}/users/witness/statuses/5"
        post = make_post(text, network="mastodon", external_id=id, received_at=then)
        give_verdict(post, editor, "noise")

    @run
    def story():
        yield lambda: texts() == [STANDING]

    assert Recheck.objects.count() == 1


@pytest.mark.both_setups
@on("bluesky")
def test_bluesky_is_asked_only_about_a_gap_that_it_cannot_replay(
    run, service, read_two, texts, settings
):
    settings.BLUESKY_API_URL = service.url
    Post.objects.update(lead=True, received_at=timezone.now() - timedelta(days=3))
    service.standing.remove(Post.objects.get(text=FIRE).external_id)

    @run
    def after_a_restart():
        yield lambda: service.profiles_asked

    assert service.asked(LOOKUP) == []
    Source.objects.update(cursor={"last": 10**15, "at": time.time() - 2 * 86_400})
    service.refuse(LOOKUP, 200, body={"error": "of another shape"})

    @run
    def after_two_days():
        yield lambda: Recheck.objects.count() == 2

    assert texts() == [STANDING]
