import random
from datetime import timedelta

import pytest
from django.utils import timezone

from classifier.signals.places.areas import area_of
from classifier.text.query import QueryMatcher, parse
from newsroom.db.bulk import update_rows
from newsroom.desk import pagination, query_planner
from newsroom.desk.pagination import count_copies, folded_page
from newsroom.desk.selection import Selection
from newsroom.posts.choices import HARMS, IMPORTANCES, damage_bits
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Annotation, Post
from newsroom.posts.storing import store_posts
from newsroom.rules.models import Query, QueryMatch

pytestmark = pytest.mark.both_setups

LONG_QUERY = " OR ".join(["煙", *(f"語{number}" for number in range(30))])


def says(source):
    return lambda post: QueryMatcher({0: parse(source)}).match(post.text)


@pytest.fixture
def filters(editor):
    """Sixty posts of every sort, and what each filter means for one of them."""
    chance, now = random.Random(0), timezone.now()
    texts = ["火事だ", "火の事", "煙と火事", "Fire!", "煙"]
    posts = [IncomingPost(chance.choice(texts), id=str(id)) for id in range(60)]
    store_posts(posts, source="", live=False)
    ids = sorted(Post.objects.values_list("id", flat=True))
    rows = [
        {
            "id": id,
            "received_at": now - timedelta(minutes=10 * (ids[-1] - id) + 5),
            "score": (score := chance.random()),
            "lead": score > 0.4,
            "life_at_risk": chance.random() < 0.2,
            "category": chance.choice(["fire", "rail", "quake"]),
            "rank": chance.random(),
            "importance": (importance := chance.choice(["", *IMPORTANCES])),
            "harm": importance and chance.choice(["", *HARMS]),
            "damage": damage_bits(chance.sample(["fire", "power", "gas"], 2 * bool(importance))),
            "area": area_of(chance.sample(["東京都", "島根県"], chance.randrange(2))),
            "source": chance.choice(["Night", "night"]),
            "network": chance.choice(["x", "bluesky"]),
            "author": chance.choice("ab"),
        }
        for id in ids
    ]
    update_rows(Post, rows)
    pictured, matched, reviewed = (chance.sample(ids, 30) for _ in range(3))
    Post.objects.filter(id__in=pictured).update(media=[{"kind": "image"}])
    query = Query.objects.first()
    QueryMatch.objects.bulk_create(QueryMatch(post_id=id, query=query) for id in matched)
    Annotation.objects.bulk_create(
        Annotation(post_id=id, editor=editor, verdict="lead") for id in reviewed
    )
    return [
        *(
            ("q", source, says(source))
            for source in ("火事", "火 -煙", '"fire!" OR 煙', LONG_QUERY)
        ),
        ("query", query.pk, lambda post: post.pk in matched),
        ("category", ("rail", "fire"), lambda post: post.lead and post.category != "quake"),
        ("not_category", ("rail", "fire"), lambda post: post.category == "quake"),
        ("importance", "news", lambda post: post.importance in ("news", "urgent")),
        ("harm", ("hurt",), lambda post: post.harm == "hurt"),
        ("damage", ("gas", "flood"), lambda post: "gas" in post.damage_tags),
        ("where", "島根県", lambda post: post.area == area_of(["島根県"])),
        ("source", "Night", lambda post: post.source == "Night"),
        ("network", "x", lambda post: post.network == "x"),
        ("author", "a", lambda post: post.author == "a"),
        ("min_score", 0.3, lambda post: post.score >= 0.3),
        ("hours", 6, lambda post: post.received_at > now - timedelta(hours=6)),
        ("uncaught", True, lambda post: post.lead and post.pk not in matched),
        ("media", True, lambda post: post.media),
        ("show", "open", lambda post: post.pk not in reviewed),
        ("show", "reviewed", lambda post: post.pk in reviewed),
    ]


@pytest.mark.parametrize(("few", "listed"), [(1, 2), (2, 100), (100, 200)])
def test_a_list_is_the_same_whichever_way_it_is_found(filters, monkeypatch, few, listed):
    monkeypatch.setattr(query_planner, "FEW_POSTS", few)
    monkeypatch.setattr(query_planner, "MAX_ID_SET", listed)
    monkeypatch.setattr(query_planner, "LATEST_POSTS", (5, 20))
    monkeypatch.setattr(query_planner, "TOP_POSTS", 20)
    monkeypatch.setattr(pagination, "ROWS_PER_CARD", 0.02)  # four rows at first
    chance = random.Random(few)
    orders = {
        "newest": list(Post.objects.order_by("-id")),
        "priority": list(Post.objects.order_by("-rank")),
        "score": list(Post.objects.order_by("-life_at_risk", "-score")),
    }
    for first in filters:
        chosen = {name: rest for name, *rest in (chance.choice(filters), first)}
        for order, posts in orders.items():
            selection = Selection(order=order, **{name: chosen[name][0] for name in chosen})
            wanted = [post.pk for post in posts if all(test(post) for _, test in chosen.values())]
            assert folded_page(selection, 1, 100).ids == wanted, selection
            assert selection.plan().count(8) == min(len(wanted), 8), selection


def test_a_much_copied_text_is_counted_and_shown_by_its_first_post(make_post, monkeypatch):
    monkeypatch.setattr(pagination, "MAX_COPIES_READ", 2)
    first, *_ = (make_post("駅前のビルから黒い煙が出ていて消防車が来た") for _ in range(4))
    assert folded_page(Selection(), 1, 10).ids == [first.pk]
    assert count_copies([first.copy_key]) == {first.copy_key: 4}
