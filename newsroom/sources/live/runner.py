"""Keeping one reader running for each source that is switched on."""

import asyncio
import logging
from datetime import datetime

from asgiref.sync import sync_to_async
from django.db import close_old_connections

from newsroom.jobs.leases import Lease, acquire, unleased
from newsroom.sources.live.readers import READERS
from newsroom.sources.models import Source

ROUND_SECONDS = 1

# A source's id, `changed_at` and `lease`, so that a change or a new lease restarts its reader.
Key = tuple[int, datetime, str]
logger = logging.getLogger(__name__)


class Runner:
    """Each source is leased, so that two processes never read, and pay for, the same one."""

    def __init__(self) -> None:
        self._leases: dict[int, Lease[Source]] = {}
        self._tasks: dict[Key, asyncio.Task[None]] = {}
        self._event_loop = asyncio.Runner()

    def run_round(self) -> bool:
        """The readers run only during a round, so the next should follow at once."""
        self._event_loop.run(self.read())
        return True

    def close(self) -> None:
        with self._event_loop:
            self._event_loop.run(self.stop())

    async def read(self) -> None:
        try:
            await self._reconcile(await sync_to_async(self._hold_leases)())
        finally:  # the readers go on buffering while the database is unavailable
            await asyncio.sleep(ROUND_SECONDS)

    async def stop(self) -> None:
        """Each reader stores what it has read."""
        await self._reconcile(set())
        for lease in self._leases.values():
            await sync_to_async(lease.release)()

    def _hold_leases(self) -> set[Key]:
        close_old_connections()  # of the thread that runs the readers' queries
        enabled = Source.objects.filter(enabled=True)
        for lease in self._leases.values():
            lease.renew()
        for id in enabled.filter(unleased()).values_list("id", flat=True):
            if new := acquire(enabled, [id]):
                self._leases[id] = new
        tokens = [lease.token for lease in self._leases.values()]
        return set(enabled.filter(lease__in=tokens).values_list("id", "changed_at", "lease"))

    async def _reconcile(self, held: set[Key]) -> None:
        ended = [key for key, task in self._tasks.items() if key not in held or task.done()]
        tasks = [self._tasks.pop(key) for key in ended]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for id, changed_at, lease in held - self._tasks.keys():
            # Fetched only now, since the reader before this one has just saved its cursor.
            if source := await Source.objects.filter(id=id, changed_at=changed_at).afirst():
                self._tasks[id, changed_at, lease] = asyncio.create_task(_read(source))


async def _read(source: Source) -> None:
    """In its own task, so that a reader that cannot even start holds up no other."""
    try:
        await READERS[source.kind](source).run()
    except Exception:
        logger.exception("The reader of %s failed, and will start again", source)
