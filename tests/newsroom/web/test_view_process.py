import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from newsroom.web import view_process
from newsroom.web.view_process import THREADS, ViewFailed, call_in_parent
from tests.running_desk import PATIENCE

together = threading.Barrier(THREADS)


def meet():
    return together.wait(PATIENCE)


@pytest.fixture(scope="module", autouse=True)
def threads():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(view_process, "NICENESS", 0)
        assert view_process.load_application(view_process.start_threads(), "os:sep") == os.sep
        yield


def test_views_run_side_by_side():
    with ThreadPoolExecutor(THREADS) as callers:
        assert sorted(callers.map(call_in_parent, [meet] * THREADS)) == list(range(THREADS))


@pytest.mark.parametrize(
    ("call", "cause"), [((divmod, 1, 0), "ZeroDivisionError"), ((threading.Lock,), "cannot pickle")]
)
def test_a_failure_comes_back_with_its_cause_and_costs_no_thread(call, cause):
    for _ in range(THREADS + 1):
        with pytest.raises(ViewFailed, match=cause):
            call_in_parent(*call)
    assert call_in_parent(divmod, 7, 2) == (3, 1)
