"""A desk's verdicts, divided into those to learn from and those to be tested on."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

from classifier.labels import Example
from classifier.text.normalise import readable

HELD_OUT_ONE_IN = 5
# However many posts of one event have the same verdict, together they count as this many.
MOST_PER_EVENT = 10


@dataclass(frozen=True, slots=True)
class LabelledPost:
    id: int
    example: Example
    # Cases that share a tie, such as an incident or a copied text, belong to one event.
    ties: tuple[Hashable, ...] = ()


@dataclass(frozen=True)
class Split:
    taught: list[LabelledPost]
    weights: list[float]  # of each taught case, at most 1
    held_out: list[LabelledPost]


def split_posts(
    cases: Sequence[LabelledPost],
    learnt_ties: Collection[Hashable] = (),
    learnt: Collection[str] = (),
) -> Split:
    """Whole events go to one side, and stay there from run to run.

    Nothing is held out that the active model has met: by one of `learnt_ties`, or word for word
    among the texts `learnt`.
    """
    taught, weights, held_out = [], [], []
    for event in _events(cases):
        met = any(tie in learnt_ties for case in event for tie in case.ties)
        if not met and zlib.crc32(str(event[0].id).encode()) % HELD_OUT_ONE_IN == 0:
            held_out += event[:: -(-len(event) // MOST_PER_EVENT)]
        else:
            alike = Counter(case.example.verdict for case in event)
            taught += event
            weights += [min(MOST_PER_EVENT / alike[case.example.verdict], 1) for case in event]
    # Strangers write the same few words, such as 地震だ, about different events.
    known = {*learnt, *(_wording(case) for case in taught)}
    unmet = [c for c in held_out if c.example.text not in known and _wording(c) not in known]
    return Split(taught, weights, unmet)


def _events(cases: Sequence[LabelledPost]) -> list[list[LabelledPost]]:
    """Each with its earliest case first."""
    from scipy.cluster.hierarchy import DisjointSet  # late: every process imports this module

    joined = DisjointSet(case.id for case in cases)
    first: dict[Hashable, int] = {}
    for case in cases:
        for tie in case.ties:
            joined.merge(case.id, first.setdefault(tie, case.id))
    events = defaultdict(list)
    for case in sorted(cases, key=lambda case: case.id):
        events[joined[case.id]].append(case)
    return list(events.values())


def _wording(case: LabelledPost) -> str:
    return readable(case.example.text).text
