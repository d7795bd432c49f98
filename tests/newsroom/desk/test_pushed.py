import json
import re
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from newsroom.desk.models import Presence
from newsroom.desk.presence import PRESENCE_TIMEOUT
from newsroom.posts.corrections import correct_posts
from newsroom.posts.erasing import erase_posts
from newsroom.posts.models import Post
from newsroom.posts.verdicts import give_verdict
from newsroom.sources.models import Source
from newsroom.web.models import TopicRevision
from newsroom.web.pushing import Topic
from newsroom.web.watched_views import Audience, run_view
from tests.jobs import heartbeat


@pytest.fixture
def client(client_for, editor):
    return client_for(editor)


def watching(address, user):
    """A function that runs the view again, and gives the parts that a page would then be sent."""
    audience, answers = Audience("http", "localhost", "en", user.role, False, None), [None]

    def changes():
        answers.append(run_view(address, audience, user, answers[-1]))
        return json.loads(answers[-1].event(answers[-2]).removeprefix(b"data:"))["changed"]

    return changes


def test_a_card_is_sent_only_when_it_has_changed_even_after_leaving_its_list(
    make_post, editor, team_lead
):
    post, changes = make_post(score=0.9), watching(reverse("desk:ranked"), editor)
    id = str(post.pk)
    assert list(changes()) == ["list", id]
    assert not changes()
    give_verdict(post, team_lead, "relay")
    changed = changes()
    assert "data-post" not in changed["list"]
    assert "team_lead: Relay" in changed[id]["others"]
    assert 'data-own=""' in changed[id]["others"]
    assert 'data-own=""' not in changed[id][str(team_lead.pk)]
    erase_posts(Post.objects.all())
    assert "has deleted this post" in changes()[id]["others"]


@pytest.mark.both_setups
def test_a_verdict_a_correction_and_a_deletion_are_announced(
    make_post, editor, django_capture_on_commit_callbacks
):
    post, seen = make_post(score=0.9), set()
    for change in (
        lambda: give_verdict(post, editor, "lead"),
        lambda: correct_posts([post.pk], editor, "importance", "news"),
        lambda: erase_posts(Post.objects.all()),
    ):
        with django_capture_on_commit_callbacks(execute=True):
            change()
        seen.add(TopicRevision.objects.get(topic=Topic.POSTS).revision)
    assert len(seen) == 3


def test_an_open_post_shows_until_it_is_closed_or_forgotten(client, editor, make_post):
    post = make_post(score=0.9)

    def open_after(**fields):
        assert client.post("/presence/", fields).status_code == 204
        return client.get("/presence/").json()["open"]

    assert open_after(open=post.pk) == [{"post": post.pk, "editor": editor.pk, "name": "editor"}]
    assert open_after(closed=post.pk) == []
    open_after(open=post.pk)
    Presence.objects.update(seen_at=timezone.now() - PRESENCE_TIMEOUT)
    assert open_after(open=999_999) == []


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
