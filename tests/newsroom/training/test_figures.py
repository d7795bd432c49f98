from classifier.training.retraining.outcome import Comparison, ModelResult, Objection
from newsroom.training import figures
from newsroom.training.thresholds import current_post_rate


def test_every_objection_has_its_wording():
    assert set(figures.OBJECTIONS) == set(Objection)


def test_the_summary_compares_the_heads_that_were_measured(db):
    def result(**heads):
        heads = {name.replace("_", " "): figure for name, figure in heads.items()}
        return ModelResult(0.5, {}, {"f1": 1, "average_precision": 1}, [], {}, 0, heads)

    active, candidate = (result(desk_harm=harm, starter_damage=0.9) for harm in (0.8, 0.5))
    rows = figures.summary(Comparison(active, candidate, 0, 0, {}, 0, []), current_post_rate())
    assert rows[2:-2] == [
        ("F1 for harm, on the desk's corrections", "80.0%", "50.0%"),
        ("F1 for damage, on the starter's held-out posts", "90.0%", "90.0%"),
    ]
