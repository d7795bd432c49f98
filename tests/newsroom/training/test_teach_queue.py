from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from newsroom.posts.counting import rebuild_counts
from newsroom.posts.erasing import erase_posts
from newsroom.posts.models import Post
from newsroom.posts.verdicts import give_verdict
from newsroom.training.missed_leads import Band
from newsroom.training.models import Pick
from newsroom.training.teach_queue import teach_queue
from newsroom.training.thresholds import ThresholdEffect, current_post_rate
from newsroom.versions.active import active_model

pytestmark = pytest.mark.usefixtures("tiny_starter")


def distinct(number):
    return "".join(chr(0x4E00 + 3 * number + at) for at in range(3))


def test_the_queue_holds_doubtful_posts_and_a_few_random_ones(make_post, editor):
    doubtful = {make_post(distinct(number), score=0.55).pk for number in range(17)}
    for number in range(30):
        make_post(distinct(100 + number), score=(0.11, 0.02, 0.001)[number % 3])
    queue = teach_queue()
    drawn = dict(Pick.objects.exclude(band=None).values_list("band", "post__score"))
    assert doubtful < set(queue)
    assert drawn == {0: 0.11, 1: 0.02, 2: 0.001}
    assert teach_queue() == queue

    erase_posts(Post.objects.filter(pk=queue[0]))
    for post in Post.objects.filter(pk__in=queue[1:15]):
        give_verdict(post, editor, "noise")
    refilled = teach_queue()
    assert refilled[:5] == queue[15:]
    assert len(refilled) > 15
    assert not set(refilled) & set(queue[:15])


def test_the_page_is_for_any_editor(make_post, client, client_for, editor):
    address = reverse("desk:teach")
    assert client.get(address).status_code == 302
    assert "Nothing to teach" in client_for(editor).get(address).text
    post = make_post(score=0.6)
    assert f'id="post-{post.pk}"' in client_for(editor).get(address).text


def test_the_dashboard_scales_up_what_the_random_posts_showed(
    make_post, review, team_lead, client_for
):
    for verdict in ("lead", "noise", "noise", "relay"):
        Pick.objects.create(post=review("煙", verdict, score=0.3), band=0)
    Pick.objects.create(post=review("煙", "lead", score=0.3))  # chosen, so it says nothing
    for _ in range(35):
        make_post(score=0.2)
    make_post(score=0.9)
    rebuild_counts()
    page = client_for(team_lead).get(reverse("dashboard:dashboard")).text
    assert "About 10 among the posts that were not flagged, from 1 found in 4 random" in page


def test_finding_no_lead_still_leaves_an_upper_bound():
    assert Band(posts=1000, reviewed=20, leads=0).at_most == pytest.approx(161, abs=1)


def test_the_threshold_page_shows_what_each_would_do(review, make_post, admin, client_for):
    stamp = {"model_name": "starter", "live": True}
    for number in range(10):
        review("火事", "lead", score=0.95 if number < 6 else 0.35, **stamp)
        review("炎上", "noise", score=0.55 if number < 2 else 0.01, **stamp)
    make_post(score=0.01, received_at=timezone.now() - timedelta(hours=2), **stamp)
    assert current_post_rate().posts == pytest.approx(21 / 2, rel=0.05)

    client, address = client_for(admin), reverse("admin:training_threshold_changelist")
    settings = client.get(address).context["effects"].settings
    assert ThresholdEffect(0.5, pytest.approx(4, rel=0.05), precision=0.75, recall=0.6) in settings
    for refused in ("0", "100", "0.3", "nan", ""):
        assert client.post(address, {"threshold": refused}).context["form"].errors
    client.post(address, {"threshold": "17.6"})
    assert active_model().threshold == 0.176
    assert 'value="17.6"' in client.get(address).text
