import itertools
from dataclasses import astuple, replace
from datetime import timedelta

import pytest
from django.utils import timezone

from classifier.text.query import parse
from newsroom.posts.apply_events import apply_events
from newsroom.posts.events import AuthorGone, Deletion, Edit, Repost
from newsroom.posts.incoming import IncomingPost, Media
from newsroom.posts.models import Lane, Post
from newsroom.posts.queue import SCORING_QUEUE
from newsroom.posts.search import matches
from newsroom.posts.storing import store_posts
from newsroom.posts.verdicts import give_verdict

pytestmark = [pytest.mark.both_setups, pytest.mark.django_db]

NOW = timezone.now()
PICTURE = Media("image", "https://pictures.example/1.jpg")
POST = IncomingPost("新宿で火事、黒煙がすごい", "1", "x", NOW, "witness", media=(PICTURE,))
EDIT = Edit(replace(POST, text="渋谷だった", media=(), aliases=("2",)), NOW)


def apply(*events, **options):
    return apply_events(events, source="test", live=True, **options)


def found(words):
    return Post.objects.filter(matches(parse(words))).count()


def test_an_edit_replaces_the_text_and_is_judged_again(score_waiting):
    apply(POST)
    score_waiting()
    assert apply(EDIT).edited == 1
    post = Post.objects.get()
    assert (post.text, post.media, post.lane) == ("渋谷だった", [], Lane.LIVE)
    assert (bytes(post.attention), post.query_spans, post.places) == (b"", [], [])
    assert (found("新宿"), found("渋谷")) == (0, 1)


def test_an_older_version_never_replaces_a_newer():
    apply(EDIT)
    assert apply(POST, Edit(POST, NOW - timedelta(minutes=1))).duplicate == 2
    assert Post.objects.get().text == "渋谷だった"


@pytest.mark.parametrize("event", [EDIT, Deletion("x", "1")])
def test_a_worker_cannot_write_what_it_found_in_the_old_text(event):
    apply(POST)
    claim = SCORING_QUEUE.claim()
    apply(event)
    assert claim.lock() == set()


def test_a_stored_post_is_edited_even_into_an_unwanted_language():
    apply(POST)
    applied = apply(EDIT, replace(POST, id="3"), wanted=lambda post: False)
    assert (applied.edited, applied.ignored, Post.objects.count()) == (1, 1, 1)


def test_a_repost_counts_once_and_is_not_judged(score_waiting):
    assert apply(Repost("x", "7", "1", POST)).stored == 1
    score_waiting()
    applied = apply(Repost("x", "7", "1", POST), Repost("x", "8", "1"), Repost("x", "9", "404"))
    assert (applied.reposted, applied.duplicate, applied.ignored) == (1, 1, 1)
    assert list(Post.objects.values_list("repost_count", "lane")) == [(2, None)]


def test_the_services_own_count_is_not_added_to():
    apply(POST, Repost("x", "7", "1", replace(POST, repost_count=40)), Repost("x", "8", "1"))
    assert Post.objects.get().repost_count == 40


def test_an_old_post_that_is_reposted_is_not_news():
    apply(Repost("x", "7", "1", replace(POST, created_at=NOW - timedelta(days=400))))
    assert not Post.objects.get().live


def test_a_deletion_leaves_only_the_verdicts(score_waiting, editor):
    apply(POST)
    score_waiting()
    before = Post.objects.get()
    assert before.query_matches.exists()
    give_verdict(before, editor, "lead")
    assert apply(Deletion("x", "1")).deleted == 1
    post = Post.objects.get()
    assert (post.text, post.media, post.author, post.places, post.score) == ("", [], "", [], None)
    assert (bytes(post.attention), post.query_matches.count(), found("火事")) == (b"", 0, 0)
    assert post.copy_key != before.copy_key
    assert post.annotations.get().verdict == "lead"


@pytest.mark.parametrize("id", ["1", "2"])
@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_deleted_post_stays_deleted_in_any_order(id, order):
    events = [POST, EDIT, Deletion("x", id)]
    for at in order:
        assert sum(astuple(apply(events[at]))[:-1]) == 1
    apply(POST, Edit(EDIT.post, NOW + timedelta(hours=1)), Repost("x", "7", "1", POST))
    store_posts([POST], source="a file", live=False)
    assert list(Post.objects.values_list("text", "lane")) == [("", None)]
    assert found("火事 OR 渋谷") == 0


def test_a_closed_account_takes_its_posts_on_that_network():
    apply(POST, replace(POST, id="3"), replace(POST, network="bluesky"))
    apply(AuthorGone("x", "witness"))
    assert Post.objects.present().get().network == "bluesky"
