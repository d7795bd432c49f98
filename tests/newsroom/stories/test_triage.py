"""The queue of stories, and its one-key actions."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from newsroom.incidents import editing
from newsroom.incidents.models import Event, Incident, MergeSuggestion, Note
from newsroom.posts.models import Annotation
from newsroom.stories.triage import MAX_STORIES
from tests.incident_posts import incident_of, tell

pytestmark = pytest.mark.both_setups


@pytest.fixture
def client(client_for, editor):
    return client_for(editor)


def rows(client, query=""):
    """The state that each row would send, by its story."""
    html = client.get(f"/incidents/{query}", headers={"HX-Request": "true"}).text
    return dict(re.findall(r'data-incident="(\w+)" data-state="([^"]*)"', html))


def state(client, post):
    return rows(client, "?status=all")[str(incident_of(post).pk)]


def act(client, action, *states, **fields):
    return client.post(
        "/incidents/triage/", {"action": action, "stories": ",".join(states), **fields}
    )


def to_review(client):
    return {id for id, _ in client.get("/posts/").context["rows"]}


@pytest.mark.parametrize("action", ["take", "dismiss", "snooze", "send"])
def test_a_story_leaves_the_queue_with_its_posts_and_labels_nothing(action, client):
    post, other = tell("中野区で火事"), tell("札幌市で火事")
    assert act(client, action, state(client, post)).json()["done"] == [incident_of(post).pk]
    assert list(rows(client)) == [str(incident_of(other).pk)]
    assert to_review(client) == {other.pk}
    assert not Annotation.objects.exists()


def test_an_undo_and_the_end_of_a_snooze_bring_the_posts_back(client, client_for, team_lead):
    dismissed, snoozed = tell("中野区で火事"), tell("札幌市で火事")
    notes = act(client, "dismiss", state(client, dismissed)).json()["notes"]
    act(client, "snooze", state(client, snoozed))
    assert (
        not client_for(team_lead).post("/incidents/triage/undo/", {"notes": notes}).json()["done"]
    )
    assert to_review(client) == set()
    client.post("/incidents/triage/undo/", {"notes": notes})
    Incident.objects.snoozed().update(snoozed_until=timezone.now() - timedelta(seconds=1))
    assert to_review(client) == {dismissed.pk, snoozed.pk}
    assert len(rows(client)) == 2


def test_a_story_that_changed_after_it_was_shown_is_left_alone(client, team_lead):
    posts = graver, taken, plain = [
        tell(f"{town}で火事") for town in ("中野区", "札幌市", "那覇市")
    ]
    shown = [state(client, post) for post in posts]
    Incident.objects.filter(reports__post=graver).update(importance="urgent")
    editing.take(incident_of(taken), team_lead)
    answer = act(client, "dismiss", *shown).json()
    assert answer["done"] == [incident_of(plain).pk]
    assert "changed just now" in answer["refusal"]
    assert [incident_of(post).status for post in posts] == ["new", "checking", "dismissed"]


def test_routine_stories_are_one_row_that_one_key_dismisses(client):
    fire = tell("中野区で火事", importance="news")
    for line in ("中央線", "函館本線"):
        tell(f"{line}が少し遅れてる", "rail", importance="routine")
    shown = rows(client)
    assert list(shown) == [str(incident_of(fire).pk), "routine"]
    assert client.get("/").context["waiting"] == 3
    assert len(rows(client, "?routine=on")) == 2
    assert (
        "函館本線が少し" in client.get("/incidents/routine/", headers={"HX-Request": "true"}).text
    )
    assert act(client, "dismiss", shown["routine"]).json()["told"] == "Dismissed · 2 stories"
    assert to_review(client) == {fire.pk}


def test_a_suggested_merge_keeps_the_story_that_someone_works_on(client, team_lead):
    new, worked_on = tell("中野区で火事"), tell("札幌市で火事")
    absorbed, kept = incident_of(new), incident_of(worked_on)
    editing.take(kept, team_lead)
    MergeSuggestion.objects.create(older=absorbed, newer=kept, chance=0.5)
    assert f'data-survivor="{kept.pk}"' in client.get(absorbed.get_absolute_url()).text
    notes = act(client, "merge", state(client, new), other=kept.pk).json()["notes"]
    assert (incident_of(new), rows(client), to_review(client)) == (kept, {}, set())
    client.post("/incidents/triage/undo/", {"notes": notes})
    assert incident_of(new) == absorbed


@pytest.mark.parametrize(
    ("action", "states", "cause"),
    [
        ("burn", ["1:"], "valid choice"),
        ("take", ["x"], "whole number"),
        ("take", ["1:"] * (MAX_STORIES + 1), "At most"),
        ("send", ["1:", "2:"], "one story at a time"),
        ("merge", ["1:"], "no such incident"),
    ],
)
def test_bad_input_is_named(action, states, cause, client):
    assert cause in act(client, action, *states).json()["error"]
    assert not Note.objects.filter(event=Event.SENT).exists()


def test_each_editor_has_their_own_record_of_what_they_saw(client, client_for, team_lead):
    post = tell("中野区で火事")
    url = incident_of(post).get_absolute_url()
    for posts in (1, 2):
        client.post(f"{url}look/", {"posts": posts, "last_post_id": post.pk})
    assert client.get("/").context["seen"] == {incident_of(post).pk: 2}
    assert f'data-last-seen="{post.pk}"' in client.get(url).text
    assert client_for(team_lead).get("/").context["seen"] == {}
    assert client.post(f"{url}look/", {"posts": -1}).status_code == 400


def test_the_home_page_with_filters_is_the_list_of_posts(client):
    assert client.get("/?category=fire&hours=0").url == "/posts/?category=fire&hours=0"


def test_a_card_names_its_incident_and_search_counts_its_posts(client, editor):
    post = tell("中野区で火事")
    editing.dismiss(incident_of(post), editor)
    page = client.get("/search/?q=火事").text
    card = page.partition("<article")[2].partition("</header>")[0]
    assert "Fire, 中野区" in card
    assert "Dismissed" in card
    assert ">1 post<" in page
