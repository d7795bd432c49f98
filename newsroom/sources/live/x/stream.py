"""X's filtered stream, with its rules synchronised and its gaps filled by search."""

import time

from newsroom.sources.live.errors import SourceError
from newsroom.sources.live.x.reader import (
    LOOK_BACK_SECONDS,
    STREAM_FIELDS,
    XReader,
    start_time_param,
)
from newsroom.sources.live.x.rules import MAX_SEARCH_LENGTH
from newsroom.sources.models import SourceProblem, XRule
from newsroom.sources.networks.record import Record

STALL_SECONDS = 30  # X sends a blank line every 20
OVERLAP_SECONDS = 30

_RULES = "/2/tweets/search/stream/rules"


class StreamReader(XReader):
    """The cursor holds `at`, the last moment up to which nothing is missing."""

    async def probe(self) -> None:
        """Costs nothing, and does not take the account's one connection."""
        await self._account_rules()

    async def read_within_cap(self) -> None:
        if not (rules := await self.sync_rules(await self.rules())):
            raise SourceError(SourceProblem.NO_RULES)
        address = f"{self.source.address}/2/tweets/search/stream"
        async with (
            self.client.lines(address, STREAM_FIELDS, stall_seconds=STALL_SECONDS) as lines,
            self.catching_up(lambda: self._catch_up(rules)),
        ):
            self.mark_connected()
            async for line in lines:
                self.buffer.mark_alive()
                if line and (message := self.decode(line)):
                    await self._handle_message(message)
                if self.caught_up:
                    self.buffer.cursor["at"] = time.time()

    async def _handle_message(self, message: Record) -> None:
        if message.has("data"):  # errors beside it are about a missing include
            await self.buffer_reply(message)
        elif message.has("connection_issue"):
            raise SourceError(SourceProblem.IN_USE)
        elif errors := message.children("errors"):
            raise SourceError(SourceProblem.DROPPED, errors[0].text("detail", "title"))

    async def _catch_up(self, rules: list[XRule]) -> None:
        now = time.time()
        if start := self.buffer.cursor.get("at"):
            searchable = [rule for rule in rules if len(rule.value) <= MAX_SEARCH_LENGTH]
            if now - start > LOOK_BACK_SECONDS or searchable != rules:
                self.buffer.record_problem(SourceProblem.GAP)
            window = start_time_param(max(start - OVERLAP_SECONDS, now - LOOK_BACK_SECONDS))
            for rule in searchable:
                try:
                    await self.search(rule, window)
                except SourceError as failure:
                    if failure.problem != SourceProblem.REJECTED:
                        raise
                    # Search lacks some of the stream's operators, and asking again will not help.
                    self.buffer.record_problem(SourceProblem.GAP, failure.detail)
        self.buffer.cursor["at"] = now

    async def sync_rules(self, rules: list[XRule]) -> list[XRule]:
        """Make this source's rules on the account equal to `rules`, and return those in force.

        They carry the source's tag. Any other rule is left alone, even one with the same value.
        """
        existing, values = await self._account_rules(), {rule.value for rule in rules}
        outdated = [
            rule.id("id")
            for rule in existing
            if rule.text("tag") == self.source.rule_tag and rule.text("value") not in values
        ]
        if outdated:
            await self._change_rules({"delete": {"ids": outdated}})
        present = {rule.text("value") for rule in existing}
        refusals: dict[str, str] = {}
        # One bad rule fails its whole request, so the others are sent again without it.
        while missing := sorted(values - present - refusals.keys()):
            added = [{"value": value, "tag": self.source.rule_tag} for value in missing]
            reply = await self._change_rules({"add": added})
            present |= {rule.text("value") for rule in reply.children("data")}
            errors = reply.children("errors")
            refusals |= {error.text("value"): _reason(error) for error in errors}
            if present.isdisjoint(missing) and refusals.keys().isdisjoint(missing):
                raise SourceError(SourceProblem.REJECTED, _reason(errors[0]) if errors else "")
        for rule in rules:
            await self.save_refusal(rule, refusals.get(rule.value, ""))
        return [rule for rule in rules if rule.value in present]

    async def _account_rules(self) -> list[Record]:
        reply = await self.get(_RULES, {})
        if not reply.has("meta", "data"):
            raise SourceError(SourceProblem.WRONG_ADDRESS)
        return reply.children("data")

    async def _change_rules(self, change: dict[str, object]) -> Record:
        return Record(await self.client.call("POST", self.source.address + _RULES, json=change))


def _reason(error: Record) -> str:
    return " ".join(map(str, error.values("details"))) or error.text("detail", "title") or "?"
