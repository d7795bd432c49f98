import json
import sys

import pytest

from classifier.card import CARD_FILE, FORMAT, WEIGHTS_FILE, ModelError
from classifier.model import Model
from classifier.models.heads import HEADS
from classifier.scorer import Scorer
from classifier.training.features import network_inputs


@pytest.fixture
def folder(tiny_model, tmp_path):
    tiny_model.save(tmp_path / "model")
    return tmp_path / "model"


def test_each_network_learns_a_few_examples_by_heart(tiny_model, few_examples, few_phrases):
    posts = network_inputs([example.text for example in few_examples], few_phrases)
    for network in tiny_model.networks:
        for example, logits in zip(few_examples, network.judge(posts).logits, strict=True):
            for head in HEADS:
                assert head.label_of(example) in (None, head.answers[logits[head.columns].argmax()])


def test_training_leaves_the_programs_arithmetic_as_it_was(tiny_model):
    assert sys.float_info.min / 2 > 0


def test_a_saved_model_judges_as_it_did(tiny_model, folder, few_phrases):
    texts = ["隣のビルが火事", "カレーの煙", "揺れたら困る"]
    before = Scorer(tiny_model).score(texts, few_phrases, explain=True)
    after = Scorer.load(folder).score(texts, few_phrases, explain=True)
    for old, new in zip(before, after, strict=True):
        assert new.score == pytest.approx(old.score, abs=0.005)
        assert new.priority == pytest.approx(old.priority, abs=0.02)
        assert new.attention == pytest.approx(old.attention, abs=0.005)


def test_it_never_overwrites_a_model(tiny_model, folder):
    with pytest.raises(ModelError, match="already exists"):
        tiny_model.save(folder)


def edit_card(folder, **changes):
    path = folder / CARD_FILE
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / CARD_FILE).unlink(), "not a model folder"),
        (lambda folder: (folder / CARD_FILE).write_text("{"), "damaged"),
        (lambda folder: (folder / CARD_FILE).write_text("[]"), "damaged"),
        (lambda folder: (folder / WEIGHTS_FILE).unlink(), "cannot be read"),
        (lambda folder: (folder / WEIGHTS_FILE).write_bytes(b"cut off"), "checksum"),
        (lambda folder: edit_card(folder, format=FORMAT + 1), "newer Hinomi"),
        (lambda folder: edit_card(folder, heads={"harm": {}}), "does not fit"),
        (lambda folder: edit_card(folder, threshold=7), "threshold"),
        (
            lambda folder: edit_card(folder, members=[{"kind": "gate", "config": {}}]),
            "does not fit",
        ),
    ],
)
def test_a_damaged_folder_is_refused_with_the_cause(folder, damage, cause):
    damage(folder)
    with pytest.raises(ModelError, match=cause):
        Model.load(folder)
