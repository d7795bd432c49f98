"""Reading a Mastodon server's public timeline."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from websockets.asyncio.client import ClientConnection

from newsroom.sources.live.errors import SourceError
from newsroom.sources.live.timeline import TimelineReader
from newsroom.sources.models import Source, SourceProblem
from newsroom.sources.networks.mastodon import NETWORK, status_in
from newsroom.sources.networks.record import Record
from newsroom.web.client_address import is_encrypted_or_local


class MastodonReader(TimelineReader):
    service = "Mastodon"
    network = NETWORK

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        # An alias, or the address of a status that was written there and came in a file.
        server = re.escape(self.server)
        self.id_pattern = f"^(?:{server}|https://{server}/.+/statuses)/([0-9A-Za-z]+)$"

    @asynccontextmanager
    async def stream(self) -> AsyncIterator[ClientConnection]:
        name = "public" if self.source.federated else "public:local"
        # A large server streams from a host of its own.
        named = (await self._configuration()).child("urls").text("streaming").rstrip("/")
        address = named if is_encrypted_or_local(named) else self.source.address
        async with self.client.socket(f"{address}/api/v1/streaming?stream={name}") as socket:
            yield socket

    async def _configuration(self) -> Record:
        try:
            return Record(await self._get("v2/instance")).child("configuration")
        except SourceError as failure:
            if failure.problem != SourceProblem.WRONG_ADDRESS:  # which a server before 4.0 gives
                raise
            return Record({})

    async def is_feed_disabled(self) -> bool:
        feeds = (await self._configuration()).child("timelines_access").child("live_feeds")
        access = feeds.text("remote" if self.source.federated else "local")
        # The token of a moderator, for one, still reads it.
        return access == "disabled" and not await self.fetch_page()

    async def fetch_page(self, after: str = "", before: str = "") -> Any:
        query = {"limit": "40", "local": "false" if self.source.federated else "true"}
        query |= {name: id for name, id in (("min_id", after), ("max_id", before)) if id}
        return await self._get("v1/timelines/public", params=query)

    async def fetch_post(self, id: str) -> Any:
        try:
            return await self._get(f"v1/statuses/{id}")
        except SourceError as failure:
            if failure.status not in (404, 410):
                raise
            return None

    async def _get(self, path: str, **options: Any) -> Any:
        return await self.client.call("GET", f"{self.source.address}/api/{path}", **options)

    def new_post_in(self, frame: Record) -> Record | None:
        return status_in(frame) if frame.text("event") == "update" else None
