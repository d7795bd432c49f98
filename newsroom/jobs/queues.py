"""Tables as queues, which no item can stop.

An item that raises is found by halving its batch. One that kills or hangs the process leaves only
an expired lease, so its batch is tried again in small groups, and then one item at a time.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Generic, TypeVar

from django.db import transaction
from django.db.models import Expression, Q, QuerySet, Value

from newsroom.db.bulk import in_values
from newsroom.db.prepared import prepared
from newsroom.jobs.leases import Lease, acquire, unleased
from newsroom.jobs.loop import UNAVAILABLE, Stopping, watchdog
from newsroom.jobs.models import QueueItem, SetAsideItem

BATCH_SIZE_AFTER_A_CRASH = 32
MAX_CRASHES = 3  # in a full batch, in a small one, and alone

Item = TypeVar("Item", bound=QueueItem)
Anything = TypeVar("Anything")
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Queue(Generic[Item]):
    name: str
    waiting: Callable[[], QuerySet[Item]]  # in the order of work, leased ones included
    # Takes a failed item out of `waiting`. It is given the error, or None after crashes.
    remove: Callable[[QuerySet[Item], Exception | None], object]
    batch_size: int = 1
    weight: Expression = Value(0)  # noqa: RUF009 - immutable
    max_batch_weight: int = 0
    listed_as: str = "id"  # the field by which the status page knows an item

    def claimable(self) -> QuerySet[Item]:
        return self.waiting().filter(unleased())

    def process_next(
        self, handle: Callable[[Lease[Item]], object], self_test: Callable[[], object] = bool
    ) -> int:
        """Give the next batch to `handle`, which takes what it finishes out of `waiting`.

        Gives the number of items taken. `self_test` raises if the job fails whatever the item;
        then none is set aside.
        """
        if not (lease := self.claim(self_test)):
            return 0

        def attempt(ids: Sequence[int]) -> None:
            lease.renew()
            with watchdog():
                handle(lease.only(ids))

        try:
            for id, error in isolate_failures(lease.ids, attempt):
                self_test()
                self._set_aside(lease.only([id]), error)
        except (Exception, Stopping):
            with suppress(*UNAVAILABLE):
                lease.release()
            raise
        return len(lease.ids)

    def claim(self, self_test: Callable[[], object] = bool) -> Lease[Item] | None:
        missed: list[int] = []  # another process has them, though it may not have committed yet
        while head := self._head(without=missed):
            # A lease that is still on a claimable row ran out, which is one more crash.
            counts = [(count or 0) + bool(expired) for _, expired, count, _ in head]
            # Those go first, or a steady stream of new items would keep them waiting.
            if crashes := min(filter(None, counts), default=0):
                self_test()  # a job that dies whatever the item must not count against one
            alike = [row for row, count in zip(head, counts, strict=True) if count == crashes]
            ids = self._first_batch(alike, crashes)
            if not (lease := acquire(self.waiting(), ids, crashes=crashes or None)):
                missed += ids
                continue
            if crashes < MAX_CRASHES:
                return lease
            self._set_aside(lease, None)
        return None

    def _head(self, without: list[int]) -> list[Any]:
        return _first_rows(without, queue=self, free=unleased())

    def _first_batch(self, rows: list[Any], crashes: int) -> list[int]:
        size = {0: self.batch_size, 1: BATCH_SIZE_AFTER_A_CRASH}.get(crashes, 1)
        totals = accumulate(weight for *_, weight in rows[:size])
        fitting = sum(total <= self.max_batch_weight for total in totals)
        return [id for id, *_ in rows[: max(1, fitting)]]

    @transaction.atomic
    def _set_aside(self, lease: Lease[Item], error: Exception | None) -> None:
        for item in lease.rows().values_list(self.listed_as, flat=True):
            logger.error("%s set item %s aside", self.name, item, exc_info=error)
            SetAsideItem.record(self.name, item, error)
        self.remove(lease.rows(), error)


@prepared
def _first_rows(without: list[int], *, queue: Queue[Any], free: Q) -> QuerySet[Any]:
    rows = queue.waiting().filter(free).exclude(in_values("id", without))
    return rows.values_list("id", "lease", "crashes", queue.weight)[: queue.batch_size]


def isolate_failures(
    items: Sequence[Anything], handle: Callable[[Sequence[Anything]], object], retries: int = 1
) -> Iterator[tuple[Anything, Exception]]:
    """Handle all the items that can be, and yield the others with their errors.

    An item fails twice before it is given up, since the first error may come from a race.
    """
    try:
        handle(items)
        return
    except UNAVAILABLE:
        raise
    except Exception as error:
        if len(items) == 1 and not retries:
            yield items[0], error
            return
    middle = len(items) // 2
    for half in filter(None, (items[:middle], items[middle:])):
        yield from isolate_failures(half, handle, retries=0)
