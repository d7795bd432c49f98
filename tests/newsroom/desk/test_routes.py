"""Every route of the desk, for its answer and its number of queries."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from newsroom.desk import urls
from newsroom.desk.board import add_column
from newsroom.posts.corrections import correct_posts
from newsroom.posts.models import Post
from newsroom.posts.verdicts import give_verdict
from newsroom.training.models import Pick

TO_THE_BOARD = None
# The method, the most queries (two are for the login), and a pattern that the answer holds.
ROUTES = {
    "ranked": ("get", 23, "黒い煙がすごい"),
    "search": ("get", 21, "黒い煙がすごい"),
    "disagreements": ("get", 12, 'data-post="'),
    "count_disagreements": ("get", 3, "^[17]$"),
    "board": ("get", 3, "Mine"),
    "start_board": ("post", 5, TO_THE_BOARD),
    "add_column": ("get", 5, 'name="name"'),
    "column_feed": ("get", 19, "黒い煙がすごい"),
    "edit_column": ("get", 6, 'value="Mine"'),
    "move_column": ("post", 7, TO_THE_BOARD),
    "remove_column": ("post", 4, TO_THE_BOARD),
    "post": ("get", 17, "黒い煙がすごい"),
    "erase": ("get", 6, "<form"),
    "judge": ("get", 2, "<textarea"),
    "teach": ("get", 35, "黒い煙がすごい"),
    "give": ("post", 25, r'"given": \{"\d+": \d+\}'),
    "undo": ("post", 27, "data-post="),
    "correct": ("post", 26, r'"given": \{"\d+": \d+\}'),
    "undo_corrections": ("post", 28, "data-post="),
    "cards": ("get", 14, "data-post="),
    "presence": ("get", 3, '"open"'),
}


@pytest.fixture
def add_posts(make_post, make_user):
    """Copies and others by one author, with and without verdicts that differ."""
    ann, ben = make_user("ann"), make_user("ben")

    def add(count):
        for number in range(count):
            for _ in range(2):
                make_post(
                    f"{number}丁目の交差点のそばで火事、黒い煙がすごい", score=0.9, author="a"
                )
            judged = make_post("火事", score=0.8, author="a")
            give_verdict(judged, ann, "lead")
            give_verdict(judged, ben, "noise")

    return add


def prepare(name, user):
    """The route's address and fields, with all that they name in place."""
    Pick.objects.all().delete()  # so that the teach queue is filled from empty each time
    post = Post.objects.filter(text="火事").first()
    verdict = give_verdict(post, user, "relay")
    correction = None
    if name in ("correct", "undo_corrections"):
        correction = correct_posts([post.pk], user, "importance", "urgent")[post.pk]
    known = {"column_id": add_column(user, "Mine", "").pk, "post_id": post.pk}
    [pattern] = [route.pattern for route in urls.urlpatterns if route.name == name]
    everything = ",".join(map(str, Post.objects.values_list("pk", flat=True)))
    fields = {
        "search": {"q": "火"},
        "give": {"posts": post.pk, "verdict": "lead"},
        "undo": {"verdicts": verdict.pk},
        "correct": {"posts": post.pk, "field": "importance", "value": "news"},
        "undo_corrections": {"corrections": correction and correction.pk},
        "cards": {"posts": everything},
    }
    address = reverse(f"desk:{name}", kwargs={key: known[key] for key in pattern.converters})
    return address, fields.get(name, {})


def test_every_route_is_listed():
    assert {route.name for route in urls.urlpatterns} == set(ROUTES)


@pytest.mark.parametrize("name", [name for name in ROUTES if ROUTES[name][0] == "post"])
def test_an_action_refuses_get(name, add_posts, client_for, team_lead):
    add_posts(1)
    assert client_for(team_lead).get(*prepare(name, team_lead)).status_code == 405


@pytest.mark.parametrize("name", ROUTES)
def test_it_answers_in_few_queries_that_do_not_grow(name, add_posts, client_for, team_lead):
    method, most, expected = ROUTES[name]
    client, counts = client_for(team_lead), []
    for count in (1, 6):
        add_posts(count)
        address, fields = prepare(name, team_lead)
        with CaptureQueriesContext(connection) as queries:
            answer = getattr(client, method)(address, fields)
        counts.append(len(queries))
        if expected is TO_THE_BOARD:
            assert (answer.status_code, answer.url) == (302, "/board/")
        else:
            assert answer.status_code == 200
            assert re.search(expected, answer.text)
    assert counts[1] == counts[0] <= most
