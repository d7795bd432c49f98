"""Looking up again the posts that matter, for deletions and edits that no stream reported."""

import re
from abc import abstractmethod
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta

from asgiref.sync import sync_to_async
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Lower
from django.utils import timezone

from newsroom.incidents.models import Report
from newsroom.posts.erasing import erase_posts
from newsroom.posts.fetching import lock_stored
from newsroom.posts.models import Alias, Annotation, Correction, Post
from newsroom.sources.live import errors
from newsroom.sources.live.errors import SourceError
from newsroom.sources.live.reader import Reader
from newsroom.sources.models import Recheck
from newsroom.sources.networks.record import id_order

IDLE_SECONDS = 60
MIN_INTERVAL = timedelta(minutes=10)
MAX_INTERVAL = timedelta(hours=23)  # X's terms allow 24
TOP_RANKED = 200  # the top of the last day's ranking
LATEST = 200  # of a source's own posts, after a gap: most deletions come early
MAX_LEAD_AGE = timedelta(days=30)

Due = dict[str, Post]  # by the id under which the service knows each


class RecheckingReader(Reader):
    network: str
    id_pattern: str  # fits the ids or aliases that the service can look up; group 1 is what to ask
    recheck_size: int
    rechecks_regularly = True  # and not only after a gap

    @abstractmethod
    async def recheck(self, due: Due) -> None:
        """Look these up, and call `save_rechecks`."""

    def recheck_limit(self) -> int:
        return self.recheck_size

    async def recheck_forever(self, gap_ended_at: datetime | None = None) -> None:
        """What was received before the end of a gap in the stream is looked up at once."""
        while True:
            with suppress(SourceError):  # `with_retries` has recorded it
                while await self.with_retries(lambda: self._recheck_next(gap_ended_at)):
                    pass
            await errors.wait(IDLE_SECONDS)

    async def _recheck_next(self, gap_ended_at: datetime | None) -> bool:
        if due := await sync_to_async(self._due)(gap_ended_at):
            await self.recheck(due)
        return bool(due)

    def _due(self, gap_ended_at: datetime | None) -> Due:
        limit, now = self.recheck_limit(), timezone.now()
        known_here = Q(external_id__regex=self.id_pattern) | Exists(
            Alias.objects.filter(post=OuterRef("id"), external_id__regex=self.id_pattern)
        )
        # Not a plain comparison, for which SQLite would walk every post from the network.
        posts = Post.objects.present().filter(known_here, network__iexact=self.network)
        posts = posts.prefetch_related("aliases")
        due: list[Post] = []
        if gap_ended_at:
            due += posts.filter(
                _worth_checking(now) | Q(id__in=self._latest(gap_ended_at)),
                Q(recheck__isnull=True) | Q(recheck__checked_at__lt=gap_ended_at),
                received_at__lte=gap_ended_at,
            ).order_by("-lead", "-id")[:limit]
        if self.rechecks_regularly:
            due += posts.filter(
                _worth_checking(now),
                Q(recheck__isnull=True) | Q(recheck__due_at__lte=now),
                received_at__lte=now - MIN_INTERVAL,
            ).order_by(F("recheck__due_at").asc(nulls_first=True), "-id")[:limit]
        return {self._newest_id(post): post for post in due}

    def _latest(self, until: datetime) -> QuerySet[Post, int]:
        named = Post.objects.alias(name=Lower("source")).filter(name=Lower(Value(self.source.name)))
        earlier = named.filter(received_at__lte=until).order_by("-id")
        return earlier.values_list("id", flat=True)[:LATEST]

    def _newest_id(self, post: Post) -> str:
        names = [post.external_id, *(alias.external_id for alias in post.aliases.all())]
        found = (re.match(self.id_pattern, name) for name in names)
        return max((match[1] for match in found if match), key=id_order)


@sync_to_async
@transaction.atomic
def save_rechecks(checked: Due, gone: Collection[str]) -> None:
    """Erase what is gone, and set when the others are next due."""
    stored, now = lock_stored([post.id for post in checked.values()]), timezone.now()
    erase_posts(Post.objects.filter(id__in=[checked[id].id for id in gone if id in checked]))
    Recheck.objects.bulk_create(
        [
            Recheck(post=post, checked_at=now, due_at=now + _interval(now - post.created_at))
            for post in checked.values()
            if post.id in stored
        ],
        update_conflicts=True,
        unique_fields=["post"],
        update_fields=["checked_at", "due_at"],
    )


def _interval(age: timedelta) -> timedelta:
    """Most deletions and edits come early, so it grows with the post's age."""
    return max(MIN_INTERVAL, min(6 * age, MAX_INTERVAL))


def _worth_checking(now: datetime) -> Q:
    """What the desk shows, and what its editors have labelled."""
    since = now - MAX_LEAD_AGE
    shown = Post.objects.filter(received_at__gte=now - timedelta(days=1)).ranked()[:TOP_RANKED]
    return (
        Q(id__in=Annotation.objects.values("post_id"))
        | Q(id__in=Correction.objects.values("post_id"))
        | Q(id__in=Post.objects.filter(lead=True, received_at__gte=since).values("id"))
        | Q(id__in=Report.objects.filter(at__gte=since.timestamp()).values("post_id"))
        | Q(id__in=shown.values("id"))
    )
