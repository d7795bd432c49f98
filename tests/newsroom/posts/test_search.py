import importlib
import random
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from classifier.text.normalise import fold_kana
from classifier.text.query import MAX_DEPTH, QueryMatcher, QuerySyntaxError, parse
from newsroom.posts import search
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Post, SearchEntry
from newsroom.posts.search import (
    matches,
    matches_per_row,
    matching_among,
    postgresql,
    reindex_posts,
    select_matches,
    sqlite,
)
from newsroom.posts.storing import store_posts

pytestmark = pytest.mark.both_setups


def found(source):
    texts, query = Post.objects.values_list("text", flat=True), parse(source)
    listed = set(texts.filter(matches(query)))
    assert set(texts.filter(matches_per_row(query))) == listed
    every_id = set(Post.objects.values_list("id", flat=True))
    assert set(texts.filter(id__in=matching_among(query, every_id))) == listed
    return listed


def test_it_finds_words_of_one_and_two_characters(make_post):
    for text in ("隣が火事", "火が出た", "事故で火", "ｶﾞｽ漏れ #Fire"):
        make_post(text)
    assert found("火") == {"隣が火事", "火が出た", "事故で火"}
    assert found("火事") == {"隣が火事"}
    assert found("火 -事") == {"火が出た"}
    assert found("がす #fire") == {"ｶﾞｽ漏れ #Fire"}


def test_posts_indexed_before_spellings_were_folded_are_found_by_each(make_post, monkeypatch):
    texts = {"茅ヶ崎と川﨑", "茅ケ崎と川崎", "茅が崎と川嵜"}
    with monkeypatch.context() as older:
        older.setattr(search, "fold", fold_kana)
        for text in (*texts, "茅場町と川口"):
            make_post(text)
    assert found("川崎") == {"茅ケ崎と川崎"}
    migration = importlib.import_module("newsroom.posts.migrations.0017_respell_search_entries")
    migration.respell(apps, SimpleNamespace(connection=connection))
    assert found("茅ヶ崎") == found("茅が崎") == found("川﨑") == texts


@pytest.fixture(params=["index", "recheck"])
def either_plan(request, monkeypatch):
    """Also with the SQL that is otherwise kept for costly queries."""
    if request.param == "recheck":
        monkeypatch.setattr(sqlite, "MAX_REPEATS", 0)
        monkeypatch.setattr(sqlite, "REPEATS_PER_WORD", 0)
        monkeypatch.setattr(postgresql, "MAX_INDEX_CONDITIONS", 1)


@pytest.mark.parametrize("operator", [" OR ", " "])
def test_nested_words_ask_little_of_the_index(make_post, operator):
    make_post(text := "火" * 30_000)
    make_post("事故")
    source = operator.join("火" * length for length in range(1, 131))
    assert found(source) == {text}
    sql, parameters = select_matches(parse(source))
    if connection.vendor == "sqlite":
        assert parameters[-1] == '"火 火" OR "火"'
    else:
        assert sql.count("posts_grams") <= 16


def test_it_agrees_with_the_workers_matching(db, either_plan):
    chance = random.Random(0)
    letters = "火事ガがaB1 %_*\\'^:🔥"

    def word(longest):
        return "".join(chance.choices(letters, k=chance.randint(1, longest)))

    def query(depth):
        minus = chance.choice(["", "", "-"])
        if not depth or chance.random() < 0.3:
            return f'{minus}"{word(2)}"'
        parts = [query(depth - 1) for _ in range(chance.randint(2, 3))]
        return f"{minus}({chance.choice([' ', ' OR ']).join(parts)})"

    texts = {word(20) for _ in range(100)}
    store_posts([IncomingPost(text) for text in texts], source="test", live=False)
    with_matches = 0
    for source in (query(3) for _ in range(200)):
        try:
            queries = QueryMatcher({0: parse(source)})
        except QuerySyntaxError:
            continue
        expected = {text for text in texts if queries.match(text)}
        assert found(source) == expected, source
        with_matches += bool(expected)
    assert with_matches > 50


@pytest.mark.parametrize(
    "source",
    [
        "無 OR 火 (" * MAX_DEPTH + "事" + ")" * MAX_DEPTH,
        "無 OR 火 -(" * (MAX_DEPTH // 2) + "事" + ")" * (MAX_DEPTH // 2),
        " OR ".join([*(chr(0x4E00 + number) for number in range(1900)), "火"]),
    ],
    ids=["brackets", "exclusions", "alternatives"],
)
def test_it_takes_the_largest_queries(make_post, source, either_plan):
    make_post("火事")
    assert found(source) == {"火事"}


def test_an_edited_deleted_or_removed_post_leaves_the_index(make_post):
    edited, deleted, removed = (Post.objects.filter(pk=make_post("火事").pk) for _ in range(3))
    edited.update(text="地震")
    deleted.update(deleted_at=timezone.now())
    reindex_posts(edited | deleted)
    removed.delete()
    assert not found("火事")
    assert found("地震") == {"地震"}
    assert SearchEntry.objects.count() == 1
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            assert not cursor.execute("SELECT rowid FROM posts_search('火')").fetchall()
