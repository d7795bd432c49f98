"""How a run ends when it is cancelled, killed or its desk is stopped, with real processes."""

import os

import httpx
import psutil
import pytest

from tests.running_desk import PASSWORD, PATIENCE, RunningDesk, eventually

pytestmark = pytest.mark.both_setups

RUNS = "/admin/training/run/"
# As `sitecustomize`, this blocks a run's process at start-up, so it cannot finish before the test
# acts. The sleep ends only so that a failed test leaves no process behind.
BLOCK_RUNS = f"""
import sys, time
if "conduct_run" in sys.orig_argv:
    time.sleep({4 * PATIENCE})
"""


@pytest.fixture(scope="module")
def blocked_desk(tmp_path_factory):
    folder, site = tmp_path_factory.mktemp("desk"), tmp_path_factory.mktemp("site")
    (site / "sitecustomize.py").write_text(BLOCK_RUNS)
    desk = RunningDesk(folder, PYTHONPATH=str(site)).migrated()
    try:
        desk.start()
        desk.add_users(admin="ADMIN")
        (archive := folder / "archive.jsonl").write_text('{"text": "熊が出た", "label": "lead"}')
        desk.run("ingest", archive, "--verdicts=labels")
        yield desk
    finally:
        desk.stop()


@pytest.fixture
def site(blocked_desk):
    """An HTTP client that is logged in as the admin."""
    if blocked_desk.process.poll() is not None:
        blocked_desk.start()
    with httpx.Client(
        base_url=blocked_desk.url, timeout=PATIENCE, trust_env=False, follow_redirects=True
    ) as client:
        client.get("/login/")
        submit(client, "/login/", username="admin", password=PASSWORD)
        yield client


def submit(site, path, **fields):
    fields["csrfmiddlewaretoken"] = site.cookies["csrftoken"]
    return site.post(path, data=fields).raise_for_status()


def start_run(desk, site):
    """The path of the new run's page, and its process."""
    path = submit(site, f"{RUNS}start/", preset="hinomi", seed=0).url.path

    def processes():
        worker = desk.parts().get("training")
        children = psutil.Process(worker).children() if worker else []
        return [child for child in children if "conduct_run" in child.cmdline()]

    [process] = eventually(processes, "the run to start", pause=0.2)
    assert "<h2>Running</h2>" in site.get(path).text
    return path, process


def test_cancel_ends_the_low_priority_process_of_a_run(blocked_desk, site):
    path, process = start_run(blocked_desk, site)
    assert process.nice() > os.nice(0)
    submit(site, f"{path}cancel/")
    eventually(lambda: not process.is_running(), "the run's process to end")
    assert "<h2>Cancelled</h2>" in site.get(path).text


def test_a_killed_run_fails_and_says_why(blocked_desk, site):
    path, process = start_run(blocked_desk, site)
    process.kill()
    eventually(lambda: "<h2>Failed</h2>" in site.get(path).text, "the run to fail", pause=0.2)
    assert "most likely for lack of memory" in site.get(path).text


def test_stopping_the_desk_ends_the_run_and_says_so(blocked_desk, site):
    _, process = start_run(blocked_desk, site)
    assert blocked_desk.stop() == 0
    eventually(lambda: not process.is_running(), "the run's process to end")
    latest = "SELECT state, failure FROM training_run ORDER BY id DESC LIMIT 1"
    assert blocked_desk.sql(latest) == [("failed", "The desk was stopped during the run.")]
