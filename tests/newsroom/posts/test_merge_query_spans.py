from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from newsroom.posts.models import Post

pytestmark = pytest.mark.both_setups


def test_the_upgrade_shortens_long_span_lists_and_leaves_the_others(make_post):
    nested = [[start, start + length] for start in range(1_000) for length in range(1, 31)]
    apart = [[start, start + 1] for start in range(0, 10_000, 2)]
    idioms = [["idiom", start, start + 3] for start in range(0, 9_000, 3)]
    title = ["tv", 9_000, 9_004]
    ordinary = ([[0, 3], [1, 3]], [["idiom", 0, 3]])
    for spans, phrases in [(nested, []), (apart, [*idioms, title]), ordinary]:
        Post.objects.filter(pk=make_post("火事").pk).update(query_spans=spans, phrases=phrases)

    migration = import_module("newsroom.posts.migrations.0011_merge_query_spans")
    migration.shorten_span_lists(apps, SimpleNamespace(connection=connection))

    assert list(Post.objects.order_by("id").values_list("query_spans", "phrases")) == [
        ([[0, 1_029]], []),
        (apart[:200], [*idioms[:100], title]),
        ordinary,
    ]
