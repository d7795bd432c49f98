"""Polling X's recent search for each rule."""

import time
from typing import Any

from asgiref.sync import sync_to_async

from newsroom.sources.live import errors
from newsroom.sources.live.errors import SourceError
from newsroom.sources.live.x.meter import charge
from newsroom.sources.live.x.reader import FIELDS, LOOK_BACK_SECONDS, XReader, start_time_param
from newsroom.sources.models import SourceProblem, XRule

ROUND_SECONDS = 15
CALL_SECONDS = 2.5  # X allows 450 calls in 15 minutes
FIRST_WINDOW_SECONDS = 600
OVERLAP_SECONDS = 60  # a post takes a while to become searchable
MAX_ID_AGE_SECONDS = 6 * 86_400  # X refuses a `since_id` that is a week old


class SearchReader(XReader):
    """The cursor holds, by rule: `asked_at`, and the newest `id` with its `found_at`."""

    async def probe(self) -> None:
        rules = await self.rules()
        query = {"query": rules[0].value if rules else "火事 lang:ja", "max_results": "10"}
        query |= start_time_param(time.time() - OVERLAP_SECONDS) | FIELDS
        await sync_to_async(charge)(self.source, await self.get("/2/tweets/search/recent", query))

    async def read_within_cap(self) -> None:
        rules = await self.rules()
        for key in self.buffer.cursor.keys() - {str(rule.id) for rule in rules}:
            del self.buffer.cursor[key]
        while rules:
            for rule in list(rules):
                if await self._poll(rule):
                    self.mark_connected()
                else:
                    rules.remove(rule)
                await errors.wait(max(CALL_SECONDS, ROUND_SECONDS / max(1, len(rules))))
        raise SourceError(SourceProblem.NO_RULES)

    async def _poll(self, rule: XRule) -> bool:
        """False if X refuses the rule, which leaves the others running."""
        now = time.time()
        position = self.buffer.cursor.setdefault(
            str(rule.id), {"asked_at": now - FIRST_WINDOW_SECONDS}
        )
        window = self._window(position, now)
        try:
            newest = await self.search(rule, window)
        except SourceError as failure:
            if failure.problem != SourceProblem.REJECTED:
                raise
            if "since_id" in window:
                del position["id"]
                return await self._poll(rule)
            await self.save_refusal(rule, failure.detail)
            return False
        await self.save_refusal(rule, "")
        position |= {"asked_at": now} | ({"id": newest, "found_at": now} if newest else {})
        return True

    def _window(self, position: dict[str, Any], now: float) -> dict[str, str]:
        if now - position["asked_at"] > LOOK_BACK_SECONDS:
            self.buffer.record_problem(SourceProblem.GAP)
            position.pop("id", None)
            return start_time_param(now - LOOK_BACK_SECONDS)
        if "id" in position and now - position["found_at"] < MAX_ID_AGE_SECONDS:
            return {"since_id": position["id"]}
        return start_time_param(position["asked_at"] - OVERLAP_SECONDS)
