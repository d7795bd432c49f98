"""The server-sent events that keep pages current.

A browser opens one `Stream` and names the addresses that its tabs watch. Each address has one
`Watch`, which runs its view for all the streams that want it. Everything here happens in the web
process's event loop, apart from queries, which go to a thread, and views, which go to its parent.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import Any, TypeVar

from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib.auth import get_user_model
from django.contrib.sessions.models import Session
from django.db import close_old_connections, connection, connections
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone, translation

from newsroom.db.bulk import in_values
from newsroom.db.prepared import prepared
from newsroom.web.models import TopicRevision
from newsroom.web.pushing import Pushed
from newsroom.web.view_process import THREADS, call_in_parent
from newsroom.web.watched_views import Answer, Audience, pushed_view_at, run_view

MAX_STREAMS, MAX_WATCHES = 500, 100  # in a process; in a stream
MAX_UNSENT_EVENTS = 200  # a browser that is further behind is cut off, and starts afresh
TOPIC_CHECK_SECONDS, LOGIN_CHECK_SECONDS = 0.05, 1
MAX_STREAM_SECONDS = 3600  # the next request renews the login of a page that nobody touches
KEEP_ALIVE_SECONDS = 5  # static/js/channel_worker.js expects this
MIN_REST_SECONDS, MAX_REST_SECONDS = 0.1, 5  # between two runs of a view
VIEWS_CPU_SHARE = 0.5  # of a core, while changes never stop
# A stream ends when its session or one of these changes. Its browser connects again, if it may.
USER_FIELDS = ("pk", "is_active", "password", "role", "language", "always_blur")

Result = TypeVar("Result")
logger = logging.getLogger(__name__)
_view_threads = ThreadPoolExecutor(THREADS, "pushed-view")
_check_thread = ThreadPoolExecutor(1, "event-stream")


class Stream:
    def __init__(self, request: HttpRequest) -> None:
        self.user: Any = request.user
        self.session_key = request.session.session_key or ""
        self.session_data: str | None = None  # as it was first seen
        self.ends_at = time.monotonic() + MAX_STREAM_SECONDS
        language = translation.get_language() or settings.LANGUAGE_CODE
        self._place = (request.scheme or "", request.get_host(), language)
        self._unsent: asyncio.Queue[bytes] = asyncio.Queue()
        self._has_ended = False

    def audience(self, *, shared: bool) -> Audience:
        user = self.user
        return Audience(*self._place, user.role, user.always_blur, None if shared else user.pk)

    def send(self, event: bytes) -> None:
        self._has_ended |= self._unsent.qsize() >= MAX_UNSENT_EVENTS
        if not self._has_ended:
            self._unsent.put_nowait(event)

    def end(self) -> None:
        self.send(b"")
        self._has_ended = True

    async def events(self) -> AsyncIterator[bytes]:
        event = b":\n\n"  # a comment
        while not self._has_ended:
            yield event
            try:
                async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                    event = await self._unsent.get()
            except TimeoutError:
                event = b":\n\n"


class Watch:
    def __init__(self, hub: "Hub", url: str, audience: Audience, pushed: Pushed) -> None:
        self._hub, self._url, self._audience, self.pushed = hub, url, audience, pushed
        self.streams: set[Stream] = set()
        self._current: set[Stream] = set()  # those that have `_answer`
        self._answer: Answer | None = None
        self.cpu_seconds = 0.0  # of its latest run
        self.outdated, self._joined = asyncio.Event(), asyncio.Event()
        self._task = asyncio.create_task(self._run())

    def add(self, stream: Stream) -> None:
        self.streams.add(stream)
        self._joined.set()
        self.outdated.set()

    async def _run(self) -> None:
        try:
            while self.streams:
                self.outdated.clear()
                self._joined.clear()
                rest = await self._push()
                await _wait(self._joined, rest)
                await _wait(self.outdated, self.pushed.every - rest)
        finally:
            del self._hub.watches[self._url, self._audience]

    async def _push(self) -> float:
        """Returns the seconds to rest."""
        # One that joins during the run waits for the next, or it might get less than its page has.
        streams = set(self.streams)
        user = next(iter(streams)).user
        view = partial(_timed_view, self._url, self._audience, user, self._answer)
        try:
            answer, self.cpu_seconds, seconds = await asyncio.get_running_loop().run_in_executor(
                _view_threads, call_in_parent, view
            )
        except Exception:
            logger.exception("The view at %s failed, and will be run again", self._url)
            return MAX_REST_SECONDS
        if answer != self._answer:
            _send(answer.event(self._answer), streams & self._current)
        if joined := streams - self._current:
            _send(answer.event(), joined)
        self._answer, self._current = answer, streams
        # The waiting views take turns, but one that many pages watch need not wait for all.
        waiting = [watch for watch in self._hub.watches.values() if watch.outdated.is_set()]
        own_share = self.cpu_seconds * self._hub.size / len(streams)
        turn = min(sum(watch.cpu_seconds for watch in waiting), own_share) / VIEWS_CPU_SHARE
        return min(max(turn, seconds, MIN_REST_SECONDS), MAX_REST_SECONDS)


def _timed_view(*arguments: Any) -> tuple[Answer, float, float]:
    """With its CPU-seconds, PostgreSQL's included, and the seconds that it took."""
    cpu, started, waits = time.thread_time(), time.monotonic(), []

    def timed(execute: Callable[..., Any], *statement: Any) -> Any:
        sent = time.monotonic()
        result = execute(*statement)
        waits.append(time.monotonic() - sent)
        return result

    with connection.execute_wrapper(timed):
        answer = run_view(*arguments)
    in_server = sum(waits) if connection.vendor == "postgresql" else 0
    return answer, time.thread_time() - cpu + in_server, time.monotonic() - started


class Hub:
    """A web process's streams and watches. It learns of changes and logouts from the database."""

    def __init__(self) -> None:
        self.watches: dict[tuple[str, Audience], Watch] = {}
        self._streams: set[Stream] = set()
        self._checking: asyncio.Task[None] | None = None

    @property
    def size(self) -> int:
        return len(self._streams)

    async def serve(self, stream: Stream, urls: Collection[str]) -> AsyncIterator[bytes]:
        await sync_to_async(connections.close_all)()  # the request's own, which it needs no more
        self._streams.add(stream)
        if not self._checking or self._checking.done():
            self._checking = asyncio.create_task(self._check())
        watches = [watch for url in urls if (watch := self._join(stream, url))]
        try:
            async for event in stream.events():
                yield event
        finally:
            self._streams.remove(stream)
            for watch in watches:
                watch.streams.remove(stream)

    def _join(self, stream: Stream, url: str) -> Watch | None:
        # Refusing the whole stream would let one outdated tab stop all the others.
        if not (pushed := pushed_view_at(url)):
            stream.send(Answer(url, HTTPStatus.NOT_FOUND).event())
            return None
        key = url, stream.audience(shared=pushed.shared)
        if key not in self.watches:
            self.watches[key] = Watch(self, *key, pushed)
        self.watches[key].add(stream)
        return self.watches[key]

    async def _check(self) -> None:
        known: dict[str, int] = {}
        logins_due_at = 0.0
        try:
            while self._streams:
                if time.monotonic() >= logins_due_at:
                    logins_due_at = time.monotonic() + LOGIN_CHECK_SECONDS
                    for stream in await _query(_lapsed, [*self._streams]):
                        stream.end()
                revisions = dict(await _query(_revisions))
                changed = {topic for topic, _ in revisions.items() - known.items()}
                known = revisions
                for watch in self.watches.values():
                    if changed.intersection(watch.pushed.topics):
                        watch.outdated.set()
                await asyncio.sleep(TOPIC_CHECK_SECONDS)
        except Exception as error:
            # Their pages then say that they may be out of date, until they can connect again.
            logger.warning("Ending the event streams, as the database failed: %s", error)
            for stream in self._streams:
                stream.end()


_hub = Hub()


def stream_response(request: HttpRequest) -> HttpResponseBase:
    """For a logged-in user's request, whose `watch` parameters are addresses."""
    urls = dict.fromkeys(request.GET.getlist("watch"))
    if len(urls) > MAX_WATCHES:
        refusal = f"A stream can watch at most {MAX_WATCHES} addresses."
        return HttpResponse(refusal, "text/plain", HTTPStatus.BAD_REQUEST)
    if _hub.size >= MAX_STREAMS:
        refusal = f"This web process already serves {MAX_STREAMS} streams."
        return HttpResponse(refusal, "text/plain", HTTPStatus.SERVICE_UNAVAILABLE)
    return StreamingHttpResponse(
        _hub.serve(Stream(request), urls),
        content_type="text/event-stream",
        headers={"X-Accel-Buffering": "no"},  # or nginx would hold events back
    )


@prepared
def _revisions() -> QuerySet[Any]:
    return TopicRevision.objects.values_list("topic", "revision")


def _lapsed(streams: Collection[Stream]) -> list[Stream]:
    sessions = Session.objects.filter(in_values("pk", [stream.session_key for stream in streams]))
    data = dict(sessions.filter(expire_date__gt=timezone.now()).values_list("pk", "session_data"))
    users = get_user_model().objects.filter(in_values("pk", [each.user.pk for each in streams]))
    unchanged = set(users.values_list(*USER_FIELDS))
    for stream in streams:
        stream.session_data = stream.session_data or data.get(stream.session_key)
    return [
        stream
        for stream in streams
        if data.get(stream.session_key, "") != stream.session_data
        or tuple(getattr(stream.user, name) for name in USER_FIELDS) not in unchanged
        or stream.ends_at < time.monotonic()
    ]


def _send(event: bytes, streams: Collection[Stream]) -> None:
    for stream in streams:
        stream.send(event)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), max(seconds, 0))


async def _query(work: Callable[..., Result], *values: Any) -> Result:
    def with_connection() -> Result:
        close_old_connections()
        return work(*values)

    return await asyncio.get_running_loop().run_in_executor(_check_thread, with_connection)
