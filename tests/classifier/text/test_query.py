import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.labels import Category
from classifier.text.query import QueryMatcher, fire_query, parse, starter_queries
from classifier.text.query_tree import evaluate, terms


def found(source, text):
    spans = QueryMatcher({"query": parse(source)}).match(text).get("query", ())
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    ("source", "text", "words"),
    [
        ("煙", "黒い煙、また煙", ["煙", "煙"]),
        ("がす JR", "@user ㍿ ＪＲでｶﾞｽ漏れ", ["ＪＲ", "ｶﾞｽ"]),
        ("火事 OR 山火事", "山火事", ["山火事"]),
        ("火事 煙", "火事だ", []),
        ("茅ヶ崎", "茅ケ崎、茅が崎、茅ヶ﨑", ["茅ケ崎", "茅が崎", "茅ヶ﨑"]),
        ("自由が丘 川﨑", "川崎と自由ヶ丘", ["川崎", "自由ヶ丘"]),
        ("火事 -霞ヶ関", "霞が関で火事", []),
        ("関ヶ原 OR 一ヶ月 OR ケガ", "機関が原因。一が月曜。がが", []),
        ("煙が", "煙が丘の上に", ["煙が"]),
        ("火事 -ゲーム", "げーむで火事", []),
        ("火事 -(ゲーム 実況)", "ゲーム中に火事", ["火事"]),
        ('"big fire"', "BIG\n fire", ["BIG\n fire"]),
        ('"big fire"', "fire big", []),
        ("#火事", "＃火事", ["＃火事"]),
        ("fire", "@fire https://example.com/fire", []),
        ("火事", "\ud83d\x00火事", ["火事"]),
    ],
)
def test_it_finds_the_words_as_written(source, text, words):
    assert found(source, text) == words


def test_queries_that_share_a_word_keep_their_own_spans_and_order():
    queries = QueryMatcher({3: parse("煙 火事"), 2: parse("火事 -煙"), 1: parse("煙")})
    assert list(queries.match("火事の煙").items()) == [(3, ((0, 2), (3, 4))), (1, ((3, 4),))]


def test_no_queries_match_nothing():
    assert QueryMatcher({}).match("火事") == {}


expressions = st.recursive(
    st.sampled_from(["火", "煙", "火煙", "炎"]).map(lambda word: f"<{word}>"),
    lambda inner: st.one_of(
        st.builds("({} and {})".format, inner, inner),
        st.builds("({} or {})".format, inner, inner),
        st.builds("{} and not {}".format, inner, inner),
        st.builds("{} or {}".format, inner, inner),
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(expressions, st.text("火煙炎の", max_size=5))
def test_it_agrees_with_pythons_own_logic(expression, text):
    expected = eval(expression.replace("<", "('").replace(">", "' in text)"), {"text": text})
    assert bool(found(expression.replace("<", "").replace(">", ""), text)) == expected


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("隣のビルから黒煙", "Fire"),
        ("トラックが横転してる", "Traffic"),
        ("電車がずっと止まってる", "Rail"),
        ("家の前に警察が集まってる", "Crime"),
        ("道が冠水して通れない", "Weather"),
        ("けっこう揺れた", "Quake"),
        ("この辺一帯が停電", "Outage"),
        ("道路が陥没してる", "Other"),
    ],
)
def test_a_starter_query_finds_its_category(text, name):
    queries = QueryMatcher({name: parse(source) for name, source in starter_queries().items()})
    assert list(queries.match(text)) == [name]


def test_the_starter_queries_are_the_size_of_the_papers():
    assert {name.lower() for name in starter_queries()} == set(Category)
    words = {term for source in starter_queries().values() for term in terms(parse(source))}
    assert 170 <= len(words) <= 190
    assert len(set(terms(parse(fire_query())))) == 61


@settings(derandomize=True, deadline=None)
@given(st.lists(expressions, max_size=5), st.text("火煙炎の", max_size=5))
def test_a_set_skips_no_query_that_holds(several, text):
    queries = {n: parse(e.replace("<", "").replace(">", "")) for n, e in enumerate(several)}
    expected = [number for number, query in queries.items() if evaluate(query, text)]
    assert list(QueryMatcher(queries).match(text)) == expected
    assert QueryMatcher(queries).matches_any(text) == bool(expected)
