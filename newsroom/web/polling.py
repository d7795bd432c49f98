"""Answering the polls of many open pages with one piece of work.

A page marks the requests that its timers send with a `Polling` header. Everything else, such as
opening the page, is always answered afresh.
"""

import time
from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from threading import Lock
from typing import Any, TypeVar, cast

from django.http import HttpRequest, HttpResponse
from django.utils.translation import get_language

FRESH_SECONDS = 0.5
# Slow work is shared for longer, so that a dozen kinds take no more than half of a core.
SHARED_FOR_COSTS, LONGEST_SECONDS = 25, 10
MOST_ANSWERS = 500

Answer = TypeVar("Answer")
View = TypeVar("View", bound=Callable[..., HttpResponse])


class _Shared:
    def __init__(self) -> None:
        self.turn = Lock()
        self.answer: Any = None
        self.until = 0.0

    def renew(self, work: Callable[[], Answer], seconds: float) -> Answer:
        cpu = time.thread_time()
        self.answer = answer = work()
        earned = SHARED_FOR_COSTS * (time.thread_time() - cpu)
        self.until = time.monotonic() + min(max(seconds, earned), LONGEST_SECONDS)
        return answer


@lru_cache(MOST_ANSWERS)
def _shared(key: Hashable) -> _Shared:
    return _Shared()


def is_poll(request: HttpRequest) -> bool:
    return "Polling" in request.headers


def shared(
    request: HttpRequest, key: Hashable, work: Callable[[], Answer], seconds: float = FRESH_SECONDS
) -> Answer:
    """What `work` gives, or for a poll what it gave a moment ago under the same key."""
    latest = _shared(key)
    if not is_poll(request):
        return latest.renew(work, seconds)  # so that its first poll is not older than the page
    with latest.turn:
        return latest.answer if time.monotonic() < latest.until else latest.renew(work, seconds)


def same_for_everyone(view: View) -> View:
    """For a view whose answer to a poll depends on its address and the language alone.

    It goes below the decorators that check the role or set headers.
    """

    @wraps(view)
    def answer(request: HttpRequest, *arguments: Any, **named: Any) -> HttpResponse:
        key = (request.get_full_path(), get_language(), request.headers.get("HX-Request"))
        if not key[-1]:  # a whole page names its user
            return view(request, *arguments, **named)
        response = shared(request, key, lambda: view(request, *arguments, **named))
        return HttpResponse(response.content, status=response.status_code, headers=response.headers)

    return cast(View, answer)
