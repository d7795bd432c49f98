import re
from datetime import timedelta

import pytest
from django.utils import timezone

from newsroom.desk.ranking import PAGE_SIZE
from newsroom.posts.models import Annotation
from newsroom.posts.verdicts import give_verdict


@pytest.fixture
def client(client_for, editor):
    return client_for(editor)


def shown(response):
    return [int(id) for id in re.findall(r'id="post-(\d+)"', response.text)]


def test_an_empty_desk_says_how_to_get_posts_in(client):
    assert "hinomi ingest" in client.get("/").text


def test_it_ranks_scored_posts_and_counts_the_rest(client, make_post):
    low, high = make_post(score=0.1), make_post(score=0.9)
    make_post()
    make_post(score=1, deleted_at=timezone.now())
    page = client.get("/")
    assert shown(page) == [high.pk, low.pk]
    assert "1 post is waiting" in page.text
    assert "No worker" in page.text


def test_the_period_counts_from_when_a_post_was_received(client, make_post):
    long_ago = timezone.now() - timedelta(days=30)
    imported = make_post(score=0.8, created_at=long_ago)
    stale = make_post(score=0.9, received_at=long_ago)
    assert shown(client.get("/")) == shown(client.get("/?hours=x&page=-1")) == [imported.pk]
    assert shown(client.get("/?hours=0")) == [stale.pk, imported.pk]


def test_a_reviewed_post_lingers_and_then_makes_way(client, make_post, editor):
    just_now, earlier, untouched = (make_post(score=score) for score in (0.9, 0.8, 0.7))
    give_verdict(just_now, editor, "lead")
    Annotation.objects.create(
        post=earlier, editor=editor, verdict="lead", created_at=timezone.now() - timedelta(hours=1)
    )
    assert shown(client.get("/")) == [just_now.pk, untouched.pk]
    assert shown(client.get("/?show=reviewed")) == [just_now.pk, earlier.pk]


def test_times_are_shown_in_the_desks_zone(client, make_post, settings):
    make_post(score=0.9, created_at="2026-03-01T15:30Z")
    assert "2026-03-02 00:30 JST" in client.get("/").text
    settings.TIME_ZONE = "UTC"
    assert "2026-03-01 15:30 UTC" in client.get("/").text


def test_a_posts_text_stays_text(client, make_post):
    make_post("<b>火事</b>", author="<i>", score=0.9)
    html = client.get("/").text
    assert "&lt;b&gt;火事" in html
    assert "<i>" not in html


def test_a_poll_is_empty_until_something_changes(client, make_post):
    make_post(score=0.9)
    digest = re.search(r'data-digest="(\w+)"', client.get("/").text)[1]
    headers = {"HX-Request": "true", "List-Digest": digest}
    assert client.get("/", headers=headers).status_code == 204
    make_post(score=0.8)
    fragment = client.get("/", headers=headers)
    assert len(shown(fragment)) == 2
    assert "<html" not in fragment.text


def test_a_full_page_costs_few_queries(client, make_post, team_lead, django_assert_max_num_queries):
    for _ in range(PAGE_SIZE + 1):
        give_verdict(make_post(score=0.9), team_lead, "lead")
    with django_assert_max_num_queries(7):
        assert len(shown(client.get("/"))) == PAGE_SIZE
    assert len(shown(client.get("/?page=2"))) == 1
