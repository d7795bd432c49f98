"""The base class of readers: connecting, catching up and retrying."""

import asyncio
import json
import logging
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from datetime import timedelta
from itertools import count
from typing import Any, TypeVar

from django.utils import timezone

from newsroom.posts.incoming import InvalidPost
from newsroom.sources.live import errors
from newsroom.sources.live.buffer import EventBuffer
from newsroom.sources.live.client import ServiceClient
from newsroom.sources.live.errors import Backoff, BackoffPolicy, SourceError
from newsroom.sources.models import Source, SourceProblem, SourceState
from newsroom.sources.networks.record import Record

STABLE_SECONDS = 60  # a connection that lasted this long resets the back-off

Result = TypeVar("Result")
logger = logging.getLogger(__name__)


class Reader(ABC):
    policy = BackoffPolicy()
    bearer = True  # whether the token goes in a header

    def __init__(self, source: Source) -> None:
        self.source = source
        self.buffer = EventBuffer(source)
        self.client = self.make_client()
        self.caught_up = True  # while false, only the catch-up may move the cursor

    def make_client(self) -> ServiceClient:
        return ServiceClient(self.source.token, bearer=self.bearer)

    @abstractmethod
    async def probe(self) -> None:
        """Raises `SourceError` if reading would not work. Stores no post."""

    @abstractmethod
    async def read(self) -> None:
        """Read over one connection, for as long as it lasts."""

    async def run(self) -> None:
        """Until cancelled. What has been read by then is stored."""
        try:
            async with in_background(self.buffer.store_periodically()):
                await self._read_forever()
        finally:
            await self.buffer.store()
            await self.client.close()

    async def _read_forever(self) -> None:
        backoff = Backoff(self.policy)
        self.buffer.set_state(SourceState.CONNECTING)
        while True:
            started = time.monotonic()
            try:
                await self.read()
                raise SourceError(SourceProblem.DROPPED)
            except Exception as error:
                failure = self._record_error(error)
            if time.monotonic() - started > STABLE_SECONDS:
                backoff = Backoff(self.policy)
            await self._back_off(failure, backoff)

    async def _back_off(self, failure: SourceError, backoff: Backoff) -> None:
        seconds = backoff.delay_after(failure)
        state = SourceState.STOPPED if failure.persistent else SourceState.RETRYING
        self.buffer.set_state(state, timezone.now() + timedelta(seconds=seconds))
        await errors.wait(seconds)

    def _record_error(self, error: Exception) -> SourceError:
        if isinstance(error, SourceError):
            failure = error
        elif isinstance(error, InvalidPost):  # a reply of another shape altogether
            failure = SourceError(SourceProblem.WRONG_ADDRESS, str(error))
        else:
            cause = self.client.redact("".join(traceback.format_exception(error)))
            logger.error("%s failed\n%s", self.source, cause)
            failure = SourceError(SourceProblem.INTERNAL)
        self.buffer.record_problem(failure.problem, self.client.redact(failure.detail))
        return failure

    def mark_connected(self) -> None:
        self.buffer.mark_alive()
        self.buffer.set_state(SourceState.READING)

    def decode(self, message: str | bytes) -> Record | None:
        """None for half a message or anything else that is not an object."""
        try:
            return Record(json.loads(message))
        except (ValueError, RecursionError):
            self.buffer.record_problem(SourceProblem.UNREADABLE)
            return None

    async def with_retries(self, attempt: Callable[[], Awaitable[Result]]) -> Result:
        """Retry after a transient error. A persistent one is recorded and raised."""
        backoff = Backoff(self.policy)
        while True:
            try:
                return await attempt()
            except Exception as error:
                if (failure := self._record_error(error)).persistent:
                    raise failure from None
            await errors.wait(backoff.delay_after(failure))

    @asynccontextmanager
    async def catching_up(self, catch_up: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
        """Fetch what was missed beside the open stream, so that new posts never wait for old.

        It is tried until it works: giving up would move the cursor past the gap.
        """

        async def fetch() -> None:
            for tries in count():
                try:
                    await catch_up()
                    break
                except SourceError as failure:
                    detail = self.client.redact(failure.detail)
                    self.buffer.record_problem(SourceProblem.BEHIND, detail)
                await errors.wait(self.policy.http.step(tries))
            self.caught_up = True

        self.caught_up = False
        async with in_background(fetch()):
            yield


@asynccontextmanager
async def in_background(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Run `work` in the background for as long as the block lasts."""
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()
