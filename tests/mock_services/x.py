import asyncio
import itertools
from contextlib import suppress

from aiohttp import web

from tests.mock_services.records import x_post, x_reply
from tests.mock_services.service import MockService

RULES = "/2/tweets/search/stream/rules"
SEARCH = "/2/tweets/search/recent"


class MockX(MockService):
    """Every rule finds every post, and a rule with "bad:" in it is invalid."""

    kind = "x-stream"
    stream_path = "/2/tweets/search/stream"

    def __init__(self):
        self.posts, self.rules = {}, []
        self.search_headers = {}
        self._rule_ids = itertools.count(100)
        super().__init__()
        self.address = self.url

    def routes(self):
        return [
            web.get(self.stream_path, self.stream),
            web.route("*", RULES, self.change_rules),
            web.get(SEARCH, self.search),
            web.get("/2/tweets", self.look_up),
        ]

    def post(self, id, text, **members):
        self.posts[id] = x_post(id, text, **members)
        self.broadcast(x_reply(self.posts[id]) | {"matching_rules": self.rules[:1]})

    async def stream(self, request):
        self.check_token(request)
        response = web.StreamResponse()
        await response.prepare(request)

        async def send(text, whole):
            await response.write(text.encode() + (b"\r\n" if whole else b""))

        async def keep_alive():
            with suppress(ConnectionError):
                while True:
                    await asyncio.sleep(0.05)
                    await response.write(b"\r\n")

        keep_alive_task = asyncio.create_task(keep_alive())
        try:
            await self.send_stream(request, send, on_stall=keep_alive_task.cancel)
        finally:
            keep_alive_task.cancel()
        return response

    async def change_rules(self, request):
        self.check_token(request)
        if request.method == "GET":
            return web.json_response({"meta": {}} | ({"data": self.rules} if self.rules else {}))
        change = await request.json()
        unwanted = change.get("delete", {}).get("ids", [])
        self.rules = [rule for rule in self.rules if rule["id"] not in unwanted]
        errors = [
            {"value": rule["value"], "title": "Invalid Rule", "details": ["Unknown operator"]}
            for rule in change.get("add", [])
            if "bad:" in rule["value"]
        ]
        if errors:
            return web.json_response({"meta": {}, "errors": errors})
        added = [rule | {"id": str(next(self._rule_ids))} for rule in change.get("add", [])]
        self.rules += added
        return web.json_response({"meta": {}, "data": added}, status=201)

    async def search(self, request):
        self.check_token(request)
        query = request.query
        if "bad:" in query["query"] or not 10 <= int(query["max_results"]) <= 100:
            return web.json_response({"errors": [{"message": "Unknown operator"}]}, status=400)
        found = [
            post
            for id, post in sorted(self.posts.items(), reverse=True)
            if int(query.get("since_id", 0)) < id < float(query.get("next_token", "inf"))
            and post["created_at"][:19] >= query.get("start_time", "")[:19]
        ]
        page = found[: int(query["max_results"])]
        meta = {"result_count": len(page)} | ({"newest_id": page[0]["id"]} if page else {})
        if found != page:
            meta["next_token"] = page[-1]["id"]
        reply = (x_reply(page) if page else {}) | {"meta": meta}
        return web.json_response(reply, headers=self.search_headers)

    async def look_up(self, request):
        self.check_token(request)
        ids = [int(id) for id in request.query["ids"].split(",")]
        missing = "https://api.x.com/2/problems/resource-not-found"
        errors = [{"resource_id": str(id), "type": missing} for id in ids if id not in self.posts]
        found = [self.posts[id] for id in ids if id in self.posts]
        return web.json_response({"data": found, "errors": errors})
