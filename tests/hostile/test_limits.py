import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.hostile.capped import CASES


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_hostile_input_ends_in_a_clear_answer_under_the_caps():
    command = [sys.executable, "-m", "tests.hostile.capped"]
    lines = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True).splitlines()
    outcomes = {report["case"]: report["outcome"] for report in map(json.loads, lines)}
    unexpected = {
        name: outcomes[name] for name, (_, words) in CASES.items() if words not in outcomes[name]
    }
    assert unexpected == {}
