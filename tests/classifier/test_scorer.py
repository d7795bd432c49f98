from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier import scorer as scorer_module
from classifier.judgement import PhraseKind, PhraseSpan
from classifier.labels import Category, Verdict
from classifier.scorer import Scorer

FIRE, GREETING, WORRY = "隣の家が火事だ", "おはようございます", "火事になったら困る"


@pytest.fixture(scope="module")
def score(tiny_model, few_phrases):
    return lambda *texts, **options: Scorer(tiny_model).score(texts, few_phrases, **options)


def test_it_gives_one_judgement_per_text_in_order(score):
    fire, idiom, relay = score(FIRE, "今月も家計は火の車", "速報、工場で火災と報道")
    assert (fire.lead, fire.verdict, fire.category) == (True, Verdict.LEAD, Category.FIRE)
    assert (idiom.lead, idiom.phrases) == (False, (PhraseSpan(PhraseKind.IDIOM, "火の車", 6, 9),))
    assert (relay.lead, relay.verdict) == (False, Verdict.RELAY)
    assert score() == []


@pytest.mark.parametrize("text", ["", " \n", "https://example.com/ @user #火事"])
def test_a_post_with_nothing_to_read_scores_zero(score, text):
    [judgement] = score(text, explain=True)
    assert (judgement.score, judgement.attention, judgement.category) == (0, None, None)


def test_links_mentions_and_hashtags_get_no_weight_and_change_no_score(score):
    before, after = "@user ", " #速報 https://example.com/a"
    plain, dressed = score(FIRE, before + FIRE + after)
    assert dressed.score == pytest.approx(plain.score)
    assert dressed.attention == pytest.approx(
        [0] * len(before) + [*plain.attention] + [0] * len(after)
    )


def test_the_gate_sets_an_ordinary_post_aside_unless_it_is_asked_for(score):
    assert [j.attention is None for j in score(GREETING, GREETING, in_full=[1])] == [True, False]
    assert score(GREETING, explain=True)[0].attention is not None


def test_the_word_network_sets_aside_what_the_gate_let_by(tiny_model, few_phrases):
    def judge(word_cutoff):
        card = replace(tiny_model.card, gate_cutoff=-99, word_cutoff=word_cutoff)
        texts = [GREETING, "いま揺れた", WORRY]
        return Scorer(replace(tiny_model, card=card)).score(texts, few_phrases)

    short, full = judge(-2), judge(None)
    assert [j.attention is None for j in short + full] == [True] + [False] * 5
    assert [j.score for j in short] == pytest.approx([j.score for j in full], abs=0.02)


def test_a_post_with_an_incident_word_is_never_set_aside(score):
    assert score(WORRY)[0].attention is not None


def test_asking_for_a_post_in_full_holds_across_batches(score, monkeypatch):
    monkeypatch.setattr(scorer_module, "POSTS_AT_A_TIME", 2)
    judgements = score(*[GREETING] * 5, in_full=[3])
    assert [j.attention is not None for j in judgements] == [False, False, False, True, False]


def test_a_long_post_is_judged_by_its_likeliest_stretch(score):
    filler = GREETING * 100
    long, ordinary = score(filler + FIRE * 40, filler, explain=True)
    assert long.score > 0.5 > ordinary.score
    assert sum(long.attention[: len(filler) - 280]) == 0


def test_it_parses_only_where_the_answer_could_move_the_score(tiny_model, few_phrases, score):
    [plain], [supposed] = score(WORRY), score(WORRY, explain=True)
    assert (plain.hypothesis, supposed.hypothesis) == (False, True)
    assert supposed.score < plain.score < 0.01

    between = replace(tiny_model.card, threshold=(plain.score + supposed.score) / 2)
    [on_the_edge] = Scorer(replace(tiny_model, card=between)).score([WORRY], few_phrases)
    assert (on_the_edge.hypothesis, on_the_edge.lead) == (True, False)


PIECES = [
    "火事",
    "ｶﾞｽ",
    "㍿",
    "👨‍👩‍👧",
    " ",
    "\n",
    "\0",
    "@a ",
    "#タグ",
    "https://a.jp/",
    "だ" * 150,
]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join))
def test_attention_has_a_weight_per_code_point_whatever_the_company(score, text):
    [alone], [_, among] = score(text, explain=True), score(FIRE * 9, text, explain=True)
    assert among.score == pytest.approx(alone.score, abs=1e-4)
    if alone.attention is not None:
        assert len(alone.attention) == len(text)
        assert sum(alone.attention) == pytest.approx(1, abs=1e-4)
