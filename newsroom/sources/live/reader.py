"""What every service's reader does: connect, catch up, and try again."""

import asyncio
import json
import logging
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any, TypeVar

from django.utils import timezone

from newsroom.posts.incoming import InvalidPost
from newsroom.sources.live import errors
from newsroom.sources.live.buffer import EventBuffer
from newsroom.sources.live.client import ServiceClient
from newsroom.sources.live.errors import Backoff, Policy, SourceError
from newsroom.sources.models import Source, SourceProblem, SourceState
from newsroom.sources.networks.record import Record

STEADY_SECONDS = 60  # a connection that lasted this long starts the back-off afresh

Result = TypeVar("Result")
logger = logging.getLogger(__name__)


class Reader(ABC):
    policy = Policy()
    bearer = True  # whether the token goes in a header

    def __init__(self, source: Source) -> None:
        self.source = source
        self.intake = EventBuffer(source)
        self.wire = ServiceClient(source.token, bearer=self.bearer)
        self.caught_up = True  # until then, the stream must leave the cursor to the catching up

    @abstractmethod
    async def probe(self) -> None:
        """Raises `SourceError` if reading would not work. Stores no post."""

    @abstractmethod
    async def read(self) -> None:
        """Read over one connection, for as long as it lasts."""

    async def run(self) -> None:
        """Until cancelled. What has been read by then is stored."""
        try:
            async with alongside(self.intake.keep_storing()):
                await self._keep_reading()
        finally:
            await self.intake.store()
            await self.wire.close()

    async def _keep_reading(self) -> None:
        backoff = Backoff(self.policy)
        self.intake.enter(SourceState.CONNECTING)
        while True:
            started = time.monotonic()
            try:
                await self.read()
                raise SourceError(SourceProblem.DROPPED)
            except Exception as error:
                failure = self._reported(error)
            if time.monotonic() - started > STEADY_SECONDS:
                backoff = Backoff(self.policy)
            await self._rest(failure, backoff)

    async def _rest(self, failure: SourceError, backoff: Backoff) -> None:
        seconds = backoff.after(failure)
        state = SourceState.STOPPED if failure.lasting else SourceState.RETRYING
        self.intake.enter(state, timezone.now() + timedelta(seconds=seconds))
        await errors.wait(seconds)

    def _reported(self, error: Exception) -> SourceError:
        if isinstance(error, SourceError):
            failure = error
        elif isinstance(error, InvalidPost):  # a reply of another shape altogether
            failure = SourceError(SourceProblem.WRONG_ADDRESS, str(error))
        else:
            cause = self.wire.scrubbed("".join(traceback.format_exception(error)))
            logger.error("%s failed\n%s", self.source, cause)
            failure = SourceError(SourceProblem.INTERNAL)
        self.intake.note(failure.problem, self.wire.scrubbed(failure.detail))
        return failure

    def connected(self) -> None:
        self.intake.hear()
        self.intake.enter(SourceState.READING)

    def decoded(self, message: str | bytes) -> Record | None:
        """None for half a message or anything else that is not an object."""
        try:
            return Record(json.loads(message))
        except (ValueError, RecursionError):
            self.intake.note(SourceProblem.UNREADABLE)
            return None

    async def patiently(self, attempt: Callable[[], Awaitable[Result]]) -> Result:
        """Try again after passing trouble. Lasting trouble is noted and raised."""
        backoff = Backoff(self.policy)
        while True:
            try:
                return await attempt()
            except Exception as error:
                if (failure := self._reported(error)).lasting:
                    raise failure from None
            await errors.wait(backoff.after(failure))

    @asynccontextmanager
    async def catching_up(self, catch_up: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
        """Fetch what was missed beside the open stream, so that new posts never wait for old."""

        async def fetch() -> None:
            try:
                await catch_up()
            except SourceError as failure:
                self.intake.note(SourceProblem.GAP, self.wire.scrubbed(failure.detail))
            self.caught_up = True

        self.caught_up = False
        async with alongside(fetch()):
            yield


@asynccontextmanager
async def alongside(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Run `work` in the background for as long as the block lasts."""
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()
