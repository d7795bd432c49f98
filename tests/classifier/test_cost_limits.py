"""The work that one post or query can cause is bounded. These count work, not seconds."""

import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.judgement import PhraseKind
from classifier.signals import conditionals, hypothesis, lexicon, word_edges
from classifier.signals.hypothesis import HypothesisRule, is_hypothetical
from classifier.signals.lexicon import Lexicon, starter_lexicon
from classifier.signals.places import mentions
from classifier.signals.places.finding import find_places
from classifier.text import tokens
from classifier.text.normalise import MAX_GROWTH, readable, searchable
from classifier.text.query import MAX_SPANS, QueryMatcher, parse

LENGTH = 30_000
NESTED_WORDS = ["火" * length for length in range(1, 131)]


def filled(unit, ending=""):
    return (unit * LENGTH)[: LENGTH - len(ending)] + ending


def record_calls(monkeypatch, module, name):
    """The first argument of each call from now on."""
    calls, original = [], getattr(module, name)

    def recording(*args):
        calls.append(args[0])
        return original(*args)

    monkeypatch.setattr(module, name, recording)
    return calls


def with_peak_megabytes(function):
    tracemalloc.start()
    try:
        return function(), tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("rule", HypothesisRule)
@pytest.mark.parametrize("unit", ["火事なら", "火事なら。", "火事なら逃げる。"])
def test_the_parser_reads_a_bounded_part_of_a_post(unit, rule):
    parsed = []

    def parser(sentences):
        parsed.extend(sentences)
        return [[] for _ in sentences]

    is_hypothetical([filled(unit)], starter_lexicon(), rule=rule, parser=parser)
    assert 0 < len("".join(parsed)) <= 320
    assert len(parsed) <= 20


def test_a_long_post_is_examined_only_in_part(monkeypatch):
    sentences = record_calls(monkeypatch, conditionals, "tokenise")
    links = record_calls(monkeypatch, hypothesis, "is_supposition")
    text = filled("火事なら", "煙が見える")
    assert is_hypothetical([text], starter_lexicon()) == [False]
    assert (len(sentences), len(links)) == (20, 1_000)


def test_a_report_after_thousands_of_suppositions_keeps_the_flag_off():
    supposition = "火事になったら困る。"
    texts = [filled(supposition), filled(supposition, "隣の家から煙が見える")]
    assert is_hypothetical(texts, starter_lexicon()) == [True, False]


@pytest.mark.parametrize("unit", ["㌖", "㍿", "…", "\ufdfa", "\ufdfa\u0301", "\u0301", "👨‍👩‍👧"])
def test_normalising_adds_a_bounded_number_of_characters_and_keeps_the_report(unit):
    text = filled(unit, "隣でｶﾞｽ爆発")
    for post in (readable(text), searchable(text)):
        assert len(post.text) <= LENGTH + MAX_GROWTH
        assert post.text.endswith("隣でガス爆発")
        assert post.source_span(len(post.text) - 2, len(post.text)) == (LENGTH - 2, LENGTH)


@pytest.mark.parametrize("unit", ["ア", "a", "\u0301", "。", "火事だ。"])
def test_the_tokeniser_reads_a_long_text_whole_but_in_pieces(unit, monkeypatch):
    text = filled(unit, "。隣が火事")
    pieces = record_calls(monkeypatch, tokens._taggers, "tagger")
    found = tokens.tokenise(text)
    assert max(map(len, pieces)) <= 2_000
    assert "".join(token.surface for token in found) == text
    assert (found[-1].start, found[-1].surface) == (LENGTH - 2, "火事")
    monkeypatch.undo()
    assert tokens.words(text) == [token.surface for token in found]


def test_repeated_titles_tokenise_the_post_once(monkeypatch):
    tagged = record_calls(monkeypatch, word_edges, "tag")
    [phrase] = starter_lexicon().find_phrases("進撃の巨人達。" * 4_000 + "進撃の巨人")
    assert (phrase.start, len(tagged)) == (28_000, 1)


def test_a_bounded_number_of_each_kind_of_phrase_is_reported():
    phrases = starter_lexicon().find_phrases(filled("火の車、", "。進撃の巨人"))
    assert [phrase.kind for phrase in phrases] == ["idiom"] * lexicon.MAX_PHRASES + ["virtual"]


def test_nested_phrases_are_not_all_enumerated():
    nested = Lexicon({PhraseKind.IDIOM: NESTED_WORDS}, [])
    phrases, megabytes = with_peak_megabytes(lambda: nested.find_phrases(filled("火")))
    assert phrases[0].text == NESTED_WORDS[-1]
    assert megabytes < 30


@pytest.mark.parametrize("start", range(495, 502))
def test_a_phrase_is_found_once_wherever_the_search_is_cut(start):
    phrases = starter_lexicon().find_phrases("、" * start + "火の車", nested=True)
    assert [(phrase.start, phrase.end) for phrase in phrases] == [(start, start + 3)]


@pytest.mark.parametrize("unit", ["中央町本町", "新宿駅で火事、府中市と", "国道1号", "中野さん"])
def test_repeated_place_names_cause_bounded_tokenising(unit, monkeypatch):
    tagged = record_calls(monkeypatch, mentions, "tag")
    assert len(find_places(filled(unit))) <= 8
    assert len("".join(tagged)) < 50_000


@pytest.mark.parametrize("operator", [" OR ", " "])
def test_nested_query_words_give_one_merged_span(operator):
    queries = QueryMatcher({1: parse(operator.join(NESTED_WORDS))})
    matches, megabytes = with_peak_megabytes(lambda: queries.match(filled("火")))
    assert len(matches[1]) == 1
    assert megabytes < 30


def test_the_limit_on_spans_hides_no_match_and_no_exclusion():
    queries = QueryMatcher({1: parse("火 火事"), 2: parse("火 -火事"), 3: parse("火事")})
    matches = queries.match(filled("火、", "火事"))
    assert list(matches) == [1, 3]
    assert len(matches[1]) == MAX_SPANS
    assert matches[3] == ((LENGTH - 2, LENGTH),)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("火事", min_size=1, max_size=4), min_size=1), st.text("火事", max_size=20))
def test_merged_spans_cover_exactly_the_occurrences(words, text):
    spans = QueryMatcher({1: parse(" OR ".join(words))}).match(text).get(1, ())
    assert [at for span in spans for at in range(*span)] == sorted(
        {
            at
            for word in words
            for start in range(len(text))
            if text.startswith(word, start)
            for at in range(start, start + len(word))
        }
    )
