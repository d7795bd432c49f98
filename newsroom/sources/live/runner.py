"""The process that keeps one reader running for each source that is switched on."""

import asyncio
import logging
import signal
import uuid
from contextlib import suppress
from datetime import datetime, timedelta

from asgiref.sync import sync_to_async
from django.db import InterfaceError, OperationalError, close_old_connections
from django.db.models import Q
from django.utils import timezone

from newsroom.sources.live.readers import READERS
from newsroom.sources.models import Source

LOOK_SECONDS = 1
LEASE = timedelta(seconds=20)

logger = logging.getLogger(__name__)


def read_live_sources() -> None:
    """Until SIGTERM or Ctrl-C."""

    async def main() -> None:
        running = asyncio.create_task(Runner().run())
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, _cancel_once, running)
        with suppress(asyncio.CancelledError):
            await running

    asyncio.run(main())


def _cancel_once(task: asyncio.Task[None]) -> None:
    if not task.cancelling():  # a second signal must not cut the last batch short
        task.cancel()


class Runner:
    """A source is leased, so that two of these never read, and pay for, the same one."""

    def __init__(self) -> None:
        self._holder = uuid.uuid4().hex
        self._tasks: dict[tuple[int, datetime], asyncio.Task[None]] = {}

    async def run(self) -> None:
        try:
            while True:
                try:
                    await self._reconcile()
                except (OperationalError, InterfaceError) as error:
                    logger.warning("The live sources wait for the database: %s", error)
                await asyncio.sleep(LOOK_SECONDS)
        finally:
            await self._stop(list(self._tasks))
            await Source.objects.filter(holder=self._holder).aupdate(holder="", held_until=None)

    async def _reconcile(self) -> None:
        held = await sync_to_async(self._hold)()
        stale = [key for key, task in self._tasks.items() if key not in held or task.done()]
        await self._stop(stale)
        for id, changed_at in held - self._tasks.keys():
            # Fetched only now, since the reader before this one has just saved its cursor.
            if source := await Source.objects.filter(id=id, changed_at=changed_at).afirst():
                reader = READERS[source.kind](source)
                self._tasks[id, changed_at] = asyncio.create_task(reader.run())

    async def _stop(self, keys: list[tuple[int, datetime]]) -> None:
        tasks = [self._tasks.pop(key) for key in keys]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _hold(self) -> set[tuple[int, datetime]]:
        close_old_connections()
        now = timezone.now()
        enabled = Source.objects.filter(enabled=True)
        due = enabled.filter(
            Q(held_until__isnull=True)
            | Q(held_until__lt=now)
            | Q(holder=self._holder, held_until__lt=now + LEASE * 0.75)
        )
        if due.exists():  # an idle desk takes no write lock
            due.update(holder=self._holder, held_until=now + LEASE)
        return set(enabled.filter(holder=self._holder).values_list("id", "changed_at"))
