"""The base of the Mastodon and Misskey readers: stream a timeline, and page to catch up."""

import asyncio
import time
from abc import abstractmethod
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection

from newsroom.posts.incoming import InvalidPost
from newsroom.sources.live import errors
from newsroom.sources.live.errors import SourceError
from newsroom.sources.live.reader import Reader
from newsroom.sources.models import SourceProblem
from newsroom.sources.networks import read_record
from newsroom.sources.networks.record import Reading, Record, id_order

QUIET_SECONDS = 60
PAGE_SECONDS = 1  # Mastodon allows 300 calls in five minutes
LOOK_BACK_SECONDS = 36 * 3_600


class TimelineReader(Reader):
    """The cursor holds `last`, the server's id of a post, and `at`, when that was the newest."""

    service: str

    @abstractmethod
    def stream(self) -> AbstractAsyncContextManager[ClientConnection]: ...

    @abstractmethod
    async def fetch_page(self, after: str) -> Any:
        """The posts that follow an id, or the latest if it is empty."""

    @abstractmethod
    def new_post_in(self, frame: Record) -> Record | None: ...

    async def buffer_readings(self, readings: list[Reading]) -> None:
        await self.buffer.add(readings)

    @property
    def server(self) -> str:
        return urlsplit(self.source.address).netloc

    async def probe(self) -> None:
        await self._page_after("")
        async with self.stream():
            pass

    async def read(self) -> None:
        cursor = self.buffer.cursor
        if time.time() - cursor.get("at", time.time()) > LOOK_BACK_SECONDS:
            cursor.clear()
            self.buffer.record_problem(SourceProblem.GAP)
        async with self.stream() as socket, self.catching_up(self._catch_up):
            self.mark_connected()
            while True:
                try:
                    async with asyncio.timeout(QUIET_SECONDS):
                        frame = self.decode(await socket.recv())
                except TimeoutError:
                    await self._check_stalled()
                    continue
                if frame:
                    await self._buffer_frame(frame)

    async def _buffer_frame(self, frame: Record) -> None:
        await self.buffer_readings(read_record(self.service, frame.members, server=self.server))
        with suppress(InvalidPost):  # the line above has reported it
            if self.caught_up and (post := self.new_post_in(frame)):
                self._advance(post.id("id"))
                self.buffer.cursor["at"] = time.time()

    async def _check_stalled(self) -> None:
        """A small server is quiet for hours. Only its timeline can tell that from a dead stream."""
        if self.caught_up:
            try:
                missed = await self._page_after(self.buffer.cursor.get("last", ""))
            except SourceError:
                missed = []  # the socket still answers pings, which is all there is to go by
            if missed:
                raise SourceError(SourceProblem.STALLED)
            self.buffer.cursor["at"] = time.time()
        self.buffer.mark_alive()

    async def _catch_up(self) -> None:
        cursor = self.buffer.cursor
        while page := await self.with_retries(lambda: self._page_after(cursor.get("last", ""))):
            for id, post in page:
                await self.buffer_readings(read_record(self.service, post, server=self.server))
                self._advance(id)
            await errors.wait(PAGE_SECONDS)
        cursor["at"] = time.time()

    async def _page_after(self, last: str) -> list[tuple[str, Any]]:
        """Ids and posts, oldest first."""
        page = await self.fetch_page(last)
        if not isinstance(page, list):
            raise SourceError(SourceProblem.WRONG_ADDRESS)
        posts = {Record(post).id("id"): post for post in page}
        return [
            (id, posts[id]) for id in sorted(posts, key=id_order) if id_order(id) > id_order(last)
        ]

    def _advance(self, id: str) -> None:
        self.buffer.cursor["last"] = max(id, self.buffer.cursor.get("last", ""), key=id_order)
