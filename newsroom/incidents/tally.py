"""Counting an incident's independent witnesses, and ranking it."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

RECENT_SECONDS = 15 * 60
LIFE_AT_RISK_HOURS = 12  # twice the most that strength, witnesses and growth can give


class Standing(StrEnum):
    WITNESS = "witness"
    REPEAT = "repeat"
    COPY = "copy"
    NEWS = "news"
    OFFICIAL = "official"
    DENIAL = "denial"
    FALSE = "false"
    WITHDRAWN = "withdrawn"  # deleted, muted, or noise after all


class TallyEntry(NamedTuple):
    """The columns of a report."""

    at: float
    post: int
    id: int
    claim: str
    standing: str
    original_post_id: int
    author_hash: int | None
    score: float
    pictures: bool
    life_at_risk: bool
    live: bool


@dataclass(frozen=True, slots=True)
class Tally:
    standings: list[str]  # one for each entry
    counts: Counter[str]
    witnesses: list[TallyEntry]
    accounts: list[TallyEntry]  # all that the witnesses wrote themselves, their repeats included
    best: TallyEntry | None
    latest: float  # when the last witness spoke; without any, the first post

    @property
    def score(self) -> float:
        return max((entry.score for entry in self.accounts), default=0)

    @property
    def life_at_risk(self) -> bool:
        return any(entry.life_at_risk for entry in self.accounts)

    @property
    def recent_witnesses(self) -> int:
        return sum(entry.at > self.latest - RECENT_SECONDS for entry in self.witnesses)

    @property
    def with_pictures(self) -> int:
        return len({entry.author_hash or entry.post for entry in self.accounts if entry.pictures})

    @property
    def rank(self) -> float:
        """The hour of the last witness, plus a head start in hours.

        Freshness is thus in the order itself, and no rank has to be lowered as time passes.
        """
        crowd = min(3, math.log2(1 + len(self.witnesses)) / 2)
        growth = min(2, math.log2(1 + self.recent_witnesses) / 2)
        head_start = self.score + crowd + growth + LIFE_AT_RISK_HOURS * self.life_at_risk
        return self.latest / 3600 + head_start


def tally(entries: Sequence[TallyEntry]) -> Tally:
    """`entries` are in time order, so of copies and of one author's posts the first counts."""
    standings = _standings(entries)
    paired = list(zip(entries, standings, strict=True))
    witnesses = [entry for entry, standing in paired if standing == Standing.WITNESS]
    accounts = [entry for entry, standing in paired if standing in _FIRST_HAND]
    others = [entry for entry, standing in paired if standing in _QUOTABLE]
    best = max(accounts or others, key=lambda e: (e.life_at_risk, e.score), default=None)
    latest = witnesses[-1].at if witnesses else entries[0].at if entries else 0
    return Tally(standings, Counter(standings), witnesses, accounts, best, latest)


_FIRST_HAND = {Standing.WITNESS, Standing.REPEAT}
_QUOTABLE = {Standing.NEWS, Standing.OFFICIAL, Standing.FALSE}


def _standings(entries: Sequence[TallyEntry]) -> list[str]:
    families: set[tuple[int, bool]] = set()
    voices: set[int] = set()
    standings = []
    for entry in entries:
        standing = entry.claim
        # A denial may quote the post that it denies, and is no copy of it.
        family = (entry.original_post_id, standing == Standing.DENIAL)
        if family in families and standing != Standing.WITHDRAWN:
            standing = Standing.COPY
        elif standing == Standing.WITNESS and entry.author_hash:
            standing = Standing.REPEAT if entry.author_hash in voices else standing
            voices.add(entry.author_hash)
        families.add(family)
        standings.append(standing)
    return standings
