"""Polling an RSS or Atom feed."""

import asyncio
import zlib
from datetime import timedelta

from django.utils import timezone

from newsroom.posts.events import Edit
from newsroom.posts.incoming import IncomingPost
from newsroom.sources.live import errors
from newsroom.sources.live.client import Download, ServiceClient
from newsroom.sources.live.errors import SourceError
from newsroom.sources.live.public_network import PublicOnlyTransport
from newsroom.sources.live.reader import Reader
from newsroom.sources.models import SourceProblem
from newsroom.sources.networks.feeds import MAX_BYTES, NotAFeed, UnreadableFeed, read_items

POLL_SECONDS = 60
OLDEST_ITEM = timedelta(hours=36)


class FeedReader(Reader):
    """The cursor holds the feed's `validators`, and a checksum of each of its `items` by id."""

    def make_client(self) -> ServiceClient:
        transport = None if self.source.allow_private else PublicOnlyTransport()
        return ServiceClient("", bearer=False, transport=transport)

    async def probe(self) -> None:
        if reply := await self.client.download(self.source.address, MAX_BYTES):
            await self._items(reply)

    async def read(self) -> None:
        cursor = self.buffer.cursor
        while True:
            validators = cursor.get("validators")
            if reply := await self.client.download(self.source.address, MAX_BYTES, validators):
                items, seen = await self._items(reply), cursor.get("items", {})
                checksums = {
                    id: zlib.crc32(ascii(item.text).encode()) for id, item in items.items()
                }
                await self.buffer.add(
                    Edit(item, None) if id in seen else item
                    for id, item in items.items()
                    if seen.get(id) != checksums[id]
                )
                cursor |= {"validators": reply.validators, "items": checksums}
            self.mark_connected()
            await errors.wait(POLL_SECONDS)

    async def _items(self, reply: Download) -> dict[str, IncomingPost]:
        source, since = self.source, timezone.now() - OLDEST_ITEM
        try:
            items = await asyncio.to_thread(
                read_items, reply.body, reply.charset, source.address, source.kind, source.name
            )
        except NotAFeed:
            raise SourceError(SourceProblem.WRONG_ADDRESS) from None
        except UnreadableFeed as error:
            raise SourceError(SourceProblem.UNREADABLE, str(error)) from None
        return {item.id: item for item in items if (item.created_at or since) >= since}
