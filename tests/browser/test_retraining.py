"""Retraining as an admin does it, with the real worker and the run's own process."""

import json
import os
import signal
import subprocess

import pytest
from playwright.sync_api import expect

from tests.running_desk import PATIENCE, eventually
from tests.tiny_model import save_tiny_model

RUNS = "/admin/training/run/"


@pytest.fixture(scope="module")
def taught_desk(desk):
    """Its model knows only 火事, and its archive is about bears."""
    desk.run("versions", "--add", save_tiny_model(desk.folder / "tiny"))
    desk.run("versions", "--promote", "tiny")
    rows = [
        {"text": f"{number}{words}", "label": label}
        for number in range(90)
        for words, label in (("丁目に熊", "lead"), ("時に起きた", "noise"))
    ]
    (archive := desk.folder / "archive.jsonl").write_text("\n".join(map(json.dumps, rows)))
    desk.run("ingest", archive, "--verdicts=labels")
    desk.ingest("北丁目に熊", *(f"おはよう{number}" for number in range(40)))
    desk.wait_until_scored()
    return desk


def run_process(desk):
    worker = str(desk.parts()["training"])
    return subprocess.run(["pgrep", "-P", worker], capture_output=True, text=True).stdout.strip()


def retrain(page, desk):
    page.goto(desk.url + RUNS)
    page.get_by_role("button", name="Retrain").click()
    return int(eventually(lambda: run_process(desk), "the run to start", pause=0.5))


def test_retrain_compare_promote_and_roll_back(taught_desk, page_for):
    def bear():
        return taught_desk.sql("SELECT model_name, lead FROM posts_post WHERE text = '北丁目に熊'")

    page = page_for("admin")
    process = retrain(page, taught_desk)
    assert os.getpriority(os.PRIO_PROCESS, process) > os.nice(0)
    expect(page.get_by_text("Precision against recall").first).to_be_visible(
        timeout=3000 * PATIENCE
    )
    assert bear() == [("tiny", False)]
    page.get_by_role("button", name="Promote").click()
    eventually(lambda: bear() == [("run-1", True)], "the new model to judge the post")
    page.get_by_role("button", name="Roll back to tiny").click()
    eventually(lambda: bear() == [("tiny", False)], "the old model to judge the post")
    page.get_by_role("row", name="run-1").get_by_role("button", name="Promote").click()
    expect(page.get_by_text("run-1 is the active model")).to_be_visible()


def test_cancel_ends_the_process_and_a_killed_run_says_why(taught_desk, page_for):
    page = page_for("admin")
    retrain(page, taught_desk)
    page.get_by_role("button", name="Cancel the run").click()
    expect(page.get_by_role("heading", name="Cancelled")).to_be_visible()
    eventually(lambda: not run_process(taught_desk), "the run's process to end", pause=0.5)

    os.kill(retrain(page, taught_desk), signal.SIGKILL)
    expect(page.get_by_text("most likely for lack of memory")).to_be_visible()


def test_an_editor_works_down_the_teach_queue(taught_desk, page_for):
    page = page_for("editor", "/teach/")
    card = page.locator(".card").first
    post = card.get_attribute("data-post")
    card.get_by_role("button", name="Noise").click()
    eventually(lambda: taught_desk.sql("SELECT 1 FROM posts_annotation WHERE post_id = ?", post))


def test_stopping_the_desk_ends_the_run_and_says_so(taught_desk, page_for):
    retrain(page_for("admin"), taught_desk)
    taught_desk.stop()
    latest = "SELECT state, failure FROM training_run ORDER BY id DESC LIMIT 1"
    assert taught_desk.sql(latest) == [("failed", "The desk was stopped during the run.")]
