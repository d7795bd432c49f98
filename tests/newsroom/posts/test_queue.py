from dataclasses import replace

import pytest
from django.utils import timezone

from newsroom.posts.models import Post
from newsroom.posts.queue import SCORING_QUEUE, request_rescoring
from newsroom.rules.models import Query
from newsroom.rules.priority import priority_matcher

pytestmark = pytest.mark.both_setups


def claim_batch(size):
    return replace(SCORING_QUEUE, batch_size=size).claim()


def test_live_posts_go_first_and_rescoring_last(make_post):
    live, old, new, scored = make_post(live=True), make_post(), make_post(), make_post(score=0.9)
    request_rescoring(Post.objects.filter(pk=scored.pk))
    order = [id for _ in range(4) for id in claim_batch(1).ids]
    assert order == [live.pk, new.pk, old.pk, scored.pk]
    assert claim_batch(1) is None


def test_promising_posts_overtake_newer_ones(make_post):
    priority_matcher.cache_clear()  # a rolled-back test has used the same revision numbers
    by_word = make_post("ﾊﾟﾄｶｰが来て火事だって", live=True)
    before_the_query = make_post("今夜は鍋", live=True)
    Query.objects.create(name="Hotpot", source="鍋")
    by_query, ordinary = make_post("今夜は鍋", live=True), make_post("おはよう", live=True)
    imported = make_post("火事だ")
    order = [id for _ in range(5) for id in claim_batch(1).ids]
    assert order == [post.pk for post in (by_query, by_word, ordinary, before_the_query, imported)]


def test_a_batch_of_long_posts_is_a_small_one(make_post):
    for _ in range(5):
        make_post("あ" * (SCORING_QUEUE.max_batch_weight // 4))
    assert [len(claim_batch(10).ids) for _ in range(2)] == [4, 1]


def test_a_lease_that_ran_out_passes_to_another_worker(make_post):
    post = make_post()
    first = claim_batch(10)
    Post.objects.update(leased_until=timezone.now())
    second = claim_batch(10)
    assert (first.lock(), second.lock()) == (set(), {post.pk})


def test_rescoring_takes_a_post_back_from_a_worker(make_post):
    post = make_post()
    claim = claim_batch(10)
    assert request_rescoring(Post.objects.all()) == 1
    assert claim.lock() == set()
    assert list(claim_batch(10).ids) == [post.pk]
