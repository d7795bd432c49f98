import subprocess
import sys

import pytest

from tests.running_desk import MANAGE, PATIENCE, eventually

pytestmark = pytest.mark.both_setups

WORK = """
from dataclasses import replace
from newsroom.incidents import grouping
grouping.GROUPING_QUEUE = replace(grouping.GROUPING_QUEUE, batch_size=10)
while grouping.group_next_batch(): pass
"""


def test_racing_workers_and_a_kill_group_each_post_once(new_desk):
    new_desk.migrated()
    new_desk.python(
        "from tests.incident_posts import arrive\n"
        "arrive(['中野区で火事', '札幌市で火事', '那覇市で火事'] * 300)"
    )
    command = [sys.executable, MANAGE, "shell", "--verbosity=0", "--command", WORK]
    killed, *others = [subprocess.Popen(command, env=new_desk.environment) for _ in range(3)]
    eventually(lambda: new_desk.sql("SELECT 1 FROM incidents_report"), "the first round")
    killed.kill()
    killed.wait()
    assert [worker.wait(PATIENCE) for worker in others] == [0, 0]
    new_desk.sql("UPDATE incidents_ungrouped SET leased_until = queued_at")  # the lease runs out
    new_desk.python(WORK)
    assert new_desk.sql("SELECT witnesses FROM incidents_incident") == [(300,)] * 3
    assert not new_desk.sql("SELECT 1 FROM incidents_ungrouped")
