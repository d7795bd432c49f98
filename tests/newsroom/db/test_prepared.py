from datetime import timedelta

import pytest
from django.utils import timezone

from newsroom.db.bulk import in_values
from newsroom.db.prepared import prepared
from newsroom.posts.models import Post

pytestmark = [pytest.mark.django_db, pytest.mark.both_setups]


def chosen(texts, since, network):
    posts = Post.objects.filter(in_values("text", texts), received_at__gte=since, network=network)
    return posts.order_by("id")


@pytest.mark.parametrize(
    "shape",
    [
        lambda posts: posts.select_related("search_entry"),
        lambda posts: posts.values_list("text", flat=True),
        lambda posts: posts.values_list("received_at", "media", "lead", named=True),
    ],
)
def test_it_gives_what_the_orm_gives_for_each_call(make_post, shape):
    first, second = make_post("100%s の'火事'"), make_post("煙")
    Post.objects.filter(pk=first.pk).update(received_at=timezone.now() - timedelta(hours=2))
    run = prepared(lambda *arguments: shape(chosen(*arguments)))
    sizes = []
    for texts, hours, network in [
        ({first.text, second.text}, 3, first.network),
        ([first.text, second.text], 1, first.network),
        ([first.text], 3, first.network),
        ([first.text], 3, "elsewhere"),
    ]:
        arguments = (texts, timezone.localtime() - timedelta(hours=hours), network)
        rows = run(*arguments)
        assert rows == list(shape(chosen(*arguments)))
        sizes.append(len(rows))
    assert sizes == [2, 1, 1, 0]


def test_it_is_built_once_and_asks_nothing_for_no_values(make_post, django_assert_num_queries):
    post, built = make_post("煙"), []

    @prepared
    def by_id(ids):
        built.append(ids)
        return Post.objects.filter(in_values("id", ids))

    with django_assert_num_queries(2):
        assert [by_id([post.pk]), by_id([post.pk + 1]), by_id([])] == [[post], [], []]
    assert len(built) == 1
