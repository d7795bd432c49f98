import random
from dataclasses import asdict, replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from classifier.card import ModelError
from classifier.judgement import Judgement
from classifier.labels import Absent, Category, Damage, Example, Harm, Importance, Verdict
from classifier.scorer import Scorer
from classifier.training.retraining import budget
from classifier.training.retraining.active_learning import Reviewed, Unreviewed, most_instructive
from classifier.training.retraining.budget import Budget
from classifier.training.retraining.comparing import EvaluationSet, ModelScores, compare
from classifier.training.retraining.learning import Retraining
from classifier.training.retraining.negatives import plainly_ordinary
from classifier.training.retraining.outcome import Comparison, Objection
from classifier.training.retraining.split import MOST_PER_EVENT, LabelledPost, Split, split_posts
from classifier.training.retraining.stages import Stage

LEAD, NOISE = Verdict.LEAD, Verdict.NOISE


def case(id, *ties, verdict=LEAD, text=None):
    return LabelledPost(id, Example(text or f"post {id}", verdict), (("post", id), *ties))


def ids(cases):
    return {each.id for each in cases}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 200)), max_size=60))
def test_no_tie_is_on_both_sides(ties):
    sides = split_posts([case(id, ("incident", a), ("copy", b)) for id, (a, b) in enumerate(ties)])
    taught = {tie for each in sides.taught for tie in each.ties}
    assert not taught & {tie for each in sides.held_out for tie in each.ties}


def test_a_fifth_is_held_out_and_stays_so_as_verdicts_come():
    early, late = (split_posts([case(id) for id in range(count)]) for count in (500, 1000))
    assert 70 < len(early.held_out) < 130
    assert ids(early.held_out) < ids(late.held_out)


def test_nothing_that_the_active_model_met_is_held_out():
    cases = [case(id, ("incident", id)) for id in range(100)]
    by_incident, by_text, by_twin, *rest = split_posts(cases).held_out
    twin = case(1000, *split_posts(cases).taught[0].ties, text=by_twin.example.text + " #拡散")
    sides = split_posts([*cases, twin], {("incident", by_incident.id)}, {by_text.example.text})
    assert sides.held_out == rest


def test_one_great_incident_counts_as_a_few_posts():
    cases = [case(id, "quake") for id in range(1, 501)]
    sides = split_posts([*cases, case(600, "quake", verdict=NOISE)], {"quake"})
    assert sum(sides.weights[:-1]) == pytest.approx(MOST_PER_EVENT)
    assert sides.weights[-1] == 1


def test_what_looks_like_a_lead_is_no_negative():
    leads = [f"{place}に熊が出た" for place in "山川畑庭道村町森駅寺"]
    ordinary = [f"{food}を食べる{n}" for food in ("うどん", "カレー", "パン") for n in range(10)]
    scores = dict.fromkeys([*ordinary, "裏に熊が出た"], 0.001) | {"火事だ": 0.9, "煙かな": 0.2}
    judgements = [Judgement(score, score > 0.5, NOISE, None) for score in scores.values()]
    assert plainly_ordinary(list(scores), judgements, 0.5, leads) == ordinary


def test_the_teach_queue_prefers_doubt_dispute_and_variety():
    posts = [
        Unreviewed("おはようございます", 0.001, 0),
        Unreviewed("駅前で煙が出てるかも", 0.5, 0),
        Unreviewed("駅前で煙が出てるかも！", 0.5, 0),
        Unreviewed("サイレンがうるさい", 0.02, 0.9),
        Unreviewed("隣の家が火事", 0.999, 0),
        Unreviewed("電車が来ない", 0.5, 0),
    ]
    first, second = most_instructive(posts, 0.5, 2, offered=["電車が来ない"])
    assert first in (1, 2)
    assert second == 3


def test_the_teach_queue_takes_what_stands_for_many_before_an_oddity():
    texts = ["ぴよぴよ", "山に熊が出た", "熊が出た", "熊が出たって", "熊が出た"]
    picks = most_instructive([Unreviewed(text, 0.5, 0) for text in texts], 0.5, 9)
    assert picks[:2] == [2, 0]
    assert sorted(picks) == [0, 1, 2, 3]


def test_verdicts_steer_the_teach_queue_before_any_run():
    posts = [Unreviewed("カレーを食べる", 0.02, 0), Unreviewed("裏山に熊が出た", 0.002, 0)]
    missed = [Reviewed("畑に熊が出た", True, 0.002), Reviewed("おはよう", False, 0.05)]
    assert most_instructive(posts, 0.5, 1) == [0]
    assert most_instructive(posts, 0.5, 1, missed) == [1]


def test_a_run_is_bold_only_where_the_active_model_misses_many_leads():
    gentle, bold = (Budget([1] * 100, [True, False] * 50, share, 0) for share in (0.03, 0.5))
    assert (sum(gentle.rates()), sum(bold.rates())) == (100, 300)
    assert gentle.schedule(Stage.GATE) == budget.SCHEDULES[Stage.GATE]
    assert bold.schedule(Stage.GATE).learning_rate > gentle.schedule(Stage.GATE).learning_rate
    assert sum(Budget([1] * 5000, [True] * 5000, 1, 0).rates()) == pytest.approx(3000)


def test_leads_do_not_outvote_the_noise():
    assert Budget([1] * 3, [True, True, False], 0, 0).rates() == [0.75, 0.75, 1.5]
    assert Budget([1] * 3, [True, False, False], 0, 0).rates() == [1, 1, 1]


def labelled(count):
    return [Example(f"{n}", LEAD, Category.FIRE) for n in range(count)] + [
        Example(f"-{n}", NOISE) for n in range(count)
    ]


RIGHT = [0.9] * 30 + [0.1] * 30
MISSING = [0.2] * 10 + RIGHT[10:]
QUIET = [0.0] * 100


@pytest.mark.parametrize(
    ("scores", "objections"),
    [
        (RIGHT + RIGHT + QUIET, []),
        (MISSING + RIGHT + QUIET, [Objection.WORSE_ON_DESK]),
        (RIGHT + MISSING + QUIET, [Objection.WORSE_ON_STARTER]),
        (RIGHT + RIGHT + [0.9] * 5 + QUIET[5:], [Objection.FLOOD]),
    ],
)
def test_objections(scores, objections):
    exam = EvaluationSet(labelled(30), labelled(30), ["x"] * 100)
    comparison = compare(exam, ModelScores(RIGHT + RIGHT + QUIET, 0.5), ModelScores(scores, 0.5))
    assert comparison.objections == objections
    assert comparison.active.right == {"fire": 30, "noise": 30}
    assert Comparison.from_json(asdict(comparison)) == comparison


@pytest.mark.parametrize(
    ("change", "objections"),
    [
        ({}, []),
        ({"importance": Importance.ROUTINE}, [Objection.WORSE_GRADES]),
        ({"priority": -1}, [Objection.WORSE_GRADES]),
        ({"harm": None}, [Objection.WORSE_HARM]),
        ({"damage": ()}, [Objection.WORSE_DETAILS]),
    ],
)
@pytest.mark.parametrize("first", [0, 60], ids=["desk", "starter"])
def test_objections_to_worse_heads(change, objections, first):
    labels = {"importance": Importance.NEWS, "harm": Harm.HURT, "damage": (Damage.FIRE,)}
    examples = [replace(e, **labels) if e.verdict == LEAD else e for e in labelled(30)]
    lead = Judgement(0.9, True, LEAD, None, priority=3, **labels)
    right = ([lead] * 30 + [Judgement(0.1, False, NOISE, None)] * 30) * 2
    changed = [*right[:first], *[replace(lead, **change)] * 10, *right[first + 10 :]]
    scores = (ModelScores.of(judgements, 0.5) for judgements in (right, changed))
    comparison = compare(EvaluationSet(examples, examples, []), *scores)
    assert comparison.objections == objections
    assert comparison.active.heads["desk harm"] == 1
    assert Comparison.from_json(asdict(comparison)) == comparison


def test_shuffled_verdicts_are_objected_to_even_if_nothing_got_worse():
    exam = EvaluationSet(random.Random(0).sample(labelled(30), 60), labelled(30), [])
    same = ModelScores(RIGHT + RIGHT, 0.5)
    assert compare(exam, same, same).objections == [Objection.CHANCE]


@pytest.mark.parametrize("count", [0, 9])
def test_too_few_verdicts_cannot_tell(count):
    same = ModelScores([0.9] * count + [0.1] * count + RIGHT, 0.5)
    exam = EvaluationSet(labelled(count), labelled(30), [])
    assert compare(exam, same, same).objections == [Objection.TOO_FEW]


@pytest.fixture
def retraining(tiny_model, few_examples, few_phrases):
    def make(examples, **options):
        sides = Split(
            [LabelledPost(*pair) for pair in enumerate(examples)], [1] * len(examples), []
        )
        stream = [f"お昼は{number}円のカレー" for number in range(40)]
        corpus = few_examples * 30
        return Retraining(Scorer(tiny_model), sides, stream, corpus, few_phrases, **options)

    return make


BEARS = [Example(f"おはよう、{number}頭の熊", LEAD) for number in range(150)]


def test_it_learns_from_positives_alone_and_keeps_the_rest(
    retraining, tiny_model, few_examples, few_phrases, monkeypatch
):
    monkeypatch.setattr(budget, "FEWEST_TO_PRETRAIN", 10)
    for kind, schedule in budget.SCHEDULES.items():  # the rate that the tiny model learnt at
        monkeypatch.setitem(budget.SCHEDULES, kind, replace(schedule, learning_rate=0.02))
    texts = ["おはよう、何頭の熊", *(example.text for example in few_examples)]
    before = Scorer(tiny_model).score(texts, few_phrases, explain=True)
    steps = []
    run = retraining(BEARS, listener=steps.append)
    after = Scorer(model := run.run("next")).score(texts, few_phrases, explain=True)
    assert (before[0].lead, after[0].lead) == (False, True)
    assert [each.lead for each in after[1:]] == [each.lead for each in before[1:]]
    assert Scorer(tiny_model).score(texts, few_phrases, explain=True) == before
    assert {step.stage for step in steps} == set(run.plan()) > {"pre-training"}
    assert model.vectors is tiny_model.vectors
    assert model.card.provenance["posts"]["verdicts"] == 150


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({}, (Importance.URGENT, Harm.IN_DANGER)),
        ({"importance": Importance.NOTABLE}, (Importance.NOTABLE, Harm.IN_DANGER)),
        ({"harm": Absent.NONE}, (Importance.URGENT, None)),
    ],
)
def test_it_learns_a_corrected_head_and_keeps_the_others(
    retraining, few_examples, few_phrases, monkeypatch, labels, expected
):
    for kind, schedule in budget.SCHEDULES.items():
        monkeypatch.setitem(budget.SCHEDULES, kind, replace(schedule, learning_rate=0.01))
    plea = "水が首まで、たすけて"
    corpus = [example for example in few_examples if example.text != plea]
    run = replace(retraining([Example(plea, LEAD, **labels)] * 20), corpus=corpus * 30)
    texts = [plea, *(example.text for example in corpus)]
    before, after = (s.score(texts, few_phrases) for s in (run.active, Scorer(run.run("next"))))
    assert (after[0].importance, after[0].harm) == expected
    assert [j.importance for j in after[1:5]] == [j.importance for j in before[1:5]]
    # Only the leads were taught their damage. On noise it shows or not with the score.
    assert [j.damage for j in after[:5]] == [j.damage for j in before[:5]]
    assert [(j.lead, j.denies) for j in after] == [(j.lead, j.denies) for j in before]


def test_cutoffs_do_not_hide_what_the_desk_has_taught(retraining, tiny_model, few_phrases):
    card = replace(tiny_model.card, gate_cutoff=5, word_cutoff=5)  # nothing gets past these
    run = replace(retraining(BEARS[:20]), active=Scorer(replace(tiny_model, card=card)))
    model = run.run("next")
    assert run.active.score(["おはよう、何頭の熊"], few_phrases)[0].attention is None
    assert Scorer(model).score(["おはよう、何頭の熊"], few_phrases)[0].attention is not None

    again = replace(retraining([Example("カレー", NOISE)]), active=Scorer(model)).run("later")
    assert again.card.gate_cutoff <= model.card.gate_cutoff
    assert again.card.word_cutoff <= model.card.word_cutoff


def test_a_seed_gives_the_same_model(retraining):
    first, second = (retraining(BEARS[:5], seed=3).run("next") for _ in range(2))
    for one, other in zip(first.networks, second.networks, strict=True):
        torch.testing.assert_close(one.state_dict(), other.state_dict())


def test_a_paper_preset_is_trained_from_nothing_and_can_be_retrained(retraining, few_phrases):
    paper = retraining(BEARS[:20], preset="takei").run("paper")
    assert [member.kind for member in paper.card.members] == ["unreality"]
    again = Retraining(Scorer(paper), retraining(BEARS[:5]).sides, [], BEARS[:9], few_phrases)
    assert again.run("next").card.provenance["from"] == "paper"


def test_it_refuses_to_run_without_verdicts(retraining):
    with pytest.raises(ModelError, match="no verdicts"):
        retraining([]).run("next")
