"""The one way to claim rows: a conditional update that marks them as ours for a while.

If the holder dies, its lease runs out and another process takes the rows. If it was only slow, it
finds its lease gone and writes nothing.
"""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Generic, Self, TypeVar

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from newsroom.db.bulk import in_values
from newsroom.jobs.clock import elapsed
from newsroom.jobs.models import Leased

RELEASED = {"lease": "", "leased_until": None}

Row = TypeVar("Row", bound=Leased)


@dataclass
class Lease(Generic[Row]):
    model: type[Row]
    ids: list[int]
    token: str
    until: datetime

    def rows(self) -> QuerySet[Row]:
        """Those that are still ours."""
        return self.model._default_manager.filter(in_values("id", self.ids), lease=self.token)

    def lock(self) -> set[int]:
        """The ids that are still ours, and stay so until the caller's transaction ends."""
        return set(self.rows().select_for_update().order_by("id").values_list("id", flat=True))

    def only(self, ids: Iterable[int]) -> Self:
        return replace(self, ids=list(ids))

    def renew(self) -> None:
        """Call it often: it writes only when a third of the lease is used, or the clock was set."""
        if abs(_new_end() - self.until) > _length() / 3:
            self.rows().update(leased_until=(until := _new_end()))
            self.until = until

    def release(self, **changes: Any) -> None:
        self.rows().update(**RELEASED, **changes)


def unleased() -> Q:
    return Q(leased_until__isnull=True) | elapsed("leased_until", _length())


@transaction.atomic
def acquire(rows: QuerySet[Row], ids: list[int], **changes: Any) -> Lease[Row] | None:
    """Lease those of `ids` that are still among `rows` and free. None if none is."""
    lease = Lease(rows.model, ids, uuid.uuid4().hex, _new_end())
    free = rows.filter(unleased(), in_values("id", ids)).order_by()
    # Without waiting for those that another process is leasing at this moment.
    unlocked = free.select_for_update(skip_locked=True, no_key=True).values("id")
    ours = rows.model._default_manager.filter(id__in=unlocked)
    return lease if ours.update(lease=lease.token, leased_until=lease.until, **changes) else None


def _length() -> timedelta:
    return timedelta(seconds=settings.LEASE_SECONDS)


def _new_end() -> datetime:
    return timezone.now() + _length()
