"""Retraining as an admin does it, with the real worker and the run's own process."""

import json
import random

import pytest
from playwright.sync_api import expect

from classifier.starter.examples import base_corpus
from tests.running_desk import PATIENCE, eventually
from tests.tiny_model import save_tiny_model

RUNS = "/admin/training/run/"


@pytest.fixture(scope="module")
def labelled_desk(desk):
    """Its model knows one rare word. Its verdicts teach bears and a sample of the starter corpus.

    So the candidate is clearly better on both sets of held-out posts, whatever the corpus holds.
    """
    desk.run("versions", "--add", save_tiny_model(desk.folder / "tiny", lead="半鐘"))
    desk.run("versions", "--promote", "tiny")
    rows = [
        {"text": f"{number}{words}", "label": label}
        for number in range(90)
        for words, label in (("丁目に熊", "lead"), ("時に起きた", "noise"))
    ]
    sample = random.Random(0).sample(base_corpus(), 500)
    rows += [{"text": example.text, "label": example.verdict} for example in sample]
    (archive := desk.folder / "archive.jsonl").write_text("\n".join(map(json.dumps, rows)))
    desk.run("ingest", archive, "--verdicts=labels")
    desk.ingest("北丁目に熊", *(f"おはよう{number}" for number in range(40)))
    desk.wait_until_scored()
    return desk


def test_retrain_compare_promote_and_roll_back(labelled_desk, page_for):
    def bear():
        return labelled_desk.sql(
            "SELECT model_name, lead FROM posts_post WHERE text = '北丁目に熊'"
        )

    page = page_for("admin", RUNS)
    page.get_by_role("button", name="Retrain").click()
    expect(page.get_by_text("Precision against recall").first).to_be_visible(
        timeout=3000 * PATIENCE
    )
    verdict = page.locator(".training-box h2").first.inner_text()
    assert verdict == "No worse than the model that it started from."
    f1 = page.get_by_role("row", name="F1").first.get_by_role("cell").all_inner_texts()
    active, candidate = (float(figure.removesuffix("%")) for figure in f1)
    assert candidate > 90 > active
    assert bear() == [("tiny", False)]
    page.get_by_role("button", name="Promote", exact=True).click()
    eventually(lambda: bear() == [("run-1", True)], "the new model to judge the post")
    page.get_by_role("button", name="Roll back to tiny").click()
    eventually(lambda: bear() == [("tiny", False)], "the old model to judge the post")
    page.get_by_role("row", name="run-1").get_by_role("button", name="Promote").click()
    expect(page.get_by_text("run-1 is the active model")).to_be_visible()


def test_an_editor_works_down_the_teach_queue(labelled_desk, page_for):
    page = page_for("editor", "/teach/")
    card = page.locator(".card").first
    post = card.get_attribute("data-post")
    card.get_by_role("button", name="Noise").click()
    verdicts = "SELECT verdict FROM posts_annotation WHERE post_id = ?"
    assert eventually(lambda: labelled_desk.sql(verdicts, post)) == [("noise",)]
