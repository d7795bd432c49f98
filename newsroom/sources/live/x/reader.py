"""The base of X's stream and search readers: the daily cap, searching and rechecking."""

import asyncio
from abc import abstractmethod
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from asgiref.sync import sync_to_async
from django.utils import timezone

from newsroom.sources.live import errors
from newsroom.sources.live.buffer import clean_detail
from newsroom.sources.live.errors import BackoffPolicy, BackoffSteps
from newsroom.sources.live.reader import in_background
from newsroom.sources.live.recheck import Due, RecheckingReader, save_rechecks
from newsroom.sources.live.x.meter import charge, next_day, read_meter
from newsroom.sources.models import SourceState, XRule
from newsroom.sources.networks import read_record
from newsroom.sources.networks.record import Record
from newsroom.sources.networks.x_posts import NETWORK
from newsroom.sources.networks.x_v2 import HISTORY

# X's search goes back a week, but a long absence would spend the day's cap on stale posts.
LOOK_BACK_SECONDS = 6 * 3_600
CAP_SECONDS = 1

_INCLUDED = {
    "user.fields": "username,name,created_at,location",
    "media.fields": "type,url,preview_image_url,variants",
}
# The fields follow X's OpenAPI spec 2.167, where its guides differ. It says "tweet" for the
# stream, and "post", with other expansions, for search and lookup.
STREAM_FIELDS = _INCLUDED | {
    "tweet.fields": "created_at,lang,author_id,attachments,geo,public_metrics,"
    "possibly_sensitive,referenced_tweets,note_tweet",
    "expansions": "author_id,attachments.media_keys,referenced_tweets.id,"
    "referenced_tweets.id.author_id,referenced_tweets.id.attachments.media_keys",
}
FIELDS = _INCLUDED | {
    "post.fields": "created_at,lang,attachments,geo,public_metrics,possibly_sensitive,note_post",
    "expansions": "author_id,attachments.media_keys,referenced_posts,edit_history_post_ids",
}
_GONE = ("resource-not-found", "not-authorized-for-resource", "resource-unavailable")


class XReader(RecheckingReader):
    network = NETWORK
    id_pattern = "^([0-9]{1,19})$"
    recheck_size = 100
    policy = BackoffPolicy(network=BackoffSteps(0.25, 16, doubles=False))

    @abstractmethod
    async def read_within_cap(self) -> None: ...

    async def read(self) -> None:
        """When any task reaches the cap, the time-out cancels all of them."""
        while True:
            await self._wait_for_cap()
            try:
                async with asyncio.timeout(None) as self._cap_timeout:
                    async with (
                        in_background(self.recheck_forever()),
                        in_background(self._watch_cap()),
                    ):
                        return await self.read_within_cap()
            except TimeoutError:
                continue

    async def _wait_for_cap(self) -> None:
        day, capped = timezone.localdate(), False
        while (await sync_to_async(read_meter)(self.source)).reached:
            if not capped:
                self.buffer.set_state(SourceState.CAPPED, next_day())
            capped = True
            await errors.wait(CAP_SECONDS)
        if capped:
            self.buffer.set_state(SourceState.CONNECTING)
        if timezone.localdate() != day:
            self.buffer.cursor.clear()  # or yesterday's overflow would use up today's cap too

    async def _watch_cap(self) -> None:
        """Notices that a lifted cap applies again, even while nothing arrives."""
        while not (await sync_to_async(read_meter)(self.source)).reached:
            await errors.wait(CAP_SECONDS)
        await self._stop_at_cap()

    async def _stop_at_cap(self) -> None:
        with suppress(RuntimeError):  # another task was first
            self._cap_timeout.reschedule(0)
        await asyncio.Future()  # until the time-out cancels it

    async def buffer_reply(self, reply: Record, *, rechecked: bool = False) -> None:
        await self.buffer.add(read_record("X v2", reply.members))
        await self._charge(reply, rechecked=rechecked)

    async def _charge(self, reply: Record, *, rechecked: bool) -> None:
        # Shielded, since a reply that has arrived is billed even if the reader is being stopped.
        meter = await asyncio.shield(sync_to_async(charge)(self.source, reply, recheck=rechecked))
        if meter.reached:
            await self._stop_at_cap()

    async def get(self, path: str, query: dict[str, str]) -> Record:
        return Record(await self.client.call("GET", self.source.address + path, params=query))

    async def rules(self) -> list[XRule]:
        return [rule async for rule in XRule.objects.filter(source=self.source)]

    async def save_refusal(self, rule: XRule, refusal: str) -> None:
        refusal = clean_detail(self.client.redact(refusal))
        if refusal != rule.refusal:
            await XRule.objects.filter(id=rule.id).aupdate(refusal=refusal)

    async def search(self, rule: XRule, window: dict[str, str]) -> str:
        """Buffer every page of a rule's results. Returns the newest id, if there was a post."""
        newest = ""
        async for page in self._pages({"query": rule.value} | window | FIELDS):
            newest = newest or page.child("meta").text("newest_id")
            await self.buffer_reply(page)
        return newest

    async def _pages(self, query: dict[str, str]) -> AsyncIterator[Record]:
        while True:
            left = (await sync_to_async(read_meter)(self.source)).left
            query["max_results"] = str(100 if left is None else max(10, min(100, left)))
            # The same page is tried again, or those before it would be paid for twice.
            page = await self.with_retries(partial(self.get, "/2/tweets/search/recent", query))
            yield page
            if not (token := page.child("meta").text("next_token")):
                return
            query["next_token"] = token

    def recheck_limit(self) -> int:
        meter = read_meter(self.source)
        if meter.cap is None or meter.left is None:
            return self.recheck_size
        # Half the cap at most, so that there is always room for news.
        return max(0, min(self.recheck_size, meter.left, meter.cap // 2 - meter.rechecks))

    async def recheck(self, due: Due) -> None:
        """A post that is merely absent from the reply stays: erasing cannot be undone."""
        # Authors cost extra, and only an edit needs them.
        query = {"ids": ",".join(due), "expansions": "edit_history_post_ids"}
        reply = await self.get("/2/tweets", query)
        gone = [
            error.text("resource_id", "value")
            for error in reply.children("errors")
            if error.text("type").endswith(_GONE)
        ]
        await save_rechecks(due, gone)
        await self._charge(reply, rechecked=True)
        if edited := _newer_versions(due, reply):
            fetch = partial(self.get, "/2/tweets", {"ids": ",".join(edited)} | FIELDS)
            await self.buffer_reply(await self.with_retries(fetch), rechecked=True)


def _newer_versions(due: Due, reply: Record) -> list[str]:
    return [
        str(history[-1])
        for found in reply.children("data")
        if len(history := found.values(*HISTORY)) > 1
        and (id := found.text("id")) in due
        and (str(history[-1]) != id or not due[id].edited_at)
    ]


def start_time_param(seconds: float) -> dict[str, str]:
    return {"start_time": datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")}
