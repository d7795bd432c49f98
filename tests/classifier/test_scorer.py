from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier import scorer as scorer_module
from classifier.judgement import PhraseKind, PhraseSpan
from classifier.labels import Category, Damage, Harm, Importance, Stance, Subject, Verdict
from classifier.priority import priority
from classifier.scorer import Scorer
from classifier.signals.lexicon import Lexicon

FIRE, GREETING, WORRY = "隣の家が火事だ", "おはようございます", "火事になったら困る"
PLEA = "水が首まで、たすけて"


@pytest.fixture(scope="module")
def score(tiny_model, few_phrases):
    return lambda *texts, **options: Scorer(tiny_model).score(texts, few_phrases, **options)


def test_it_gives_one_judgement_per_text_in_order(score):
    fire, idiom, relay = score(FIRE, "今月も家計は火の車", "速報、工場で火災と報道")
    assert (fire.lead, fire.verdict, fire.category) == (True, Verdict.LEAD, Category.FIRE)
    assert (idiom.lead, idiom.phrases) == (False, (PhraseSpan(PhraseKind.IDIOM, "火の車", 6, 9),))
    assert (relay.lead, relay.verdict) == (False, Verdict.RELAY)
    assert score() == []


def test_a_lead_is_graded_and_plain_noise_is_not(score):
    plea, fire, worry = score(PLEA, FIRE, WORRY)
    assert (plea.importance, plea.harm) == (Importance.URGENT, Harm.IN_DANGER)
    assert (plea.subject, plea.stance) == (Subject.FLOOD, Stance.CAUGHT)
    assert plea.damage == (Damage.BUILDING, Damage.FLOOD)
    assert (fire.importance, fire.harm, fire.damage) == (Importance.NEWS, None, (Damage.FIRE,))
    assert (plea.life_at_risk, fire.life_at_risk) == (True, False)
    assert (worry.importance, worry.subject, worry.damage) == (None, None, ())


def test_priority_follows_the_grade_and_a_post_set_aside_has_one(score):
    judgements = score(PLEA, FIRE, "人身事故で電車が動かない", "いま揺れた", GREETING)
    assert [j.priority for j in judgements] == pytest.approx([4, 3.2, 1.4, 1, 0], abs=0.2)


def test_a_doubtful_plea_outranks_a_certain_delay_and_a_lead_outranks_its_relay():
    assert priority(0.5, 0, 4, threshold=0.5) > priority(1, 0, 1.4, threshold=0.5)
    assert priority(1, 0, 3.2, threshold=0.5) > priority(0, 1, 3.2, threshold=0.5) > 1
    assert priority(1, 0, 1, threshold=1) == priority(0.1, 0, 1, threshold=0) == 1


def test_a_denial_passes_the_gate_although_it_is_noise(score):
    denial, greeting = score("新宿のそれはデマです", GREETING)
    assert (denial.denies, denial.lead, greeting.denies) == (True, False, False)


def test_a_model_without_the_finer_heads_keeps_its_score_and_takes_them_from_the_starter(
    tiny_model, few_phrases, score
):
    older = Scorer(replace(tiny_model, card=replace(tiny_model.card, heads={})))
    texts = [FIRE, GREETING, "駅前の火事はデマです"]
    fire, greeting, denial = judgements = older.score(texts, few_phrases)
    assert [j.score for j in judgements] == [j.score for j in score(*texts)]
    [by_starter] = Scorer.load().score([FIRE], few_phrases)
    assert (fire.importance, fire.damage) == (by_starter.importance, (Damage.FIRE,))
    assert fire.priority == pytest.approx(by_starter.priority, abs=0.1)
    assert (greeting.importance, denial.denies) == (None, True)


@pytest.mark.parametrize("before", ["", GREETING * 50])
def test_a_marking_model_reads_all_titles_alike_and_keeps_the_offsets(tiny_model, before):
    titles = ["ガンダム戦記", "ドラえもん伝"]
    scorer = Scorer(replace(tiny_model, card=replace(tiny_model.card, marks_titles=True)))
    texts = [f"{before}{FIRE}。{title} #{title}" for title in titles]
    one, other = scorer.score(texts, Lexicon({PhraseKind.TV: titles}, []), explain=True)
    assert [span.text for span in one.phrases] == [titles[0]] * 2
    assert one.attention == other.attention
    assert (len(one.attention), sum(one.attention)) == (len(texts[0]), pytest.approx(1))
    assert not any(one.attention[-7:])


@pytest.mark.parametrize("text", ["", " \n", "https://example.com/ @user #火事"])
def test_a_post_with_nothing_to_read_scores_zero(score, text):
    [judgement] = score(text, explain=True)
    assert (judgement.score, judgement.attention, judgement.category) == (0, None, None)


def test_links_mentions_and_hashtags_get_no_weight_and_change_no_score(score):
    before, after = "@user ", " #速報 https://example.com/a"
    plain, decorated = score(FIRE, before + FIRE + after)
    assert decorated.score == pytest.approx(plain.score)
    assert decorated.attention == pytest.approx(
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


def test_a_long_post_is_judged_by_its_likeliest_window(score):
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
def test_attention_has_a_weight_per_code_point_whatever_the_batch(score, text):
    [alone], [_, among] = score(text, explain=True), score(FIRE * 9, text, explain=True)
    assert among.score == pytest.approx(alone.score, abs=1e-4)
    if alone.attention is not None:
        assert len(alone.attention) == len(text)
        assert sum(alone.attention) == pytest.approx(1, abs=1e-4)
