"""What the network is told about a post, or an incident, and each incident that it may join.

After the first `CIRCUMSTANCES`, every feature is evidence: the higher, the likelier. Training
holds the network to that, so that it stays sensible on cases that the stories lack.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from classifier.grouping.limits import gap_between
from classifier.grouping.profile import Profile
from classifier.grouping.spots import Agreement, Spot, best_agreement
from classifier.labels import Category, Importance

CIRCUMSTANCES = 12
# Counts are capped, so that a great disaster looks like the largest incidents seen in training.
MANY_POSTS, MANY_RIVALS = 25, 8
LEAST_AFFINITY = 0.05  # since a guess may be wrong
JUST_NOW, LATELY = 15 * 60, 2 * 3600  # seconds


@dataclass(frozen=True, slots=True)
class Statistics:
    """Counted on the training stories."""

    shares: Mapping[str, float]  # of the posts, for each topic
    common_words: frozenset[str]


@dataclass(frozen=True, slots=True)
class Context:
    nearby: Sequence[Profile]  # every incident that was looked at, those ruled out included
    thread: Profile | None = None  # the incident of the post that a post answers
    author: Profile | None = None  # and that of its author's last report


def features(
    one: Profile, others: Sequence[Profile], context: Context, statistics: Statistics
) -> np.ndarray:  # (others, features)
    shared = [one.words.keys() & other.words.keys() for other in others]
    holders = Counter(word for words in shared for word in words)
    pairs = [
        {
            **_circumstances(one, other),
            **_time(one, other),
            **_subject(one, other, statistics),
            **_place(one, other),
            **_wording(one, other, words, holders, statistics),
            "trust": one.trust,
            "other trust": other.trust,
            "thread": other is context.thread,
            "author": other is context.author,
        }
        for other, words in zip(others, shared, strict=True)
    ]
    own = np.array([list(pair.values()) for pair in pairs], float)
    return np.hstack([own, _rivalry(pairs), _usualness(one, others, context.nearby)])


def _circumstances(one: Profile, other: Profile) -> dict[str, float]:
    return {
        "posts": math.log(min(one.posts, MANY_POSTS)),
        "other posts": math.log(min(other.posts, MANY_POSTS)),
        "placed": bool(one.spots),
        "other placed": bool(other.spots),
        "both placed": bool(one.spots and other.spots),
        "relayed": one.relays == one.posts,
        "other relayed": other.relays == other.posts,
        "unexplained": not (one.subject and other.subject),
        "rail": other.category == Category.RAIL,
        "clear": _overlap(one.topics, one.topics),
        "other clear": _overlap(other.topics, other.topics),
        "lower grade": min(one.grade, other.grade),
    }


def _time(one: Profile, other: Profile) -> dict[str, float]:
    gap = gap_between(one, other)
    return {
        "gap": -math.log1p(gap / 60),
        "at once": math.exp(-gap / 180),
        "just now": math.exp(-gap / JUST_NOW),
        "lately": math.exp(-gap / LATELY),
        "between starts": -math.log1p(min(abs(one.first - other.first), LATELY) / 60),
    }


def _subject(one: Profile, other: Profile, statistics: Statistics) -> dict[str, float]:
    same = one.subject == other.subject
    return {
        "same subject": same,
        "topic overlap": _overlap(one.topics, other.topics),
        "topic": math.log(_affinity(one.topics, other.topics, statistics)),
        "same category": one.category == other.category,
        "same quake": same and one.subject == "quake",
        "same widespread": same and one.nature.widespread,
        "both at risk": one.life_at_risk and other.life_at_risk,
        "both news": min(one.grade, other.grade) >= Importance.NEWS.grade and same,
        "same damage": bool(one.damage.keys() & other.damage.keys()),
        "grades differ": -abs(one.grade - other.grade),
    }


def _overlap(ours: Mapping[str, float], theirs: Mapping[str, float]) -> float:
    """The chance that two guesses have the same answer."""
    same = sum(weight * theirs[answer] for answer, weight in ours.items() if answer in theirs)
    return same and same / (sum(ours.values()) * sum(theirs.values()))


def _affinity(
    ours: Mapping[str, float], theirs: Mapping[str, float], statistics: Statistics
) -> float:
    """The same against chance: two bears tell more than two fires."""
    if not (ours and theirs):
        return 1
    weighed = sum(ours[a] * theirs[a] / statistics.shares[a] for a in ours.keys() & theirs.keys())
    return LEAST_AFFINITY + weighed / (sum(ours.values()) * sum(theirs.values()))


def _place(one: Profile, other: Profile) -> dict[str, float]:
    agreed = best_agreement(one.spots, other.spots)
    sites = product(one.scene[:2], other.scene[:2])
    distances = [km for a, b in sites if a.is_site and b.is_site and (km := a.km_to(b)) is not None]
    mentioned = _weak_agreement(one.mentioned, other.mentioned, one, other)
    likely = _weak_agreement(one.likely, other.likely, one, other)
    return {
        "same name": agreed == Agreement.NAME,
        "same town": agreed >= Agreement.TOWN,
        "same prefecture": agreed >= Agreement.PREFECTURE,
        "distance": -math.log1p(min(50, *distances)) if distances else 0,
        "mentions town": mentioned >= Agreement.TOWN,
        "mentions region": mentioned >= Agreement.PREFECTURE,
        "mentions nowhere else": mentioned != Agreement.CONFLICT,
        "likely town": likely >= Agreement.TOWN,
        "likely region": likely >= Agreement.PREFECTURE,
        "likely nowhere else": likely != Agreement.CONFLICT,
    }


def _weak_agreement(
    ours: Mapping[Spot, int], theirs: Mapping[Spot, int], one: Profile, other: Profile
) -> Agreement:
    """Of each side's weak places with the other's, where another town of the prefecture counts."""
    sides = [(ours, other.spots or theirs), (theirs, one.spots)]
    found = [
        Agreement.PREFECTURE
        if (best := best_agreement(a, b)) == Agreement.CONFLICT
        and any(x.area & y.area for x, y in product(a, b))
        else best
        for a, b in sides
        if a and b
    ]
    return max(found, default=Agreement.UNKNOWN)


def _wording(
    one: Profile, other: Profile, shared: set[str], holders: Counter[str], statistics: Statistics
) -> dict[str, float]:
    """A word tells the less, the more of the incidents have it."""
    rare = common = letters = 0.0
    for word in shared:
        if len(word) == 1:
            letters += 1 / holders[word]
        elif word in statistics.common_words:
            common += 1 / holders[word]
        else:
            rare += 1 / holders[word]
    return {
        "rare words": min(rare, 3),
        "common words": min(common, 3),
        "letters": min(letters, 3),
        # A name that was too bare to be sure of, until the other side bore it out.
        "bare name": any(
            spot.stem in b.words for a, b in ((one, other), (other, one)) for spot in a.spots
        ),
    }


def _rivalry(pairs: Sequence[Mapping[str, float]]) -> np.ndarray:  # (others, 6)
    """For each incident, the claims that all the others have on the post."""
    names = ("just now", "lately", "same town", "author", "other placed")
    alike = np.array([pair["topic overlap"] for pair in pairs])
    now, lately, town, author, placed = np.array([[p[n] for n in names] for p in pairs], float).T
    claims = alike[:, None] * np.stack([now, lately, lately * placed, town, author], axis=1)
    rivals = np.log1p(np.clip(claims.sum(axis=0) - claims, 0, MANY_RIVALS))
    return np.column_stack([-rivals, claims[:, 0] / (claims[:, 0].sum() + 1e-3)])


def _usualness(
    one: Profile, others: Sequence[Profile], nearby: Sequence[Profile]
) -> np.ndarray:  # (others, 2)
    """How often such incidents started before each one did, and how many placed ones since."""
    alike = [each for each in nearby if each.subject == one.subject and each is not one]
    starts = np.minimum([other.first for other in others], one.first)[:, None]
    earlier = starts - np.array([each.first for each in alike])  # (others, alike), in seconds
    fading = np.exp(-np.abs(earlier) / LATELY)
    placed = np.array([bool(each.spots) for each in alike], bool)
    counts = [earlier > JUST_NOW, (earlier < 0) & placed]
    return -np.log1p(np.minimum([(c * fading).sum(axis=1) for c in counts], MANY_RIVALS)).T
