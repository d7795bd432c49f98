import asyncio

from aiohttp import web

from tests.mock_services.records import DID, as_version_2, commit
from tests.mock_services.service import MockService

# The real stream is never quiet.
UNRELATED_EVENT = {"did": "did:plc:someone", "time_us": 0, "kind": "identity", "identity": {}}
PROFILES = "/xrpc/app.bsky.actor.getProfiles"
LOOKUP = "/xrpc/app.bsky.feed.getPosts"


def up_to_25(request, name, prefix):
    values = request.query.getall(name, [])
    if not 0 < len(values) <= 25 or not all(value.startswith(prefix) for value in values):
        raise web.HTTPBadRequest(text='{"error": "InvalidRequest"}')
    return values


class MockBluesky(MockService):
    kind = "bluesky"
    stream_path = "/subscribe"

    def __init__(self):
        self.events = []
        self.standing = set()  # the addresses of the posts that are not deleted
        self.profiles = {}  # by DID
        self.profiles_asked = []  # a list of DIDs for each call
        self.profiles_stall = False
        super().__init__()

    @property
    def address(self):
        return self.url.replace("http", "ws") + self.stream_path

    def routes(self):
        return [
            web.get(self.stream_path, self.subscribe),
            web.get(PROFILES, self.get_profiles),
            web.get(LOOKUP, self.get_posts),
        ]

    def post(self, id, text, **record):
        self.standing.add(f"at://{DID}/app.bsky.feed.post/{id}")
        self.publish(commit(id, text, **record))

    def delete(self, id):
        self.standing.discard(f"at://{DID}/app.bsky.feed.post/{id}")
        self.publish(commit(id, operation="delete"))

    def publish(self, event):
        self.events.append(event)
        self.broadcast(event)

    async def subscribe(self, request):
        assert "app.bsky.feed.post" in request.query.getall("wantedCollections")
        start = int(request.query.get("cursor", 2**63))
        backlog = [event for event in self.events if event["time_us"] >= start]
        return await self.serve_socket(request, [UNRELATED_EVENT, *backlog])

    async def get_profiles(self, request):
        self.profiles_asked.append(dids := up_to_25(request, "actors", "did:"))
        if self.profiles_stall:
            await asyncio.Future()
        found = [{"did": did} | self.profiles[did] for did in dids[::-1] if did in self.profiles]
        return web.json_response({"profiles": found})

    async def get_posts(self, request):
        uris = up_to_25(request, "uris", "at://")
        return web.json_response({"posts": [{"uri": uri} for uri in uris if uri in self.standing]})


class MockBlueskyV2(MockBluesky):
    stream_path = "/xrpc/network.bsky.jetstream.subscribeEvents"

    def publish(self, event):
        super().publish(as_version_2(event, len(self.events) + 1))

    async def subscribe(self, request):
        if "wantedCollections" in request.query:
            raise web.HTTPBadRequest
        start = int(request.query.get("cursor", 2**63))
        backlog = [event for event in self.events if event["payload"]["seq"] >= start]
        return await self.serve_socket(request, [UNRELATED_EVENT, *backlog])
