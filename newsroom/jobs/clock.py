"""Comparing stored times with a clock that may since have been set back.

A time in the future was written before such a step. It does not count as recent, or whatever waits
for it to age would wait for the whole length of the step.
"""

from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from newsroom.db.prepared import FromNow

CLOCK_SKEW = timedelta(seconds=30)  # allowed between hosts


def recent(field: str, period: timedelta) -> Q:
    now = timezone.now()
    return Q(**{f"{field}__range": (now - period, now + CLOCK_SKEW)})


def is_recent(time: datetime | None, period: timedelta) -> bool:
    return time is not None and -CLOCK_SKEW <= timezone.now() - time <= period


def elapsed(field: str, longest_wait: timedelta) -> Q:
    """For the end of a wait: it has passed, or is further off than any wait lasts."""
    too_late = FromNow(longest_wait + CLOCK_SKEW)
    return Q(**{f"{field}__lte": FromNow()}) | Q(**{f"{field}__gt": too_late})
