import pytest
from django.utils import timezone

from newsroom.desk.forms import MAX_IDS
from newsroom.posts.models import Annotation


@pytest.fixture
def client(client_for, editor):
    return client_for(editor)


@pytest.fixture
def post(make_post):
    return make_post(score=0.9)


def test_not_for_us_is_still_a_lead(client, post):
    fields = {"posts": post.pk, "verdict": "not_for_us", "category": "rail"}
    assert "Not for us (Rail)" in client.post("/verdicts/", fields).json()["cards"][str(post.pk)]
    assert Annotation.objects.values_list("verdict", "not_for_us").get() == ("lead", True)


def test_a_bulk_verdict_is_given_once_however_often_it_is_sent_and_is_undone_whole(
    client, make_post
):
    ids = ",".join(str(make_post(score=0.9).pk) for _ in range(3))
    fields = {"posts": ids, "verdict": "noise", "reason": "fiction"}
    given = client.post("/verdicts/", fields).json()["given"]
    assert client.post("/verdicts/", fields).json()["given"] == given
    assert Annotation.objects.standing().filter(reason="fiction").count() == 3
    client.post("/verdicts/undo/", {"verdicts": ",".join(map(str, given.values()))})
    assert not Annotation.objects.standing()


@pytest.mark.parametrize(
    ("posts", "fields", "message"),
    [
        ("{}", {"verdict": "maybe"}, "not a valid choice"),
        ("{}", {"verdict": "lead", "reason": "past"}, "Only noise has a reason"),
        ("{},999999", {"verdict": "lead"}, "no longer stored"),
        ("{},x", {"verdict": "lead"}, "whole number"),
        ("{0}," * MAX_IDS + "{0}", {"verdict": "lead"}, "At most 1000"),
    ],
    ids=["verdict", "reason", "unknown", "garbled", "many"],
)
def test_nonsense_is_refused_whole(client, post, posts, fields, message):
    answer = client.post("/verdicts/", {"posts": posts.format(post.pk)} | fields)
    assert answer.status_code == 400
    assert message in answer.json()["error"]
    assert not Annotation.objects.exists()


def test_a_post_that_was_just_deleted_gets_no_verdict(client, make_post):
    post = make_post(score=0.9, deleted_at=timezone.now())
    answer = client.post("/verdicts/", {"posts": post.pk, "verdict": "lead"}).json()
    assert "has deleted this post" in answer["cards"][str(post.pk)]
    assert not Annotation.objects.exists()


def test_an_editor_cannot_rule(client, post):
    fields = {"posts": post.pk, "verdict": "lead", "ruling": "on"}
    assert client.post("/verdicts/", fields).status_code == 403


def test_only_its_editor_undoes_a_verdict(client, client_for, admin, post):
    client.post("/verdicts/", {"posts": post.pk, "verdict": "noise"})
    verdicts = {"verdicts": Annotation.objects.get().pk}
    assert client_for(admin).post("/verdicts/undo/", verdicts).status_code == 403
    assert Annotation.objects.standing()
