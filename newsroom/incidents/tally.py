"""Counting an incident's reports, grading it and ranking it.

Counts are sums over reports, or over authors. So a change is counted from the reports that it
touches and those of the same authors and originals, however large the incident is.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from classifier.labels import Harm, Importance
from classifier.signals.places.prefectures import PREFECTURES
from newsroom.posts.choices import DAMAGES, damage_bits, damage_tags

# Longer than the desk's default period, so that no lesser story in it is fresh enough to lead.
HOURS_PER_GRADE = 60
HOURS_PER_DOUBLING = 4  # of witnesses
CROWD_HOURS, SCORE_HOURS = 12, 6  # the most that witnesses and the model's certainty can give
HARM_HOURS: dict[str, int] = {Harm.IN_DANGER: 12, Harm.HURT: 2}
SURE = 0.8  # the score from which the model is seldom wrong
# Up to this many far lesser posts, one post sets the grade. Two do up to four times as many.
OUTLIER_CROWD = 16


class Standing(StrEnum):
    WITNESS = "witness"
    REPEAT = "repeat"
    COPY = "copy"
    PARROT = "parrot"  # a reply that only repeats the post that it answers
    RELAY = "relay"
    NEWS = "news"  # by an account that is marked as a news outlet
    OFFICIAL = "official"  # or as official
    DENIAL = "denial"
    FALSE = "false"
    WITHDRAWN = "withdrawn"  # deleted, muted, or noise after all


FIRST_HAND = (Standing.WITNESS, Standing.REPEAT)
RELAYED = (Standing.OFFICIAL, Standing.NEWS, Standing.RELAY)
# These say what happened and where. The rest never set a headline, a pin or a quotation.
CREDITED = (*FIRST_HAND, *RELAYED)


class TallyEntry(NamedTuple):
    """The columns of a report."""

    at: float
    post: int
    id: int
    incident: int
    claim: str
    standing: str
    original_post_id: int
    author_hash: int | None
    score: float
    pictures: bool
    importance: str
    harm: str
    damage: int
    corrected: bool
    prefecture: str
    life_at_risk: bool
    live: bool


def with_standings(entries: Iterable[TallyEntry]) -> list[TallyEntry]:
    """Of one incident. Of copies, and of one author's posts, the earliest counts."""
    originals: set[tuple[int, bool]] = set()
    authors: set[int] = set()
    settled = []
    for entry in sorted(entries):
        standing = entry.claim
        # A denial may quote the post that it denies, and is no copy of it.
        original = (entry.original_post_id, standing == Standing.DENIAL)
        if original in originals and standing != Standing.WITHDRAWN:
            standing = Standing.COPY
        elif standing == Standing.WITNESS and entry.author_hash:
            standing = Standing.REPEAT if entry.author_hash in authors else standing
            authors.add(entry.author_hash)
        originals.add(original)
        settled.append(entry._replace(standing=standing))
    return settled


def count(entries: Sequence[TallyEntry]) -> Counter[str]:
    counts: Counter[str] = Counter(str(entry.standing) for entry in entries)
    first_hand = [entry for entry in entries if entry.standing in FIRST_HAND]
    for entry in first_hand:
        counts.update(_marks(entry))
    for entry in entries:
        if entry.standing in RELAYED:
            counts.update(f"relayed {label}" for label in (entry.importance, entry.harm) if label)
            if entry.harm and entry.standing != Standing.RELAY:
                counts[f"published {entry.harm}"] += 1
        elif entry.standing == Standing.DENIAL and entry.author_hash is None:
            counts["deniers"] += 1
    deniers = {entry.author_hash for entry in entries if entry.standing == Standing.DENIAL}
    counts["deniers"] += len(deniers - {None})
    counts["with pictures"] = len({e.author_hash or e.post for e in first_hand if e.pictures})
    return +counts


def _marks(entry: TallyEntry) -> list[str]:
    """What a first-hand report says. One that is "not for us" has no score, and is routine."""
    labels = [entry.importance, entry.harm] if entry.score else [Importance.ROUTINE.value]
    labels = list(filter(None, labels))
    flags = {
        "life at risk": entry.life_at_risk,
        "live": entry.live,
        "footage": entry.pictures,
        "sure witness": entry.standing == Standing.WITNESS and entry.score >= SURE,
    }
    return [
        *(f"labelled {label}" for label in labels),
        *(f"corrected {label}" for label in labels if entry.corrected),
        *(f"damage {tag}" for tag in damage_tags(entry.damage)),
        *(f"in {name}" for name in [entry.prefecture] if name),
        *(name for name, is_set in flags.items() if is_set),
    ]


@dataclass(frozen=True, slots=True)
class Tally:
    """What follows from an incident's counts."""

    counts: Counter[str]

    def of(self, *marks: str) -> int:
        """Reports with one of these standings or flags."""
        return sum(self.counts[mark] for mark in marks)

    def labelled(self, *labels: str) -> int:
        """First-hand reports with one of these importances or harms."""
        return sum(self.counts[f"labelled {label}"] for label in labels)

    @property
    def life_at_risk(self) -> bool:
        return bool(self.counts["life at risk"])

    @property
    def importance(self) -> str:
        """Empty if no post is graded. Relays are heard only where nobody saw it."""
        if self.life_at_risk:
            return Importance.URGENT
        for level in reversed(Importance):
            if self._is_attested(level, level):
                return level
        relayed = [level for level in Importance if self.counts[f"relayed {level}"]]
        return relayed[-1] if relayed else ""

    @property
    def harm(self) -> str:
        """As witnesses tell it, or as an outlet or an authority has published it."""
        for harm in Harm:
            pleaded = self.life_at_risk and self.labelled(harm)
            if pleaded or self._is_attested(harm, Importance.NEWS) or self.of(f"published {harm}"):
                return harm
        return ""

    @property
    def damage(self) -> int:
        return damage_bits(tag for tag in DAMAGES if self.counts[f"damage {tag}"])

    @property
    def prefectures(self) -> list[str]:
        """Of its first-hand reports, the most named first."""
        named = [name for name in PREFECTURES if self.counts[f"in {name}"]]
        return sorted(named, key=lambda name: -self.counts[f"in {name}"])

    @property
    def is_doubted(self) -> bool:
        against = self.counts["deniers"] + self.of(Standing.FALSE)
        return against >= max(1, self.of("sure witness", Standing.NEWS, Standing.OFFICIAL))

    def _is_attested(self, label: str, level: Importance) -> bool:
        """The more posts are graded far below `level`, the more it takes to outweigh them."""
        lesser = list(Importance)[: max(1, level.grade - 1)] if level.grade else []
        needed = math.ceil(math.sqrt(self.labelled(*lesser) / OUTLIER_CROWD))
        return self.labelled(label) >= max(1, needed) or bool(self.counts[f"corrected {label}"])


def rank_of(grade: int, harm: str, latest: float, witnesses: int, score: float) -> float:
    """The hour of the latest witness, plus a head start in hours.

    Freshness is thus in the order itself, and no rank has to be lowered as time passes.
    """
    crowd = min(CROWD_HOURS, HOURS_PER_DOUBLING * math.log2(1 + witnesses))
    head_start = HOURS_PER_GRADE * grade + HARM_HOURS.get(harm, 0) + crowd + SCORE_HOURS * score
    return latest / 3600 + head_start
