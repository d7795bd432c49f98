"""Evenings to train the grouping on: the starter's written stories, shuffled among real posts."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from classifier import starter
from classifier.grouping.clues import Clues, read_clues
from classifier.grouping.spots import Spot
from classifier.labels import Importance, Verdict
from classifier.scorer import Scorer
from classifier.signals.places.finding import find_places
from classifier.starter.examples import story_rows

STORIES = starter.FOLDER / "stories"
# How many stories an evening has, and over how many hours they start.
SIZES = ((2, 1), (5, 1), (10, 1), (10, 6), (20, 6), (30, 6), (30, 6), (40, 6), (40, 6), (70, 6))
STRAYS = (0, 5, 15, 15, 40)  # real posts that the model took for reports
TOGETHER = 0.15  # the chance that a story starts with the one before it in its file, its likest
PROMPT = 0.4  # of relays, which come sooner than we wrote them, as a dispatch line does
MISSED, UNGRADED = 0.05, 0.05
UNPLACED = (0, 0.2, 0.6)  # of a story's posts, as people name places less often than we wrote them


@dataclass(frozen=True, slots=True)
class Story:
    town: tuple[Spot, ...]  # where it happens, for its authors' profiles; empty if not given
    posts: Sequence[Clues]  # timed from its start; only those that the model passes on


Evening = list[tuple[Clues, int]]  # each post with the number of its story, in time order


def judged(texts: Sequence[str], scorer: Scorer) -> list[Clues | None]:
    """None for a post that the grouping would never see."""
    return [
        read_clues(
            text,
            0,
            judgement.category or "",
            find_places(text),
            subject=judgement.subject or "",
            importance=judgement.importance or "",
            damage=judgement.damage,
            stance=judgement.stance or "",
            score=judgement.score,
            life_at_risk=judgement.life_at_risk,
            relayed=judgement.verdict == Verdict.RELAY or judgement.denies,
        )
        if judgement.lead or judgement.verdict == Verdict.RELAY or judgement.denies
        else None
        for text, judgement in zip(texts, scorer.score(texts), strict=True)
    ]


def read_stories(scorer: Scorer) -> list[Story]:
    rows = story_rows(STORIES)
    numbered = enumerate(zip(rows, judged([row["text"] for row in rows], scorer), strict=True))
    stories = []
    for _, members in groupby(numbered, key=lambda member: member[1][0]["story"]):
        firsts: dict[str, int] = {}  # each named author's first post
        posts = []
        for number, (row, clues) in members:
            author = firsts.setdefault(row["author"], number) if row["author"] else number
            if clues:
                at, parent = 60 * float(row["minute"]), firsts.get(row["replies_to"])
                posts.append(replace(clues, at=at, post=number, author=author, reply_to=parent))
        if posts:
            posts = [replace(post, at=post.at - posts[0].at) for post in posts]
            stories.append(Story(tuple(map(Spot.of, find_places(row["town"])[:1])), posts))
    return stories


def compose(stories: Sequence[Story], strays: Sequence[Clues], rng: random.Random) -> Evening:
    count, hours = rng.choice(SIZES)
    starts: dict[int, float] = {}
    while len(starts) < min(count, len(stories)):
        number, start = rng.randrange(len(stories)), rng.uniform(0, hours * 3600)
        starts[number] = start
        if number and rng.random() < TOGETHER:
            starts[number - 1] = start + rng.uniform(-900, 900)
    with_profiles = rng.choice([0, 0, 0.4])  # most sources give none
    evening = [
        (replace(clues, likely=_profile(stories[number], stories, with_profiles, rng)), number)
        for number, start in starts.items()
        for clues in _varied(stories[number], start, rng)
    ]
    for number, clues in enumerate(rng.sample(strays, min(rng.choice(STRAYS), len(strays)))):
        likely = _profile(rng.choice(stories), stories, with_profiles, rng)
        evening.append((replace(clues, at=rng.uniform(0, 7 * 3600), likely=likely), -1 - number))
    return sorted(evening, key=lambda post: post[0].at)


def _varied(story: Story, start: float, rng: random.Random) -> Iterator[Clues]:
    pace, unplaced = rng.lognormvariate(0.1, 0.4), rng.choice(UNPLACED)
    for clues in story.posts:
        if rng.random() < MISSED:
            continue
        if rng.random() < unplaced and not clues.relayed:
            names = "".join(spot.name for spot in clues.spots)
            words = tuple(word for word in clues.words if word not in names)
            clues = replace(clues, spots=(), address="", words=words)
        if rng.random() < UNGRADED:
            clues = replace(clues, grade=Importance.NOTABLE.grade, damage=())
        early = rng.random() if clues.relayed and rng.random() < PROMPT else 1
        yield replace(clues, at=start + early * pace * clues.at + rng.uniform(0, 60))


def _profile(
    story: Story, stories: Sequence[Story], share: float, rng: random.Random
) -> tuple[Spot, ...]:
    """A third of those who give a location are away from it."""
    if rng.random() >= share:
        return ()
    return rng.choice(stories).town if rng.random() < 1 / 3 else story.town
