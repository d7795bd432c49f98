"""What a comparison found, as plain values that a page can read without the numeric libraries."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

FEWEST_OF_EACH = 10  # held-out leads, and noise, that it takes to tell


class Objection(StrEnum):
    TOO_FEW = "too_few"
    CHANCE = "chance"
    WORSE_ON_DESK = "worse_on_desk"
    WORSE_ON_STARTER = "worse_on_starter"
    FLOOD = "flood"
    WORSE_GRADES = "worse_grades"
    WORSE_HARM = "worse_harm"
    WORSE_DETAILS = "worse_details"  # damage, subject, stance or denial


@dataclass(frozen=True)
class ModelResult:
    """How one model did. `desk` and `starter` are `metrics.Metrics`."""

    threshold: float
    desk: dict[str, float]
    starter: dict[str, float]
    precisions: list[float | None]  # the best at each of RECALLS or more
    # For each category of the leads, and reason of the noise: how many posts it got right.
    right: dict[str, int]
    flagged: int  # of the stream sample
    # `metrics.measure_heads` on each set, with keys such as "desk harm" and "starter damage".
    heads: dict[str, float] = field(default_factory=dict)


RECALLS = tuple(step / 20 for step in range(1, 21))


@dataclass(frozen=True)
class Comparison:
    active: ModelResult
    candidate: ModelResult
    leads: int
    noise: int
    kinds: dict[str, int]  # how many posts each key of `ModelResult.right` has
    stream: int
    objections: Sequence[Objection]  # to promoting the candidate; none if it is no worse

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        parts: dict[str, Any] = {
            name: ModelResult(**fields[name]) for name in ("active", "candidate")
        }
        parts["objections"] = [*map(Objection, fields["objections"])]
        return cls(**fields | parts)
