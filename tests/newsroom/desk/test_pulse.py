import re
from datetime import timedelta

import pytest
from django.utils import timezone

from newsroom.desk.models import Presence
from newsroom.desk.presence import PRESENCE_TIMEOUT
from newsroom.posts.erasing import erase_posts
from newsroom.posts.models import Post
from newsroom.posts.verdicts import give_verdict
from newsroom.sources.models import Source
from tests.jobs import heartbeat


@pytest.fixture
def client(client_for, editor):
    return client_for(editor)


def test_a_card_comes_back_only_when_it_has_changed(client, make_post, team_lead):
    post = make_post(score=0.9)

    def changes(html):
        [stamp] = re.findall(r'data-stamp="(.*?)"', html)
        cards = client.post("/pulse/", {"posts": post.pk, "stamps": stamp}).json()["cards"]
        return cards.get(str(post.pk))

    page = client.get("/posts/").text
    assert not changes(page)
    give_verdict(post, team_lead, "relay")
    assert "team_lead: Relay" in (card := changes(page))
    assert not changes(card)
    erase_posts(Post.objects.all())
    assert "has deleted this post" in changes(card)


def test_colleagues_see_an_open_post_for_a_while(client, client_for, team_lead, make_post):
    post, colleague = make_post(score=0.9), client_for(team_lead)
    assert client.post("/pulse/", {"open": post.pk}).json()["open"] == {}
    assert client.post("/pulse/", {"open": 999_999}).status_code == 200
    assert colleague.post("/pulse/").json()["open"] == {str(post.pk): ["editor"]}
    Presence.objects.update(seen_at=timezone.now() - PRESENCE_TIMEOUT)
    assert colleague.post("/pulse/").json()["open"] == {}


def test_the_banner_is_empty_only_while_all_is_well(client, make_post):
    a_while_ago = timezone.now() - timedelta(minutes=5)
    assert "No worker" in client.get("/banner/").text
    heartbeat("scoring")
    make_post()
    Source.objects.create(name="Fresh", kind="bluesky", enabled=True)
    assert not client.get("/banner/").text.strip()

    Post.objects.update(received_at=a_while_ago)
    Source.objects.create(name="Quiet", kind="bluesky", enabled=True, changed_at=a_while_ago)
    banner = client.get("/banner/").text
    assert "1 post is waiting" in banner
    assert "The oldest arrived 5\N{NO-BREAK SPACE}minutes ago" in banner
    assert "“Quiet” is silent" in banner


def test_the_banner_leads_to_set_aside_posts_until_they_are_read(client, make_post, editor):
    post = make_post("読めない投稿", lane=None, failure="ValueError()")
    [link] = re.findall(r'href="(.*?)">1 post crashed', client.get("/banner/").text)
    assert "読めない投稿" in client.get(link).text
    give_verdict(post, editor, "noise")
    assert "crashed" not in client.get("/banner/").text
