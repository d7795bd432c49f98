import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from classifier import presets
from classifier.card import read_card
from classifier.training import miyazaki, recipe, takei

LEADS = [f"{place}で{event}" for place in ("駅前", "近所", "学校") for event in ("火事", "火事だ")]
NOISE = [f"{meal}は{food}" for meal in ("朝", "昼", "夜") for food in ("パン", "そば")]


def run(*arguments):
    out = StringIO()
    call_command(*map(str, arguments), stdout=out)
    return out.getvalue()


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture
def labelled(tmp_path):
    rows = [{"text": text, "label": "lead", "category": "fire"} for text in LEADS]
    rows += [{"text": text, "label": "noise"} for text in NOISE]
    return write(tmp_path / "labelled.jsonl", [*rows, {"text": "火事と報道", "label": "relay"}])


@pytest.fixture
def background(tmp_path):
    return write(tmp_path / "background.jsonl", [{"text": f"今日も{text}"} for text in NOISE])


@pytest.mark.parametrize("preset", ["hinomi", "miyazaki", "takei-all"])
def test_a_trained_model_can_be_evaluated(preset, labelled, background, tmp_path, monkeypatch):
    monkeypatch.setattr(recipe, "FEWEST_STEPS", 15)
    out = tmp_path / "model"
    options = ["--background", background, "--preset", preset, "--vectors", "train"]
    run("train", labelled, "--out", out, *options)
    figures = json.loads(run("evaluate", labelled, "--model", out, "--json"))
    assert figures["average_precision"] == 1
    assert (figures["posts"], figures["leads"]) == (12, 6)  # the relay is left out
    assert read_card(out).provenance["preset"] == preset


def test_every_row_of_the_papers_has_a_preset():
    assert set(presets.MIYAZAKI.values()) == set(miyazaki.VARIANTS)
    assert set(presets.TAKEI.values()) == set(list(takei.VARIANTS)[:9])


def test_it_refuses_before_training_to_overwrite_a_folder(labelled, tmp_path):
    with pytest.raises(CommandError, match="already exists"):
        run("train", labelled, "--out", tmp_path)


@pytest.mark.parametrize(
    ("label", "cause"),
    [(None, "no labelled post"), ("noise", "at least 4 leads"), ("lead", "at least 4 noise")],
)
def test_it_says_what_a_training_file_lacks(label, cause, tmp_path):
    path = write(tmp_path / "posts.jsonl", [{"text": text, "label": label} for text in LEADS])
    with pytest.raises(CommandError, match=cause):
        run("train", path, "--out", tmp_path / "model")


def test_ablate_prints_every_row_and_resumes(labelled, background, tmp_path, monkeypatch):
    for paper in (miyazaki, takei):
        monkeypatch.setattr(paper, "SCHEDULE", paper.TrainingSchedule(epochs=1))
    command = ["ablate", labelled, labelled, "--out", tmp_path / "rows", "--seeds", 2]
    command += ["--background", background, "--stream", background]
    tables = run(*command)
    rows = [line.split(" | ")[0][2:] for line in tables.splitlines() if " ± " in line]
    assert rows == [*miyazaki.VARIANTS, *miyazaki.VARIANTS, *takei.VARIANTS]
    assert tables.count("| Query filtering | 1.000 | 1.000 |") == 2

    for paper in (miyazaki, takei):
        monkeypatch.setattr(paper, "train_network", lambda *_, **__: pytest.fail("trained again"))
    assert run(*command) == tables
    with pytest.raises(CommandError, match="other data"):
        run(*command, "--negatives", 3)


def test_train_vectors_writes_a_file_that_train_reads(labelled, tmp_path):
    text, vectors = tmp_path / "text.txt", tmp_path / "vectors.bin"
    text.write_text("\n".join((LEADS + NOISE) * 3), encoding="utf-8")
    assert "width 12" in run("train_vectors", text, "--out", vectors, "--width", 12)
    run("train", labelled, "--out", tmp_path / "model", "--preset", "takei", "--vectors", vectors)
    assert json.loads(run("evaluate", labelled, "--model", tmp_path / "model", "--json"))["f1"] == 1
