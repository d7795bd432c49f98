"""Jetstream, Bluesky's whole network as JSON. An address under /xrpc/ is version 2."""

import asyncio
import re
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from urllib.parse import urlencode

from django.conf import settings
from websockets.asyncio.client import ClientConnection

from newsroom.sources.live import errors
from newsroom.sources.live.errors import SourceError
from newsroom.sources.live.profiles import ProfileFinder
from newsroom.sources.live.reader import in_background
from newsroom.sources.live.recheck import Due, RecheckingReader, save_rechecks
from newsroom.sources.models import Source, SourceProblem
from newsroom.sources.networks import read_record, recognise
from newsroom.sources.networks.bluesky import DID, NETWORK, POSTS, REPOSTS
from newsroom.sources.networks.record import Record

STALL_SECONDS = 30  # the network is never quiet for this long
REWIND_MICROSECONDS = 5_000_000  # version 1's times are not quite in order
SHORT_GAP_SECONDS = 300  # replayed so fast that new posts can wait for it
REPLAY_SECONDS = 36 * 3_600
LOOKUP_SECONDS = 1


class BlueskyReader(RecheckingReader):
    """The cursor holds `last`, a position, and `at`, when that was the stream's newest.

    `gap_ended_at` is when reading resumed after the last gap that was too long to replay.
    """

    network = NETWORK
    id_pattern = f"^(at://{DID}/{re.escape(POSTS)}/[A-Za-z0-9._:~-]+)$"
    recheck_size = 25
    rechecks_regularly = False  # the replay has every deletion
    _live_from = 0  # the position at which the replay may stop

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._profiles = ProfileFinder(self)

    async def probe(self) -> None:
        async with self._subscribe(0) as socket:
            record = await self._next(socket)
        if not record or recognise(record.members) != "Bluesky":
            raise SourceError(SourceProblem.WRONG_ADDRESS)

    async def read(self) -> None:
        cursor = self.buffer.cursor
        gap_seconds = time.time() - cursor.get("at", time.time())
        long_gap = gap_seconds > SHORT_GAP_SECONDS
        self._live_from, self.caught_up = 0, True
        async with AsyncExitStack() as stack:
            start = 0 if long_gap else cursor.get("last", 0)
            socket = await stack.enter_async_context(self._subscribe(start))
            self.mark_connected()
            if gap_seconds > REPLAY_SECONDS:
                self.buffer.record_problem(SourceProblem.GAP)
                cursor["gap_ended_at"] = time.time()
            if settings.BLUESKY_API_URL:
                await stack.enter_async_context(in_background(self._profiles.run()))
                await stack.enter_async_context(in_background(self._recheck_after_gap()))
            if long_gap:
                await stack.enter_async_context(
                    self.catching_up(lambda: self.with_retries(self._replay))
                )
            while True:
                if position := await self._buffer_next(socket):
                    self._live_from = self._live_from or position
                    if self.caught_up:
                        cursor.update(last=position, at=time.time())

    async def _recheck_after_gap(self) -> None:
        while not (ended_at := self.buffer.cursor.get("gap_ended_at")):
            await asyncio.sleep(1)  # the replay may yet find that it cannot go back far enough
        await self.recheck_forever(datetime.fromtimestamp(ended_at, UTC))

    async def recheck(self, due: Due) -> None:
        """The service leaves out what is deleted or taken down, and gives no other sign."""
        address = f"{settings.BLUESKY_API_URL}/xrpc/app.bsky.feed.getPosts"
        reply = Record(await self.client.call("GET", address, params={"uris": list(due)}))
        if not reply.has("posts"):
            raise SourceError(SourceProblem.WRONG_ADDRESS)
        await save_rechecks(due, due.keys() - {post.id("uri") for post in reply.children("posts")})
        await errors.wait(LOOKUP_SECONDS)

    async def _replay(self) -> None:
        cursor = self.buffer.cursor
        async with self._subscribe(cursor.get("last", 0)) as socket:
            while not 0 < self._live_from <= cursor.get("last", 0):
                if position := await self._buffer_next(socket):
                    cursor["last"] = position

    @asynccontextmanager
    async def _subscribe(self, start: int) -> AsyncIterator[ClientConnection]:
        if "/xrpc/" in self.source.address:
            query = {"collections": [POSTS, REPOSTS], "cursor": [start] if start else []}
        else:
            rewound = [start - REWIND_MICROSECONDS] if start else []
            query = {"wantedCollections": [POSTS, REPOSTS], "cursor": rewound}
        try:
            async with self.client.socket(
                f"{self.source.address}?{urlencode(query, True)}"
            ) as socket:
                yield socket
        except SourceError as failure:
            if "CursorTooOld" not in failure.detail:
                raise
            self.buffer.cursor.clear()
            self.buffer.cursor["gap_ended_at"] = time.time()
            raise SourceError(SourceProblem.GAP) from None

    async def _next(self, socket: ClientConnection) -> Record | None:
        async with asyncio.timeout(STALL_SECONDS):
            return self.decode(await socket.recv())

    async def _buffer_next(self, socket: ClientConnection) -> int:
        """The position of the event, or 0 if the message was not one."""
        record = await self._next(socket)
        if not record or recognise(record.members) != "Bluesky":
            return 0
        await self.buffer.add(read_record("Bluesky", record.members))
        return (record.child("payload") or record).integer("time_us", "seq")
