import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from newsroom.web import request_priority
from newsroom.web.request_priority import WaitForRequests, counting_middleware
from tests.running_desk import PATIENCE


@pytest.fixture
def finish_request():
    """A request runs until this is called."""
    began, may_end = threading.Event(), threading.Event()
    view = counting_middleware(lambda request: (began.set(), may_end.wait(PATIENCE), 1 / 0))
    with ThreadPoolExecutor(1) as thread:
        thread.submit(view, None)
        began.wait(PATIENCE)
        yield may_end.set
        may_end.set()


def test_a_pushed_views_query_waits_until_the_request_ends_even_in_an_error(
    finish_request, monkeypatch
):
    monkeypatch.setattr(request_priority, "MAX_WAIT_SECONDS", 2 * PATIENCE)
    with ThreadPoolExecutor(1) as thread:
        rows = thread.submit(WaitForRequests(), str.lower, "ROWS")
        with pytest.raises(TimeoutError):
            rows.result(0.05)
        finish_request()
        assert rows.result(PATIENCE) == "rows"


@pytest.mark.usefixtures("finish_request")
def test_a_long_request_holds_a_view_back_once_and_not_at_each_query():
    waiting = WaitForRequests()
    assert [waiting(abs, -number) for number in range(1_000)] == list(range(1_000))
    assert request_priority.MAX_WAIT_SECONDS <= waiting.waited < PATIENCE / 2
