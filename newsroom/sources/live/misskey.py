"""Misskey reports a deletion only to those who have subscribed to that very note."""

import json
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
from newsroom.sources.live.reader import alongside
from newsroom.sources.live.timeline import TimelineReader
from newsroom.sources.models import Source
from newsroom.sources.networks.misskey import local_id, note_in
from newsroom.sources.networks.record import Reading, Record

WATCHED = 500  # of each: the latest notes, leads and labelled notes
REVIEW_SECONDS = 30


class MisskeyReader(TimelineReader):
    service = "Misskey"
    bearer = False
    _socket: ClientConnection

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._timeline = "global" if source.federated else "local"
        self._credentials = {"i": source.token} if source.token else {}
        self._prefix = local_id(self.server, "")
        self._latest: deque[str] = deque(maxlen=WATCHED)
        self._watched: set[str] = set()

    @asynccontextmanager
    async def stream(self) -> AsyncIterator[ClientConnection]:
        address = f"{self.source.address}/streaming?{urlencode(self._credentials)}".rstrip("?")
        async with self.wire.socket(address) as self._socket:
            self._watched = set()
            await self._send("connect", channel=f"{self._timeline}Timeline", id="timeline")
            async with alongside(self._keep_watching()):
                yield self._socket

    async def fetch_page(self, after: str) -> Any:
        return await self.wire.call(
            "POST",
            f"{self.source.address}/api/notes/{self._timeline}-timeline",
            json=self._credentials | {"limit": 100} | ({"sinceId": after} if after else {}),
        )

    def new_post_in(self, frame: Record) -> Record | None:
        return note_in(frame)

    async def keep(self, readings: list[Reading]) -> None:
        await super().keep(readings)
        posts = [
            embedded_post(reading) for reading in readings if not isinstance(reading, InvalidPost)
        ]
        names = [(post.id, *post.aliases) for post in posts if post and self.intake.wants(post)]
        notes = self._notes([name for each in names for name in each])
        self._latest.extend(notes)
        await self._watch(set(notes))

    async def _keep_watching(self) -> None:
        while True:
            stored = await self.patiently(sync_to_async(self._stored_notes))
            wanted = {*stored, *self._latest}
            for note in self._watched - wanted:
                self._watched.remove(note)
                await self._send("unsubNote", id=note)
            await self._watch(wanted)
            await errors.wait(REVIEW_SECONDS)

    async def _watch(self, notes: set[str]) -> None:
        new = notes - self._watched
        self._watched |= new
        for note in new:
            await self._send("subNote", id=note)

    async def _send(self, type: str, **body: str) -> None:
        with suppress(ConnectionClosed):  # the reading loop meets it too, and reconnects
            await self._socket.send(json.dumps({"type": type, "body": body}))

    def _stored_notes(self) -> list[str]:
        now, name = timezone.now(), self.source.name
        posts = Post.objects.present().filter(source=name).order_by("-received_at")
        verdicts = Annotation.objects.filter(post__source=name, post__deleted_at__isnull=True)
        ids = {
            *posts.filter(received_at__gt=now - timedelta(hours=1)).values_list("id")[:WATCHED],
            *posts.filter(lead=True).values_list("id")[:WATCHED],
            *verdicts.order_by("-id").values_list("post_id")[:WATCHED],
        }
        keys = [id for (id,) in ids]
        return self._notes(
            [
                *Post.objects.filter(id__in=keys).values_list("external_id", flat=True),
                *Alias.objects.filter(post__in=keys).values_list("external_id", flat=True),
            ]
        )

    def _notes(self, names: list[str]) -> list[str]:
        """This server's own ids among the names of posts."""
        return [name.removeprefix(self._prefix) for name in names if name.startswith(self._prefix)]
