from datetime import timedelta

import pytest
from django.utils import timezone

from newsroom.db.bulk import in_values, with_related
from newsroom.db.prepared import FromNow, prepared, prepared_objects
from newsroom.posts.models import Annotation, Post
from newsroom.posts.verdicts import give_verdict

pytestmark = [pytest.mark.django_db, pytest.mark.both_setups]


def columns(ids, source, since, *, order="id"):
    posts = Post.objects.filter(in_values("id", ids), source=source, received_at__gte=since)
    return posts.order_by(order).values_list("text", "lead", "score", "edited_at")


def test_it_gives_what_the_queryset_gives_for_each_set_of_arguments(make_post):
    start, odd = timezone.now(), "100% 'の' %s ?"
    ids = [
        make_post("一").pk,
        make_post("二", score=0.9, edited_at=start).pk,
        make_post("三", source=odd).pk,
    ]
    query = prepared(columns)
    for arguments, count in [
        ((ids, "test", start), 2),
        ((set(ids[1:]), "test", start), 1),
        ((dict.fromkeys(ids), odd, start), 1),
        ((ids, "test", timezone.now()), 0),
    ]:
        for order in ("id", "-id"):
            rows = query(*arguments, order=order)
            assert rows == list(columns(*arguments, order=order))
            assert len(rows) == count


def test_the_queryset_is_not_built_again(make_post):
    builds = []
    query = prepared(lambda id: builds.append(id) or Post.objects.filter(id=id).values_list("text"))
    assert query(make_post("一").pk) == [("一",)]
    builds.clear()
    assert (query(make_post("二").pk), builds) == ([("二",)], [])


def test_an_empty_collection_needs_no_query_unless_it_is_excluded(
    make_post, django_assert_num_queries
):
    post = make_post()
    others = prepared_objects(lambda ids: Post.objects.exclude(in_values("id", ids)))
    assert (others([]), others([post.pk])) == ([post], [])
    with django_assert_num_queries(0):
        assert prepared(columns)([], "test", timezone.now()) == []


def test_from_now_moves_with_the_clock(make_post):
    query = prepared_objects(lambda: Post.objects.filter(received_at__lte=FromNow()))
    make_post(received_at=timezone.now() + timedelta(hours=1))
    assert query() == []
    later = make_post()
    assert query() == list(Post.objects.filter(received_at__lte=FromNow())) == [later]


@pytest.mark.parametrize(
    "build",
    [
        lambda: Post.objects.filter(received_at__lte=timezone.now()),
        lambda: Post.objects.filter(rank__lte=timezone.now().timestamp()),
        lambda: Annotation.objects.select_related("editor"),
    ],
)
def test_a_query_that_would_give_wrong_rows_is_refused(build):
    with pytest.raises(TypeError, match="reads the clock or selects related"):
        prepared_objects(build)()


def test_objects_come_whole_and_with_what_they_refer_to(
    make_post, editor, django_assert_num_queries
):
    post = make_post(places=[{"name": "中野"}], attention=b"\0\xff")
    give_verdict(post, editor, "lead")
    with django_assert_num_queries(2):
        [verdict] = with_related(prepared_objects(Annotation.objects.all)(), "post")
        assert (verdict.post.places, verdict.post.created_at) == (post.places, post.created_at)
        assert bytes(verdict.post.attention) == b"\0\xff"
