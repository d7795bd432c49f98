"""What keeps posts from reaching the editors just now."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from newsroom.desk.selection import Selection, Show
from newsroom.posts.models import Annotation, Lane, Post
from newsroom.scoring.models import live_workers
from newsroom.sources.live.silence import silent_sources
from newsroom.sources.models import Source

BEHIND_AFTER = timedelta(seconds=30)
COUNTED_UP_TO = 100_000
SET_ASIDE = Selection(show=Show.SET_ASIDE, hours=24)


@dataclass(frozen=True, slots=True)
class Troubles:
    no_worker: bool
    behind: int  # the posts that wait, once the oldest has waited too long
    behind_since: datetime | None  # when that one arrived
    silent: list[Source]
    set_aside: int  # in the last day, and not yet read by an editor


def current_troubles() -> Troubles:
    reviewed = Annotation.objects.in_force()
    since = _behind_since()
    return Troubles(
        no_worker=not live_workers(),
        behind=_waiting() if since else 0,
        behind_since=since,
        silent=silent_sources(),
        set_aside=SET_ASIDE.posts().exclude(annotations__in=reviewed).count(),
    )


def _behind_since() -> datetime | None:
    too_long = timezone.now() - BEHIND_AFTER
    arrivals: list[datetime] = []
    for lane in (Lane.PROMISING, Lane.LIVE, Lane.IMPORT):
        # An edited post waits too, but has a score meanwhile and was received long before.
        oldest = Post.objects.filter(lane=lane, scored_at__isnull=True).order_by("id")
        arrivals += oldest.values_list("received_at", flat=True)[:1]
    return min((since for since in arrivals if since < too_long), default=None)


def _waiting() -> int:
    return Post.objects.filter(lane__lt=Lane.RESCORE)[:COUNTED_UP_TO].count()
