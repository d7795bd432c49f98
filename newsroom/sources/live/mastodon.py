"""Reading a Mastodon server's public timeline."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from websockets.asyncio.client import ClientConnection

from newsroom.sources.live.errors import SourceError
from newsroom.sources.live.timeline import TimelineReader
from newsroom.sources.models import SourceProblem
from newsroom.sources.networks.mastodon import status_in
from newsroom.sources.networks.record import Record
from newsroom.web.client_address import is_encrypted_or_local


class MastodonReader(TimelineReader):
    service = "Mastodon"

    @asynccontextmanager
    async def stream(self) -> AsyncIterator[ClientConnection]:
        name = "public" if self.source.federated else "public:local"
        address = await self._streaming_address()
        async with self.client.socket(f"{address}/api/v1/streaming?stream={name}") as socket:
            yield socket

    async def _streaming_address(self) -> str:
        """A large server streams from a host of its own."""
        try:
            instance = Record(
                await self.client.call("GET", f"{self.source.address}/api/v2/instance")
            )
        except SourceError as failure:
            if failure.problem != SourceProblem.WRONG_ADDRESS:  # which a server before 4.0 gives
                raise
            return self.source.address
        named = instance.child("configuration").child("urls").text("streaming").rstrip("/")
        return named if is_encrypted_or_local(named) else self.source.address

    async def fetch_page(self, after: str) -> Any:
        query = {"limit": "40", "local": "false" if self.source.federated else "true"}
        return await self.client.call(
            "GET",
            f"{self.source.address}/api/v1/timelines/public",
            params=query | ({"min_id": after} if after else {}),
        )

    def new_post_in(self, frame: Record) -> Record | None:
        return status_in(frame) if frame.text("event") == "update" else None
