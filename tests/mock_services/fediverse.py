import json

from aiohttp import web

from tests.mock_services.records import note, status
from tests.mock_services.service import TOKEN, MockService


class MockTimeline(MockService):
    def __init__(self):
        self.timeline = {}  # by number
        super().__init__()
        self.address = self.url

    def page(self, after, limit):
        """Oldest first."""
        ids = sorted(self.timeline)
        chosen = [id for id in ids if id > int(after)][:limit] if after else ids[-limit:]
        return [self.timeline[id] for id in chosen]


class MockMastodon(MockTimeline):
    kind = "mastodon"
    stream_path = "/elsewhere/api/v1/streaming"
    page_path = "/api/v1/timelines/public"

    def routes(self):
        return [
            web.get("/api/v2/instance", self.instance),
            web.get(self.page_path, self.public),
            web.get(self.stream_path, self.streaming),
        ]

    def post(self, id, text, event="update", **members):
        self.timeline[id] = status(id, text, **members)
        self.broadcast({"event": event, "payload": json.dumps(self.timeline[id])})

    def delete(self, id):
        del self.timeline[id]
        self.broadcast({"event": "delete", "payload": str(id)})

    async def instance(self, request):
        streaming = self.url.replace("http", "ws") + "/elsewhere"
        return web.json_response({"configuration": {"urls": {"streaming": streaming}}})

    async def public(self, request):
        limit = min(int(request.query["limit"]), 40)
        return web.json_response(self.page(request.query.get("min_id"), limit)[::-1])

    async def streaming(self, request):
        self.check_token(request)
        return await self.serve_socket(request)


class MockMisskey(MockTimeline):
    kind = "misskey"
    stream_path = "/streaming"
    page_path = "/api/notes/local-timeline"

    def __init__(self):
        self.channel = None
        self.subscribed = set()
        super().__init__()

    def routes(self):
        return [web.post(self.page_path, self.notes), web.get(self.stream_path, self.streaming)]

    def post(self, id, text):
        self.timeline[id] = note(id, text)
        body = {"id": self.channel, "type": "note", "body": self.timeline[id]}
        if self.channel:
            self.broadcast({"type": "channel", "body": body})

    def delete(self, id):
        del self.timeline[id]
        if str(id) in self.subscribed:
            self.broadcast({"type": "noteUpdated", "body": {"id": str(id), "type": "deleted"}})

    async def notes(self, request):
        asked = await request.json()
        page = self.page(asked.get("sinceId"), min(asked["limit"], 100))
        return web.json_response(page if "sinceId" in asked else page[::-1])

    async def streaming(self, request):
        if request.query.get("i", TOKEN) != TOKEN:
            raise web.HTTPUnauthorized(text=json.dumps({"error": {"message": request.raw_path}}))
        self.channel, self.subscribed = None, set()
        return await self.serve_socket(request, on_message=self.on_message)

    def on_message(self, message):
        body = message["body"]
        if message["type"] == "connect" and body["channel"] == "localTimeline":
            self.channel = body["id"]
        elif message["type"] == "subNote":
            self.subscribed.add(body["id"])
        elif message["type"] == "unsubNote":
            self.subscribed.discard(body["id"])
