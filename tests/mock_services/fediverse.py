import json

from aiohttp import web

from tests.mock_services.records import note, status
from tests.mock_services.service import TOKEN, MockService


class MockTimeline(MockService):
    def __init__(self):
        self.timeline = {}  # by number
        self.disabled = False  # whether the server has switched its timeline off
        super().__init__()
        self.address = self.url

    def page(self, after, before, limit):
        """Oldest first."""
        ids = [id for id in sorted(self.timeline) if not before or id < int(before)]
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
            web.get("/api/v1/statuses/{id}", self.show),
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
        access = "disabled" if self.disabled else "public"
        configuration = {
            "urls": {"streaming": streaming},
            "timelines_access": {"live_feeds": {"local": access, "remote": access}},
        }
        return web.json_response({"configuration": configuration})

    async def public(self, request):
        query = request.query
        page = self.page(query.get("min_id"), query.get("max_id"), min(int(query["limit"]), 40))
        return web.json_response([] if self.disabled else page[::-1])

    async def show(self, request):
        if found := self.timeline.get(int(request.match_info["id"])):
            return web.json_response(found)
        return web.json_response({"error": "Record not found"}, status=404)

    async def streaming(self, request):
        self.check_token(request)
        if request.query.get("stream") not in ("public", "public:local"):
            raise web.HTTPBadRequest
        return await self.serve_socket(request)


def misskey_error(code):
    return web.json_response({"error": {"code": code, "message": "Refused."}}, status=400)


class MockMisskey(MockTimeline):
    kind = "misskey"
    stream_path = "/streaming"
    page_path = "/api/notes/local-timeline"

    def __init__(self):
        self.channel = None
        self.permissions = {"read:account"}  # of the token
        self.subscribed = set()
        super().__init__()

    def routes(self):
        return [
            web.post(self.page_path, self.notes),
            web.post("/api/notes/show", self.show),
            web.get(self.stream_path, self.streaming),
        ]

    def post(self, id, text, **members):
        self.timeline[id] = note(id, text, **members)
        body = {"id": self.channel, "type": "note", "body": self.timeline[id]}
        if self.channel:
            self.broadcast({"type": "channel", "body": body})

    def delete(self, id):
        del self.timeline[id]
        if str(id) in self.subscribed:
            self.broadcast({"type": "noteUpdated", "body": {"id": str(id), "type": "deleted"}})

    async def notes(self, request):
        asked = await request.json()
        bounds = [asked.get(name) for name in ("sinceId", "untilId")]
        if not 1 <= asked["limit"] <= 100 or not all(id is None or id.isalnum() for id in bounds):
            return misskey_error("INVALID_PARAM")
        if self.disabled:
            return misskey_error("LTL_DISABLED")
        page = self.page(*bounds, asked["limit"])
        return web.json_response(page if "sinceId" in asked else page[::-1])

    async def show(self, request):
        found = self.timeline.get(int((await request.json())["noteId"]))
        return web.json_response(found) if found else misskey_error("NO_SUCH_NOTE")

    async def streaming(self, request):
        token = request.query.get("i")
        if token is not None and (token != TOKEN or "read:account" not in self.permissions):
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
