import os
import signal
import socket
import subprocess
import sys

import pytest

from newsroom.ops.demo import entrance_path
from tests.running_desk import FAULTS, eventually

LEASED = "SELECT count(*) FROM posts_post WHERE lease != ''"


def test_every_post_is_scored_once_whatever_is_killed(new_desk):
    desk = new_desk.migrated()
    desk.environment["HINOMI_LEASE_SECONDS"] = "2"
    posts = [f"{number}丁目の交差点で車が燃えていて消防車が何台も来てる" for number in range(100)]
    desk.ingest(*posts)
    # The first worker to save a batch is held there, so it is sure to be killed with a lease.
    desk.environment |= {
        "PYTHONPATH": str(FAULTS),
        "HOLD_SCORING_ONCE": str(held := desk.folder / "held"),
    }
    desk.start()
    eventually(held.exists, "a batch to be leased")
    assert desk.sql(LEASED) != [(0,)]
    os.kill(worker := desk.parts()["scoring"], signal.SIGKILL)
    eventually(lambda: desk.parts().get("scoring", worker) != worker, "a new worker")
    assert desk.parts().keys() == {"web", "scoring", "training", "background"}

    desk.stop(signal.SIGKILL)
    eventually(lambda: not desk.parts(), "the orphans to stop")
    assert desk.ingest(*posts, "あとから来た投稿")["stored"] == 1
    desk.start()
    desk.wait_until_scored()
    eventually(lambda: desk.health()["healthy"], "every part to report")
    status = desk.status()
    assert (status["posts"], status["unscored"], status["workers"] > 0) == (101, 0, True)
    assert desk.sql("SELECT sum(posts) FROM posts_hourlycount WHERE kind = 'flagged'") == desk.sql(
        "SELECT count(*) FROM posts_post WHERE lead"
    )

    assert desk.stop(signal.SIGINT) == 0
    assert desk.parts() == {}
    assert "Traceback" not in desk.log


def test_a_port_in_use_is_one_clear_line(new_desk):
    with socket.create_server(("127.0.0.1", new_desk.port), reuse_port=True):
        done = new_desk.run("serve", "--port", new_desk.port, check=False)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert "Choose another with --port" in line


@pytest.mark.parametrize("name", ["HINOMI_TIME_ZONE", "HINOMI_PARSER"])
def test_a_wrong_setting_is_one_clear_line(new_desk, name):
    new_desk.environment[name] = "Tokyo"
    done = new_desk.run("status", check=False)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert name in line


def test_the_web_process_does_not_import_torch(new_desk):
    code = (
        "import sys, newsroom.config.asgi, newsroom.config.urls, newsroom.ops.parts\n"
        "import newsroom.scoring.tasks\n"
        "print('torch' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], env=new_desk.environment)
    assert printed == b"False\n"


def test_a_real_desk_has_no_demo_entrance(client, db):
    assert client.get(entrance_path()).status_code == 404
