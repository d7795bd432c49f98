"""A site of plain files, for feeds, and one that is laid out as JMA's."""

import asyncio
import zlib
from email.utils import formatdate

from aiohttp import web
from django.utils import timezone

from tests.mock_services.service import MockService


class MockSite(MockService):
    """Answers conditional requests. A path in `stalled` sends half its file and no more."""

    def __init__(self):
        self.files, self.stalled, self.sent, self.unchanged = {}, set(), [], []
        super().__init__()

    def routes(self):
        return [web.get("/{path:.*}", self.serve)]

    def validator(self, body):
        return "ETag", "If-None-Match", f'"{zlib.crc32(body)}"'

    async def serve(self, request):
        if (body := self.files.get(request.path)) is None:
            raise web.HTTPNotFound
        body = body.encode() if isinstance(body, str) else body
        header, asking, version = self.validator(body)
        if request.headers.get(asking) == version:
            self.unchanged.append(request.path)
            return web.Response(status=304)
        if request.path in self.stalled:
            self.stalled.remove(request.path)
            reply = web.StreamResponse()
            await reply.prepare(request)
            await reply.write(body[: len(body) // 2])
            await asyncio.Future()
        self.sent.append(request.path)
        return web.Response(body=body, headers={header: version})


class MockJma(MockSite):
    def __init__(self):
        super().__init__()
        self.address, self._entries = f"{self.url}/feed", {}
        for feed in ("eqvol", "extra", "eqvol_l", "extra_l"):
            self.publish(feed=feed)

    def validator(self, body):
        return "Last-Modified", "If-Modified-Since", formatdate(zlib.crc32(body), usegmt=True)

    def publish(self, *bulletins, feed="eqvol", updated=None):
        entries = self._entries.setdefault(feed, [])
        for name, xml in bulletins:
            self.files[f"/data/{name}"] = xml
            entries.append(
                f"<entry><updated>{(updated or timezone.now()).isoformat()}</updated>"
                f'<link type="application/xml" href="{self.url}/data/{name}"/></entry>'
            )
        listing = "".join(reversed(entries))
        self.files[f"/feed/{feed}.xml"] = (
            f'<feed xmlns="http://www.w3.org/2005/Atom">{listing}</feed>'
        )
