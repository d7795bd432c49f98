"""The base of the Mastodon and Misskey readers: stream a timeline, and page to catch up."""

import asyncio
import time
from abc import abstractmethod
from contextlib import AbstractAsyncContextManager, suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from django.utils import timezone
from websockets.asyncio.client import ClientConnection

from newsroom.posts.events import Edit, embedded_post
from newsroom.posts.incoming import InvalidPost
from newsroom.posts.models import Post
from newsroom.sources.live import errors
from newsroom.sources.live.errors import SourceError
from newsroom.sources.live.reader import in_background
from newsroom.sources.live.recheck import Due, RecheckingReader, save_rechecks
from newsroom.sources.models import SourceProblem
from newsroom.sources.networks import read_record
from newsroom.sources.networks.record import NotPublic, Reading, Record, id_order

QUIET_SECONDS = 60
# Mastodon allows 300 calls in five minutes.
PAGE_SECONDS = 1
LOOKUP_SECONDS = 2
LOOK_BACK_SECONDS = 36 * 3_600
OVERLAP_SECONDS = 60  # the server's clock is not ours

Page = list[tuple[str, Any]]  # ids and posts, oldest first


class TimelineReader(RecheckingReader):
    """The cursor holds `at`, up to when nothing is missing, and `last`, the newest id by then."""

    service: str
    recheck_size = 10

    @abstractmethod
    def stream(self) -> AbstractAsyncContextManager[ClientConnection]: ...

    @abstractmethod
    async def fetch_page(self, after: str = "", before: str = "") -> Any:
        """The posts next to one of these ids, or else the latest."""

    @abstractmethod
    async def fetch_post(self, id: str) -> Any:
        """None if the server says that there is no such post."""

    @abstractmethod
    async def is_feed_disabled(self) -> bool: ...

    @abstractmethod
    def new_post_in(self, frame: Record) -> Record | None: ...

    async def buffer_readings(self, readings: list[Reading]) -> None:
        await self.buffer.add(readings)

    @property
    def server(self) -> str:
        return urlsplit(self.source.address).netloc

    async def probe(self) -> None:
        await self._check_feed()
        await self._page()
        async with self.stream():
            pass

    async def read(self) -> None:
        cursor = self.buffer.cursor
        if time.time() - cursor.get("at", time.time()) > LOOK_BACK_SECONDS:
            cursor.clear()
            self.buffer.record_problem(SourceProblem.GAP)
        await self._check_feed()
        await self.buffer.store()  # so that all that was read before the gap is rechecked
        async with (
            self.stream() as socket,
            self.catching_up(self._catch_up),
            in_background(self.recheck_forever(gap_ended_at=timezone.now())),
        ):
            self.mark_connected()
            # Only a new post counts: some servers' streams send nothing but deletions.
            quiet_until = time.monotonic() + QUIET_SECONDS
            while True:
                try:
                    async with asyncio.timeout(quiet_until - time.monotonic()):
                        frame = self.decode(await socket.recv())
                except TimeoutError:
                    await self._check_stalled()
                else:
                    if not (frame and await self._buffer_frame(frame)):
                        continue
                quiet_until = time.monotonic() + QUIET_SECONDS

    async def _buffer_frame(self, frame: Record) -> bool:
        """Whether it brought a new post."""
        await self.buffer_readings(self._readings(frame.members))
        with suppress(InvalidPost):  # the line above has reported it
            if post := self.new_post_in(frame):
                if self.caught_up:
                    self._advance(post.id("id"))
                    self.buffer.cursor["at"] = time.time()
                return True
        return False

    async def _check_feed(self) -> None:
        """A server that has switched its timeline off still opens a stream, and sends nothing."""
        try:
            disabled = await self.is_feed_disabled()
        except SourceError:
            return  # whatever else is wrong shows when the timeline is read
        if disabled:
            raise SourceError(SourceProblem.FEED_DISABLED)

    async def _check_stalled(self) -> None:
        """A small server is quiet for hours. Only its timeline can tell that from a dead stream."""
        await self._check_feed()
        if self.caught_up:
            asked_at = time.time()
            try:
                missed = await self._page(after=self.buffer.cursor.get("last", ""))
            except SourceError:
                pass  # the socket still answers pings, which is all there is to go by
            else:
                if missed:
                    raise SourceError(SourceProblem.STALLED)
                self.buffer.cursor["at"] = asked_at
        self.buffer.mark_alive()

    async def _catch_up(self) -> None:
        cursor = self.buffer.cursor
        if not cursor.get("last"):
            await self._page_back_to(cursor.setdefault("at", time.time()) - OVERLAP_SECONDS)
        else:
            while page := await self.with_retries(lambda: self._page(after=cursor["last"])):
                await self._buffer_page(page)
                self._advance(page[-1][0])
        cursor["at"] = time.time()

    async def _page_back_to(self, since: float) -> None:
        """With no id to go on from: the latest page, and those before it as far as `since`."""
        page = latest = await self.with_retries(self._page)
        while page:
            await self._buffer_page(page)
            page = await self.with_retries(partial(self._page, before=page[0][0]))
            if not any(self._written_at(post) > since for _, post in page):
                break
        if latest:
            self._advance(latest[-1][0])

    async def _buffer_page(self, page: Page) -> None:
        for _, post in page:
            await self.buffer_readings(self._readings(post))
        await errors.wait(PAGE_SECONDS)

    async def _page(self, after: str = "", before: str = "") -> Page:
        page = await self.fetch_page(after, before)
        if not isinstance(page, list):
            raise SourceError(SourceProblem.WRONG_ADDRESS)
        posts = {Record(post).id("id"): post for post in page}
        return [
            (id, posts[id])
            for id in sorted(posts, key=id_order)
            if id_order(id) > id_order(after) and (not before or id_order(id) < id_order(before))
        ]

    def _advance(self, id: str) -> None:
        self.buffer.cursor["last"] = max(id, self.buffer.cursor.get("last", ""), key=id_order)

    def _readings(self, record: Any) -> list[Reading]:
        return read_record(self.service, record, server=self.server)

    def _written_at(self, record: Any) -> float:
        events = (each for each in self._readings(record) if not isinstance(each, InvalidPost))
        times = (post.created_at for post in map(embedded_post, events) if post)
        return max((each.timestamp() for each in times if each), default=0)

    async def recheck(self, due: Due) -> None:
        """A post on which the server always fails stays due, and holds up no other."""
        failures = []
        for id, post in due.items():
            try:
                await self._recheck_one(id, post)
            except SourceError as failure:
                if failure.problem != SourceProblem.SERVER_ERROR:
                    raise
                failures.append(failure)
            await errors.wait(LOOKUP_SECONDS)
        if len(failures) == len(due):
            raise failures[-1]

    async def _recheck_one(self, id: str, post: Post) -> None:
        if (found := await self.fetch_post(id)) is None:
            # Erasing cannot be undone, and a server in trouble may say this of everything.
            await self._page()
            found = await self.fetch_post(id)
        readings = self._readings(found) if found else []
        edits = [each for each in readings if isinstance(each, Edit)]
        await self.buffer.add(edit for edit in edits if edit.post.id == post.external_id)
        gone = found is None or any(isinstance(each, NotPublic) for each in readings)
        await save_rechecks({id: post}, [id] if gone else [])
