"""Reading a Misskey server. It reports a deletion only to subscribers of that very note."""

import json
import re
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from asgiref.sync import sync_to_async
from django.utils import timezone
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from newsroom.posts.events import embedded_post
from newsroom.posts.incoming import InvalidPost
from newsroom.posts.models import Alias, Annotation, Post
from newsroom.sources.live import errors
from newsroom.sources.live.errors import SourceError
from newsroom.sources.live.reader import in_background
from newsroom.sources.live.timeline import TimelineReader
from newsroom.sources.models import Source
from newsroom.sources.networks.misskey import NETWORK, local_id, note_in
from newsroom.sources.networks.record import Reading, Record

MAX_SUBSCRIPTIONS = 500  # of each: the latest notes, leads and labelled notes
REFRESH_SECONDS = 30


class MisskeyReader(TimelineReader):
    service = "Misskey"
    network = NETWORK
    bearer = False
    _socket: ClientConnection

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._timeline = "global" if source.federated else "local"
        self._credentials = {"i": source.token} if source.token else {}
        self._prefix = local_id(self.server, "")
        self.id_pattern = f"^{re.escape(self._prefix)}([0-9A-Za-z]+)$"
        self._newest: deque[str] = deque(maxlen=MAX_SUBSCRIPTIONS)
        self._subscribed: set[str] = set()

    @asynccontextmanager
    async def stream(self) -> AsyncIterator[ClientConnection]:
        address = f"{self.source.address}/streaming?{urlencode(self._credentials)}".rstrip("?")
        async with self.client.socket(address) as self._socket:
            self._subscribed = set()
            await self._send("connect", channel=f"{self._timeline}Timeline", id="timeline")
            async with in_background(self._refresh_subscriptions()):
                yield self._socket

    async def is_feed_disabled(self) -> bool:
        try:
            await self._post(f"{self._timeline}-timeline", limit=1)
        except SourceError as failure:
            return "TL_DISABLED" in failure.detail
        return False

    async def fetch_page(self, after: str = "", before: str = "") -> Any:
        bounds = {name: id for name, id in (("sinceId", after), ("untilId", before)) if id}
        return await self._post(f"{self._timeline}-timeline", limit=100, **bounds)

    async def fetch_post(self, id: str) -> Any:
        try:
            return await self._post("show", noteId=id)
        except SourceError as failure:
            if failure.status != 400:
                raise
            # Any other refusal is about this one note, and says nothing of a deletion.
            return None if "NO_SUCH_NOTE" in failure.detail else {}

    async def _post(self, endpoint: str, **body: Any) -> Any:
        address = f"{self.source.address}/api/notes/{endpoint}"
        return await self.client.call("POST", address, json=self._credentials | body)

    def new_post_in(self, frame: Record) -> Record | None:
        return note_in(frame)

    async def buffer_readings(self, readings: list[Reading]) -> None:
        await super().buffer_readings(readings)
        posts = [
            embedded_post(reading) for reading in readings if not isinstance(reading, InvalidPost)
        ]
        external_ids = [
            (post.id, *post.aliases) for post in posts if post and self.buffer.wants(post)
        ]
        notes = self._note_ids([name for each in external_ids for name in each])
        self._newest.extend(notes)
        await self._subscribe(set(notes))

    async def _refresh_subscriptions(self) -> None:
        while True:
            stored = await self.with_retries(sync_to_async(self._stored_note_ids))
            wanted = {*stored, *self._newest}
            for note in self._subscribed - wanted:
                self._subscribed.remove(note)
                await self._send("unsubNote", id=note)
            await self._subscribe(wanted)
            await errors.wait(REFRESH_SECONDS)

    async def _subscribe(self, notes: set[str]) -> None:
        new = notes - self._subscribed
        self._subscribed |= new
        for note in new:
            await self._send("subNote", id=note)

    async def _send(self, type: str, **body: str) -> None:
        with suppress(ConnectionClosed):  # the reading loop gets it too, and reconnects
            await self._socket.send(json.dumps({"type": type, "body": body}))

    def _stored_note_ids(self) -> list[str]:
        now, name = timezone.now(), self.source.name
        newest = Post.objects.present().filter(source=name).order_by("-received_at")
        posts = newest.values_list("id", flat=True)
        verdicts = Annotation.objects.filter(post__source=name, post__deleted_at__isnull=True)
        ids = {
            *posts.filter(received_at__gt=now - timedelta(hours=1))[:MAX_SUBSCRIPTIONS],
            *posts.filter(lead=True)[:MAX_SUBSCRIPTIONS],
            *verdicts.order_by("-id").values_list("post_id", flat=True)[:MAX_SUBSCRIPTIONS],
        }
        own = Post.objects.filter(id__in=ids).values_list("external_id", flat=True)
        aliases = Alias.objects.filter(post__in=ids).values_list("external_id", flat=True)
        return self._note_ids([*own, *aliases])

    def _note_ids(self, external_ids: list[str]) -> list[str]:
        """This server's own ids among the posts' ids and aliases."""
        return [
            name.removeprefix(self._prefix)
            for name in external_ids
            if name.startswith(self._prefix)
        ]
