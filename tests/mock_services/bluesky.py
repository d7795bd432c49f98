from aiohttp import web

from tests.mock_services.records import as_version_2, commit
from tests.mock_services.service import MockService

# The real stream is never quiet.
UNRELATED_EVENT = {"did": "did:plc:someone", "time_us": 0, "kind": "identity", "identity": {}}


class MockBluesky(MockService):
    kind = "bluesky"
    stream_path = "/subscribe"

    def __init__(self):
        self.events = []
        super().__init__()

    @property
    def address(self):
        return self.url.replace("http", "ws") + self.stream_path

    def routes(self):
        return [web.get(self.stream_path, self.subscribe)]

    def post(self, id, text):
        self.publish(commit(id, text))

    def delete(self, id):
        self.publish(commit(id, operation="delete"))

    def publish(self, event):
        self.events.append(event)
        self.broadcast(event)

    async def subscribe(self, request):
        assert "app.bsky.feed.post" in request.query.getall("wantedCollections")
        start = float(request.query.get("cursor", "inf"))
        backlog = [event for event in self.events if event["time_us"] >= start]
        return await self.serve_socket(request, [UNRELATED_EVENT, *backlog])


class MockBlueskyV2(MockBluesky):
    stream_path = "/xrpc/network.bsky.jetstream.subscribeEvents"

    def publish(self, event):
        super().publish(as_version_2(event, len(self.events) + 1))

    async def subscribe(self, request):
        if "wantedCollections" in request.query:
            raise web.HTTPBadRequest
        start = float(request.query.get("cursor", "inf"))
        backlog = [event for event in self.events if event["payload"]["seq"] >= start]
        return await self.serve_socket(request, [UNRELATED_EVENT, *backlog])
