from django.utils import timezone

from newsroom.posts.models import Post
from newsroom.posts.waiting import claim_batch, request_rescoring


def test_live_posts_go_first_and_rescoring_last(make_post):
    live, old, new, scored = make_post(live=True), make_post(), make_post(), make_post(score=0.9)
    request_rescoring(Post.objects.filter(pk=scored.pk))
    order = [id for _ in range(4) for id in claim_batch(1).texts]
    assert order == [live.pk, new.pk, old.pk, scored.pk]
    assert claim_batch(1) is None


def test_a_lease_that_ran_out_passes_to_another_worker(make_post):
    post = make_post()
    first = claim_batch(10)
    Post.objects.update(leased_until=timezone.now())
    second = claim_batch(10)
    assert (first.still_held(), second.still_held()) == (set(), {post.pk})


def test_rescoring_takes_a_post_back_from_a_worker(make_post):
    post = make_post()
    claim = claim_batch(10)
    assert request_rescoring(Post.objects.all()) == 1
    assert claim.still_held() == set()
    assert list(claim_batch(10).texts) == [post.pk]
