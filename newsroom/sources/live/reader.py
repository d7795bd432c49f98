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
from newsroom.sources.live import trouble
from newsroom.sources.live.intake import Intake
from newsroom.sources.live.trouble import Backoff, Policy, Trouble
from newsroom.sources.live.wire import Wire
from newsroom.sources.models import Problem, Source, State
from newsroom.sources.networks.record import Record

STEADY_SECONDS = 60  # a connection that lasted this long starts the back-off afresh

Result = TypeVar("Result")
logger = logging.getLogger(__name__)


class Reader(ABC):
    policy = Policy()
    bearer = True  # whether the token goes in a header

    def __init__(self, source: Source) -> None:
        self.source = source
        self.intake = Intake(source)
        self.wire = Wire(source.token, bearer=self.bearer)
        self.caught_up = True  # until then, the stream must leave the cursor to the catching up

    @abstractmethod
    async def probe(self) -> None:
        """Raises `Trouble` if reading would not work. Stores no post."""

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
        self.intake.enter(State.CONNECTING)
        while True:
            started = time.monotonic()
            try:
                await self.read()
                raise Trouble(Problem.DROPPED)
            except Exception as error:
                failure = self._reported(error)
            if time.monotonic() - started > STEADY_SECONDS:
                backoff = Backoff(self.policy)
            await self._rest(failure, backoff)

    async def _rest(self, failure: Trouble, backoff: Backoff) -> None:
        seconds = backoff.after(failure)
        state = State.STOPPED if failure.lasting else State.RETRYING
        self.intake.enter(state, timezone.now() + timedelta(seconds=seconds))
        await trouble.wait(seconds)

    def _reported(self, error: Exception) -> Trouble:
        if isinstance(error, Trouble):
            failure = error
        elif isinstance(error, InvalidPost):  # a reply of another shape altogether
            failure = Trouble(Problem.WRONG_ADDRESS, str(error))
        else:
            cause = self.wire.scrubbed("".join(traceback.format_exception(error)))
            logger.error("%s failed\n%s", self.source, cause)
            failure = Trouble(Problem.INTERNAL)
        self.intake.note(failure.problem, self.wire.scrubbed(failure.detail))
        return failure

    def connected(self) -> None:
        self.intake.hear()
        self.intake.enter(State.READING)

    def decoded(self, message: str | bytes) -> Record | None:
        """None for half a message or anything else that is not an object."""
        try:
            return Record(json.loads(message))
        except (ValueError, RecursionError):
            self.intake.note(Problem.UNREADABLE)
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
            await trouble.wait(backoff.after(failure))

    @asynccontextmanager
    async def catching_up(self, catch_up: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
        """Fetch what was missed beside the open stream, so that new posts never wait for old."""

        async def fetch() -> None:
            try:
                await catch_up()
            except Trouble as failure:
                self.intake.note(Problem.GAP, self.wire.scrubbed(failure.detail))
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
