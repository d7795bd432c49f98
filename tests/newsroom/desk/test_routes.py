"""Every route of the desk, for each role and for its number of queries."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from newsroom.desk import urls
from newsroom.desk.board import add_column
from newsroom.posts.models import Post
from newsroom.posts.verdicts import give_verdict

FOR_TEAM_LEADS = {"disagreements", "count_disagreements"}
# The method and the most queries, two of which are for the login.
ROUTES = {
    "ranked": ("get", 21),
    "search": ("get", 16),
    "disagreements": ("get", 8),
    "count_disagreements": ("get", 3),
    "board": ("get", 3),
    "start_board": ("post", 5),
    "add_column": ("get", 6),
    "column_feed": ("get", 17),
    "edit_column": ("get", 7),
    "move_column": ("post", 7),
    "remove_column": ("post", 4),
    "post": ("get", 10),
    "judge": ("get", 2),
    "teach": ("get", 30),
    "give": ("post", 24),
    "undo": ("post", 26),
    "pulse": ("post", 12),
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
    post = Post.objects.filter(text="火事").first()
    verdict = give_verdict(post, user, "relay")
    known = {"column_id": add_column(user, "Mine", "").pk, "post_id": post.pk}
    [pattern] = [route.pattern for route in urls.urlpatterns if route.name == name]
    everything = ",".join(map(str, Post.objects.values_list("pk", flat=True)))
    fields = {
        "search": {"q": "火"},
        "give": {"posts": post.pk, "verdict": "lead"},
        "undo": {"verdicts": verdict.pk},
        "pulse": {"posts": everything, "stamps": everything},
    }
    address = reverse(f"desk:{name}", kwargs={key: known[key] for key in pattern.converters})
    return address, fields.get(name, {})


def test_every_route_is_listed():
    assert {route.name for route in urls.urlpatterns} == set(ROUTES)


@pytest.mark.parametrize("name", ROUTES)
def test_who_may_use_it(name, add_posts, client, client_for, editor, team_lead, admin):
    add_posts(1)
    method, _ = ROUTES[name]
    for user in (editor, team_lead, admin):
        address, fields = prepare(name, user)
        assert getattr(client, method)(address, fields).url.startswith("/login/")
        if method == "post":
            assert client_for(user).get(address, fields).status_code == 405
        answer = getattr(client_for(user), method)(address, fields)
        if user == editor and name in FOR_TEAM_LEADS:
            assert answer.status_code == 403
        else:
            assert answer.status_code == 200 or answer.url == "/board/"


@pytest.mark.parametrize("name", ROUTES)
def test_its_queries_are_few_and_do_not_grow(name, add_posts, client_for, team_lead):
    method, most = ROUTES[name]
    client, counts = client_for(team_lead), []
    for count in (1, 6):
        add_posts(count)
        address, fields = prepare(name, team_lead)
        with CaptureQueriesContext(connection) as queries:
            getattr(client, method)(address, fields)
        counts.append(len(queries))
    assert counts[1] == counts[0] <= most
