"""Buffering a reader's events, cursor and status, and storing them in batches."""

import asyncio
import copy
import logging
import re
import time
from collections import deque
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from asgiref.sync import sync_to_async
from django.utils import timezone

from newsroom.jobs.loop import UNAVAILABLE
from newsroom.jobs.models import SetAsideItem
from newsroom.jobs.queues import isolate_failures
from newsroom.posts.apply_events import apply_events
from newsroom.posts.events import Event
from newsroom.posts.incoming import IncomingPost, InvalidPost
from newsroom.posts.models import Post
from newsroom.posts.storing import storable
from newsroom.sources.models import Source, SourceProblem, SourceState
from newsroom.sources.networks.record import Reading

BATCH_SIZE = 500
STORE_SECONDS = 0.5
STATUS_SECONDS = 5

logger = logging.getLogger(__name__)


class EventBuffer:
    """The cursor is saved after the events before it, so it is never ahead of what is stored."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.cursor: dict[str, Any] = copy.deepcopy(source.cursor)
        self._events: list[Event] = []
        self._changes: dict[str, Any] = {}  # fields of the source that should be written promptly
        self._heard_at = source.heard_at
        self._last_write = 0.0
        self._stored_counts: deque[tuple[float, int]] = deque()
        self._store_lock = asyncio.Lock()

    async def add(self, readings: Iterable[Reading]) -> None:
        """Waits while a batch is due, so a slow database slows the connection down."""
        self.mark_alive()
        for reading in readings:
            if isinstance(reading, InvalidPost):
                self.record_problem(SourceProblem.UNREADABLE, str(reading))
            else:
                self._events.append(reading)
        while len(self._events) >= BATCH_SIZE and not await self.store():
            await asyncio.sleep(STORE_SECONDS)

    def wants(self, post: IncomingPost) -> bool:
        if not self.source.japanese_only:
            return bool(post.text.strip() or post.media)
        language = post.language.partition("-")[0]
        return is_japanese(post) or (is_wordless(post) and language in _MAYBE_JAPANESE)

    def mark_alive(self) -> None:
        self._heard_at = timezone.now()

    def mark_stored(self) -> None:
        """For a reader that stores something other than posts itself."""
        self.mark_alive()
        self._changes |= {"last_post_at": timezone.now()}

    def set_state(self, state: SourceState, retry_at: datetime | None = None) -> None:
        self._changes |= {"state": state, "retry_at": retry_at}

    def record_problem(self, problem: SourceProblem, detail: str = "") -> None:
        self._changes |= _problem_fields(problem, detail)

    async def store_periodically(self) -> None:
        while True:
            await asyncio.sleep(STORE_SECONDS)
            if (
                self._events
                or self._changes
                or time.monotonic() - self._last_write > STATUS_SECONDS
            ):
                await self.store()

    async def store(self) -> bool:
        """False if the database is unavailable. Everything is then kept for the next try."""
        async with self._store_lock:
            events, changes = list(self._events), dict(self._changes)
            fields = changes | {"cursor": copy.deepcopy(self.cursor), "heard_at": self._heard_at}
            try:
                await sync_to_async(self._write)(events, fields)
            except UNAVAILABLE as error:
                logger.warning("%s waits for the database: %s", self.source, error)
                return False
            except Exception:
                logger.exception("%s could not save its cursor", self.source)
                self.record_problem(SourceProblem.INTERNAL)
            del self._events[: len(events)]
            if self._changes == changes:
                self._changes = {}
            self._last_write = time.monotonic()
            return True

    def _write(self, events: list[Event], fields: dict[str, Any]) -> None:
        """Events first. If the cursor is then lost they are read again, and found to be stored."""
        now = time.monotonic()

        def wanted(post: IncomingPost) -> bool:
            # The language of a post without words is only that of its author's app.
            return self.wants(post) or (is_wordless(post) and _has_stored_post(post))

        def apply(batch: Sequence[Event]) -> None:
            applied = apply_events(batch, source=self.source.name, live=True, wanted=wanted)
            if applied.stored:
                self._stored_counts.append((now, applied.stored))
                fields["last_post_at"] = timezone.now()

        for _, error in isolate_failures(events, apply) if events else ():
            logger.error("%s skipped an event that cannot be stored", self.source, exc_info=error)
            SetAsideItem.record("live", self.source.pk, error)
            fields |= _problem_fields(SourceProblem.INTERNAL)
        while self._stored_counts and self._stored_counts[0][0] < now - 60:
            self._stored_counts.popleft()
        # Changing the address resets the cursor, so do not write the old server's cursor back.
        unchanged = Source.objects.filter(
            id=self.source.id, lease=self.source.lease, address=self.source.address
        )
        unchanged.update(per_minute=sum(count for _, count in self._stored_counts), **fields)


def _problem_fields(problem: SourceProblem, detail: str = "") -> dict[str, Any]:
    return {
        "problem": problem,
        "problem_detail": clean_detail(detail),
        "problem_at": timezone.now(),
    }


def clean_detail(detail: str) -> str:
    """A service's error message, made printable and cut to fit its column."""
    return "".join(char if char.isprintable() else " " for char in detail[:300])


# One katakana alone is more often an emoticon, as in ¯\_(ツ)_/¯.
_KANA = re.compile("[ぁ-ゖ]|[ァ-ヺｦ-ﾝ][ァ-ヺーｦ-ﾟ]")
_HAN = re.compile("[一-鿿]")
_LINK_OR_MENTION = re.compile(r"https?://\S+|@[\w.@-]+", re.ASCII)
_MAYBE_JAPANESE = {"ja", "", "und", "zxx", "qam", "qme"}  # the last four are X's for no language


def is_wordless(post: IncomingPost) -> bool:
    """Whether it is pictures or a video, with at most links, mentions, digits and symbols."""
    return bool(post.media) and not any(map(str.isalpha, _LINK_OR_MENTION.sub("", post.text)))


def _has_stored_post(post: IncomingPost) -> bool:
    return bool(post.author) and Post.objects.filter(author=storable(post.author)).exists()


def is_japanese(post: IncomingPost) -> bool:
    """By the text first: a declared language is often only that of the author's app."""
    if _KANA.search(post.text):
        return True
    if post.language.startswith(("zh", "ko")) or not (han := "".join(_HAN.findall(post.text))):
        return False
    # A witness may write just 地震 or 停電. Most Chinese text has a character outside CP932.
    return post.language.startswith("ja") or b"?" not in han.encode("cp932", errors="replace")
