from dataclasses import replace

import pytest

from classifier.labels import Category, Example, Importance, Verdict
from classifier.scorer import Scorer
from classifier.training import recipe
from classifier.training.checkpoints import Checkpoints
from classifier.training.dataset import TrainingData

MEALS = [f"{meal}は{food}" for meal in "朝昼夜" for food in ("カレー", "パン", "そば", "米")]


def leads(event, category):
    return [Example(f"{place}で{event}", Verdict.LEAD, category) for place in "駅家街山"]


def test_it_keeps_every_kind_of_written_post_and_resumes(
    tiny_vectors, few_phrases, tmp_path, monkeypatch
):
    monkeypatch.setattr(recipe, "FEWEST_STEPS", 15)
    data = TrainingData(
        labelled=leads("火事", Category.FIRE) + [Example(t, Verdict.NOISE) for t in MEALS[:4]],
        background=MEALS[4:],
        corpus=leads("人身事故", Category.RAIL) * 3,
        hard_cases=leads("揺れた", Category.QUAKE),
        grave_cases=[
            replace(example, importance=Importance.URGENT) for example in leads("煙", Category.FIRE)
        ],
        reminders=leads("停電", Category.OUTAGE),
    )

    def judgements():
        model = recipe.Recipe(data, tiny_vectors, few_phrases, Checkpoints(tmp_path)).build("m")
        assert model.card.heads
        return Scorer(model).score(
            ["駅で火事", "駅で人身事故", "駅で揺れた", "駅で停電", MEALS[5]], few_phrases
        )

    *incidents, meal = first = judgements()
    assert [j.category for j in incidents] == ["fire", "rail", "quake", "outage"]
    assert min(j.score for j in incidents) > meal.score

    for step in ("train_network", "pretrain"):
        monkeypatch.setattr(recipe, step, lambda *_, **__: pytest.fail("trained again"))
    assert judgements() == first


def test_texts_to_exclude_leave_every_part_of_the_data():
    fires = leads("火事", Category.FIRE)
    data = TrainingData(fires, [fires[0].text, "パン"], corpus=fires[:1]).without({fires[0].text})
    assert data == TrainingData(fires[1:], ["パン"], *[[]] * 8)
