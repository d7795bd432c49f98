"""Letting what an editor waits for go ahead of what a timer asked for.

Threads that fight over the interpreter each take longer, and so gather ever more rivals, until the
server answers nobody in time. So polls are answered one at a time, between the other requests.
"""

import time
from collections.abc import Callable
from http import HTTPStatus
from threading import Condition

from django.http import HttpRequest, HttpResponse, HttpResponseBase

from newsroom.web.polling import is_poll

THREADS = 16
MOST_WAITING = 12  # the other threads are kept for clicks
# A request that takes longer is waiting for something else, and no longer holds up the polls.
TURN_SECONDS = 0.4
LONGEST_WAIT_SECONDS = 2  # after which a poll goes ahead all the same
LONGEST_POLL_BYTES = 50_000
# A busy sender would leave the polls no turn, and an alert must never wait for one.
OUT_OF_TURN = ("/api/", "/alerts/feed/")


class PollThrottleMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response
        self._changed = Condition()
        self._turns: dict[HttpRequest, float] = {}  # when each runs out
        self._waiting = 0

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if request.path.startswith(OUT_OF_TURN):
            return self._get_response(request)
        with self._changed:
            if has_turn := not is_poll(request) or self._await_turn():
                self._turns[request] = time.monotonic() + TURN_SECONDS
        if not has_turn:
            request.read(LONGEST_POLL_BYTES)  # or the server would close the connection
            return HttpResponse(status=HTTPStatus.NO_CONTENT)  # its timer will ask again
        try:
            return self._get_response(request)
        finally:
            with self._changed:
                del self._turns[request]
                self._changed.notify()

    def _await_turn(self) -> bool:
        if self._waiting >= MOST_WAITING:
            return False
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        self._waiting += 1
        while (now := time.monotonic()) < deadline:
            if (free_at := max(self._turns.values(), default=now)) <= now:
                break
            self._changed.wait(min(free_at, deadline) - now)
        self._waiting -= 1
        return True
