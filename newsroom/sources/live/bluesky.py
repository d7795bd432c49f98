"""Jetstream, Bluesky's whole network as JSON. An address under /xrpc/ is version 2."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import urlencode

from websockets.asyncio.client import ClientConnection

from newsroom.sources.live.errors import SourceError
from newsroom.sources.live.reader import Reader
from newsroom.sources.models import SourceProblem
from newsroom.sources.networks import read_record, recognise
from newsroom.sources.networks.bluesky import POSTS, REPOSTS
from newsroom.sources.networks.record import Record

STALL_SECONDS = 30  # the network is never quiet for this long
REWIND_MICROSECONDS = 5_000_000  # version 1's times are not quite in order
SHORT_GAP_SECONDS = 300  # replayed so fast that new posts can wait for it
REPLAY_SECONDS = 36 * 3_600


class BlueskyReader(Reader):
    """The cursor holds `last`, a position, and `at`, when that was the stream's newest."""

    _live_from = 0  # the position at which the replay may stop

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
            if long_gap:
                await stack.enter_async_context(
                    self.catching_up(lambda: self.with_retries(self._replay))
                )
            while True:
                if position := await self._buffer_next(socket):
                    self._live_from = self._live_from or position
                    if self.caught_up:
                        cursor.update(last=position, at=time.time())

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
