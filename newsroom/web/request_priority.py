"""Requests come before pushed views, since someone is waiting for each.

Threads share one interpreter, so a page would take twice as long beside a running view.
"""

import threading
import time
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse

MAX_WAIT_SECONDS = 0.15  # in one run of a view, however many requests come

_request_ended = threading.Condition()
_running_requests = 0

Handler = Callable[[HttpRequest], HttpResponse]


def counting_middleware(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        _count(1)
        try:
            return get_response(request)
        finally:
            _count(-1)

    return middleware


def _count(change: int) -> None:
    global _running_requests
    with _request_ended:
        _running_requests += change
        _request_ended.notify_all()


class WaitForRequests:
    """An execute wrapper that holds each query back while a request is running."""

    def __init__(self) -> None:
        self.waited = 0.0

    def __call__(self, execute: Callable[..., Any], *statement: Any) -> Any:
        began = time.monotonic()
        with _request_ended:
            _request_ended.wait_for(lambda: not _running_requests, MAX_WAIT_SECONDS - self.waited)
        self.waited += time.monotonic() - began
        return execute(*statement)
