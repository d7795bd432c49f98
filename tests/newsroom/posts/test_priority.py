import pytest

from newsroom.posts.models import Post
from tests.incident_posts import arrive

pytestmark = [pytest.mark.both_setups, pytest.mark.django_db]

ROUTINE, NOTABLE, NEWS, URGENT, NOISE = 1, 2, 3, 4, 0.01


def post(priority, hours_ago=0, **options):
    return arrive(["煙"], ago=60 * hours_ago, priority=priority, **options)[0]


def test_importance_comes_first_and_yesterday_sinks():
    order = [
        post(URGENT, hours_ago=2),
        post(NEWS, picture="https://example.com/a.jpg"),
        post(NEWS),
        post(URGENT, hours_ago=6),
        post(NOTABLE),
        post(ROUTINE),
        post(NEWS, hours_ago=20),
        post(NOISE),
        post(0),
    ]
    assert list(Post.objects.ranked()) == order


def test_a_clock_that_runs_fast_gains_nothing():
    order = [post(NOTABLE), post(ROUTINE, hours_ago=-100)]
    assert list(Post.objects.ranked()) == order


def test_an_archive_is_in_order_of_priority_and_above_the_noise():
    order = [post(URGENT, hours_ago=9_000), post(ROUTINE, hours_ago=100), post(NOISE)]
    assert list(Post.objects.ranked()) == order
