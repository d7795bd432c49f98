import asyncio
import itertools
import json
import re
import secrets
from contextlib import suppress

from aiohttp import web

from tests.mock_services.records import x_post, x_reply
from tests.mock_services.service import MockService

RULES = "/2/tweets/search/stream/rules"
SEARCH = "/2/tweets/search/recent"
LOOKUP = "/2/tweets"

# What X's spec lists for each parameter, of the things that a reader might ask for.
_POST = "attachments conversation_id created_at entities geo id lang possibly_sensitive text"
_POST += " public_metrics"
_EXPANSIONS = "attachments.media_keys author_id geo.place_id in_reply_to_user_id"
_INCLUDED = {
    "user.fields": "created_at id location name protected public_metrics username",
    "media.fields": "alt_text media_key preview_image_url type url variants",
}
STREAM_SPEC = _INCLUDED | {
    "tweet.fields": f"{_POST} author_id note_tweet referenced_tweets",
    "expansions": f"{_EXPANSIONS} edit_history_tweet_ids referenced_tweets.id"
    " referenced_tweets.id.author_id referenced_tweets.id.attachments.media_keys",
}
POSTS_SPEC = _INCLUDED | {
    "post.fields": f"{_POST} note_post",
    "expansions": f"{_EXPANSIONS} edit_history_post_ids referenced_posts",
}


def require(condition, message):
    if not condition:
        raise web.HTTPBadRequest(text=json.dumps({"errors": [{"message": message}]}))


def check_parameters(query, spec, others=()):
    for name, value in query.items():
        require(name in spec or name in others, f"The query parameter [{name}] is not known")
        for each in value.split(",") if name in spec else ():
            require(each in spec[name].split(), f"The `{name}` value [{each}] is not known")


def reply_to(query, posts):
    """As search and lookup answer: in their own spelling, and only with what was asked for."""
    asked = ["id", "text", *query.get("post.fields", "").split(",")]
    asked += [name.partition(".")[0] for name in query.get("expansions", "").split(",")]
    renamed = [{name.replace("tweet", "post"): post[name] for name in post} for post in posts]
    data = [{name: post[name] for name in asked if name in post} for post in renamed]
    return (x_reply(data) if "author_id" in asked else {"data": data}) if data else {}


class MockX(MockService):
    """Every rule finds every post, and a rule with "bad:" in it is invalid."""

    kind = "x-stream"
    stream_path = "/2/tweets/search/stream"

    def __init__(self):
        self.posts, self.rules = {}, []
        self.search_headers = {}
        self._next_tokens = {}  # the id at which each goes on
        self._rule_ids = itertools.count(100)
        super().__init__()
        self.address = self.url

    def routes(self):
        return [
            web.get(self.stream_path, self.stream),
            web.route("*", RULES, self.change_rules),
            web.get(SEARCH, self.search),
            web.get(LOOKUP, self.look_up),
        ]

    def post(self, id, text, **members):
        self.posts[id] = x_post(id, text, **members)
        self.broadcast(x_reply(self.posts[id]) | {"matching_rules": self.rules[:1]})

    async def stream(self, request):
        self.check_token(request)
        check_parameters(request.query, STREAM_SPEC)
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
        paging = ("query", "max_results", "next_token", "since_id", "start_time")
        check_parameters(query, POSTS_SPEC, paging)
        require("bad:" not in query["query"] and len(query["query"]) <= 512, "Unknown operator")
        require(10 <= int(query["max_results"]) <= 100, "`max_results` is out of range")
        require(re.fullmatch(r"\d{1,19}", query.get("since_id", "0")), "`since_id` is no id")
        token = query.get("next_token")
        require(token is None or token in self._next_tokens, "`next_token` is not valid")
        found = [
            post
            for id, post in sorted(self.posts.items(), reverse=True)
            if int(query.get("since_id", 0)) < id < self._next_tokens.get(token, 2**63)
            and post["created_at"][:19] >= query.get("start_time", "")[:19]
        ]
        page = found[: int(query["max_results"])]
        meta = {"result_count": len(page)} | ({"newest_id": page[0]["id"]} if page else {})
        if found != page:
            meta["next_token"] = f"b26v{secrets.token_hex(8)}"
            self._next_tokens[meta["next_token"]] = int(page[-1]["id"])
        reply = reply_to(query, page) | {"meta": meta}
        return web.json_response(reply, headers=self.search_headers)

    async def look_up(self, request):
        self.check_token(request)
        check_parameters(request.query, POSTS_SPEC, ["ids"])
        require(re.fullmatch(r"\d{1,19}(,\d{1,19}){0,99}", request.query["ids"]), "Bad `ids`")
        ids = [int(id) for id in request.query["ids"].split(",")]
        missing = "https://api.x.com/2/problems/resource-not-found"
        errors = [{"resource_id": str(id), "type": missing} for id in ids if id not in self.posts]
        found = [self.posts[id] for id in ids if id in self.posts]
        return web.json_response(reply_to(request.query, found) | {"errors": errors})
