"""Polling the Japan Meteorological Agency's feeds, and fetching each new bulletin once."""

import asyncio
import logging
from contextlib import AsyncExitStack
from datetime import timedelta
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from asgiref.sync import sync_to_async
from django.utils import timezone

from newsroom.db.bulk import in_values
from newsroom.jobs.loop import RETRY_SECONDS, UNAVAILABLE
from newsroom.jobs.models import SetAsideItem
from newsroom.official.events import receive, skip
from newsroom.official.models import Bulletin
from newsroom.official.parsing import MAX_BYTES, FeedEntry, UnreadableXml, parse_feed
from newsroom.sources.live import errors
from newsroom.sources.live.client import TooLarge
from newsroom.sources.live.errors import SourceError
from newsroom.sources.live.reader import Reader, in_background
from newsroom.sources.models import Source, SourceProblem

QUAKE_FEED = "eqvol.xml"
QUAKE_SECONDS = 10
# The long feeds hold several days, so they fill any gap. JMA rewrites them every hour.
OTHER_FEED_SECONDS = {"extra.xml": 30, "eqvol_l.xml": 1_800, "extra_l.xml": 1_800}
STILL_NEWS = timedelta(hours=2)  # a bulletin that was listed earlier alerts nobody

logger = logging.getLogger(__name__)


class JmaReader(Reader):
    """The cursor holds each feed's validators, saved once all that it lists is stored."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._fetching: set[str] = set()  # a long and a short feed may list the same file

    async def probe(self) -> None:
        await self._entries(QUAKE_FEED, {})

    async def read(self) -> None:
        """The other feeds are read beside that of quakes, so that they never hold it up."""
        await self._poll(QUAKE_FEED)
        async with AsyncExitStack() as stack:
            for feed, seconds in OTHER_FEED_SECONDS.items():
                await stack.enter_async_context(in_background(self._follow(feed, seconds)))
            while True:
                self.mark_connected()
                await errors.wait(QUAKE_SECONDS)
                await self._poll(QUAKE_FEED)

    async def _follow(self, feed: str, seconds: float) -> None:
        while True:
            try:
                await self.with_retries(partial(self._poll, feed))
            except SourceError as failure:
                self.buffer.record_problem(failure.problem, f"{feed}: {failure.detail}")
            await errors.wait(seconds)

    async def _poll(self, feed: str) -> None:
        entries, validators = await self._entries(feed, self.buffer.cursor.get(feed, {}))
        names = [entry.file.name for entry in entries]
        stored = Bulletin.objects.filter(in_values("file", names)).values_list("file", flat=True)
        known = {name async for name in stored}
        done = [await self._fetch_once(entry) for entry in entries if entry.file.name not in known]
        if all(done):
            self.buffer.cursor[feed] = validators

    async def _entries(self, feed: str, validators: Any) -> tuple[list[FeedEntry], Any]:
        reply = await self.client.download(f"{self.source.address}/{feed}", MAX_BYTES, validators)
        if not reply:
            return [], validators
        try:
            return await asyncio.to_thread(parse_feed, reply.body), reply.validators
        except UnreadableXml as error:
            raise SourceError(SourceProblem.UNREADABLE, f"{feed}: {error}") from None

    async def _fetch_once(self, entry: FeedEntry) -> bool:
        """False if it is still to be fetched. One bad file holds up no other."""
        name = entry.file.name
        if name in self._fetching:
            return False
        self._fetching.add(name)
        try:
            if not await Bulletin.objects.filter(file=name).aexists():
                await self._fetch(entry)
        except SourceError as failure:
            if failure.problem == SourceProblem.RATE_LIMITED:
                raise
            self.buffer.record_problem(failure.problem, f"{name}: {failure.detail}")
            return False
        finally:
            self._fetching.remove(name)
        return True

    async def _fetch(self, entry: FeedEntry) -> None:
        # From the source's own host, wherever the feed says that it is.
        address = urlsplit(self.source.address)._replace(path=entry.path).geturl()
        try:
            reply = await self.client.download(address, MAX_BYTES)
        except TooLarge as error:
            await sync_to_async(self._skip)(entry, SourceProblem.UNREADABLE, error.detail)
            return
        while not await sync_to_async(self._store)(entry, reply.body if reply else b""):
            await errors.wait(RETRY_SECONDS)

    def _store(self, entry: FeedEntry, xml: bytes) -> bool:
        """False while the database is unavailable. A file that cannot be stored is skipped."""
        live = not entry.updated_at or entry.updated_at > timezone.now() - STILL_NEWS
        try:
            receive(entry.file, xml, live=live)
        except UNAVAILABLE:
            return False
        except UnreadableXml as error:
            self._skip(entry, SourceProblem.UNREADABLE, str(error))
        except Exception as error:
            logger.exception("%s could not be stored", entry.file.name)
            SetAsideItem.record("live", self.source.pk, error)
            self._skip(entry, SourceProblem.INTERNAL)
        else:
            self.buffer.mark_stored()
        return True

    def _skip(self, entry: FeedEntry, problem: SourceProblem, detail: str = "") -> None:
        skip(entry.file)
        self.buffer.record_problem(problem, f"{entry.file.name} {detail}".strip())
