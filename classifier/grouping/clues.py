"""What a post gives away about its incident: what, where, when and in which words."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from classifier.grouping.guesses import guess, is_elsewhere, topics_of
from classifier.grouping.spots import ROUTES, Spot, consistent
from classifier.grouping.subjects import GROUPED_AS, RESCUES, SUBJECTS, USUAL
from classifier.labels import Category, Damage, Importance, Stance
from classifier.signals.places.place import Place, PlaceKind
from classifier.text.normalise import readable
from classifier.text.tokens import words

READ_LENGTH = 500  # code points of a post
MAX_SPOTS, MAX_TOPICS = 4, 6
JUDGED_ODDS = 3  # how many times likelier a topic is for having the subject that the model gives

# A run of kanji and katakana, and the kana after it if that is no particle: 電車止|ま.
_RUN = re.compile("([一-龥々ァ-ヶ][一-龥々ァ-ヶー]*)((?![のがはをにでともへやかだなじ])[ぁ-ゖ])?")
_HOUSE_NUMBER = re.compile(r"\s?\d+(?:(?:丁目|番地?|[-ー−の])\d*)*")

Topics = tuple[tuple[str, float], ...]  # the likeliest, each with its chance


@dataclass(frozen=True, slots=True)
class Clues:
    at: float  # seconds
    category: str
    subject: str  # empty if unexplained
    words: tuple[str, ...] = ()
    topics: Topics = ()  # of the story behind it
    spots: tuple[Spot, ...] = ()  # where it happened
    mentioned: tuple[Spot, ...] = ()  # the other places that it names
    likely: tuple[Spot, ...] = ()  # from its author's profile and recent posts
    address: str = ""  # of someone at risk: the neighbourhood, and any house number
    trust: float = 1  # how likely it is to be a report at all
    grade: int = Importance.NOTABLE.grade
    damage: tuple[str, ...] = ()
    relayed: bool = False  # a relay or a denial
    life_at_risk: bool = False
    plea: bool = False  # for a rescue, and not by one of an accident's onlookers
    post: int | None = None
    author: int | None = None
    reply_to: int | None = None  # a post


def read_clues(
    text: str,
    at: float,
    category: str,
    places: Sequence[Place] = (),
    *,
    subject: str = "",
    importance: str = "",
    damage: Collection[str] = (),
    stance: str = "",
    score: float = 1,
    life_at_risk: bool = False,
    category_is_certain: bool = False,
    relayed: bool = False,
) -> Clues:
    subject = _subject(subject, category, category_is_certain, damage, life_at_risk)
    plea = life_at_risk and _is_plea(subject, category, stance)
    scene = _scene(places, text, subject, plea)
    spots = tuple(map(Spot.of, scene))
    others = (Spot.of(place) for place in places if place not in scene)
    read = readable(text[:READ_LENGTH]).text
    return Clues(
        at,
        SUBJECTS[subject].category if subject else category,
        subject,
        _words(read, spots),
        _topics(read, subject, category_is_certain),
        spots,
        mentioned=tuple(others)[:MAX_SPOTS],
        address=_address(scene, text) if life_at_risk else "",
        trust=1 if relayed or life_at_risk else score,  # a relay scores low however sound it is
        grade=Importance(importance or Importance.NOTABLE).grade,
        damage=tuple(map(str, damage)),
        relayed=relayed,
        life_at_risk=life_at_risk,
        plea=plea,
    )


def _subject(
    judged: str, category: str, certain: bool, damage: Collection[str], life_at_risk: bool
) -> str:
    subject = str(GROUPED_AS.get(judged, judged))
    if not judged or (certain and (not subject or SUBJECTS[subject].category != category)):
        subject = USUAL.get(category, "")
    # The labels let the cause win, but a quake's fires and every rescue are stories of their own.
    if subject == "quake" and Damage.FIRE in damage:
        return "fire"
    if life_at_risk and (not subject or SUBJECTS[subject].widespread):
        return "rescue"
    return subject


def _topics(text: str, subject: str, certain: bool) -> Topics:
    chances = guess("topic", text)
    if subject:
        judged = {topic: JUDGED_ODDS * chances[topic] for topic in topics_of(subject)}
        chances = judged if certain else chances | judged
    total, best = sum(chances.values()), Counter(chances).most_common(MAX_TOPICS)
    return tuple((topic, round(chance / total, 3)) for topic, chance in best)


def _is_plea(subject: str, category: str, stance: str) -> bool:
    """Onlookers tell of one accident, but a quake or a flood traps many in one town."""
    one_of_many = category == Category.QUAKE or (category, subject) == (Category.WEATHER, "rescue")
    return subject in RESCUES and (one_of_many or stance != Stance.SEES)


def _scene(places: Sequence[Place], text: str, subject: str, plea: bool) -> list[Place]:
    """Its first place and those that go with it. A geotag has no span."""
    named = [p for p in places if not (p.end and is_elsewhere(p, places, text))]
    if plea:  # any place is a help to rescuers
        named = named or list(places)
    if subject == "quake":  # only that is in far places at once
        return named[:MAX_SPOTS]
    sites_first = sorted(map(Spot.of, named), key=lambda spot: not spot.is_site)
    kept = consistent(spot for spot in sites_first if spot.kind not in ROUTES)
    return [p for p in named if p.kind in ROUTES or Spot.of(p) in kept][:MAX_SPOTS]


def _address(scene: Sequence[Place], text: str) -> str:
    for place in scene:
        if place.kind in (PlaceKind.NEIGHBOURHOOD, PlaceKind.STATION):
            number = _HOUSE_NUMBER.match(text, place.end)
            digits = re.findall(r"\d+", number[0][:20]) if number else []
            return "-".join([Spot.of(place).stem, *(str(int(each)) for each in digits)])
    return ""


def _words(text: str, spots: Sequence[Spot]) -> tuple[str, ...]:
    """Words and word pairs without hiragana: its nouns, at a fraction of the cost of tagging."""
    found = (word for run, kana in _RUN.findall(text) for word in _words_of_run(run, bool(kana)))
    prefectures = "".join(spot.name for spot in spots if spot.kind == PlaceKind.PREFECTURE)
    return tuple(word for word in dict.fromkeys(found) if word not in prefectures)


@lru_cache(maxsize=20_000)
def _words_of_run(run: str, inflects: bool) -> tuple[str, ...]:
    parts = words(run) if len(run) > 2 or inflects else [run]
    return (*parts, *map("".join, pairwise(parts)))
