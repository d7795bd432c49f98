"""Placing posts among the incidents of their time."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain

from classifier.grouping.affinity import BRIDGES, JOINS, affinities, could_be_one
from classifier.grouping.clues import Clues
from classifier.grouping.profile import Profile

PER_KEY = 12  # the latest incidents that are tried for each word, place or author of a post


class Sorter:
    def __init__(self, profiles: Iterable[Profile]) -> None:
        """Pass the incidents in the order of their last posts."""
        self.merged: dict[Profile, Profile] = {}
        self._index: defaultdict[Hashable, list[Profile]] = defaultdict(list)
        for profile in profiles:
            self._file(profile, _keys(profile))

    def place(self, clues: Clues, empty: Profile | None = None) -> Profile:
        """The incident that the post has joined. If none fits it starts `empty`, or a new one."""
        own = Profile.of(clues)
        keys = list(_keys(own))
        # A post that names a quake can join nothing else, and in a great one most posts do.
        only_quakes = clues.subject == "quake" and clues.named
        fits = self._fits(clues, [("widespread", "quake")] if only_quakes else keys)
        home = fits[0][1] if fits else empty or Profile()
        home.absorb(own)
        for strength, other in fits[1:]:
            if strength >= BRIDGES and could_be_one(home, other):
                home = self._merge(home, other)
        self._file(home, keys)
        return home

    def survivor(self, profile: Profile) -> Profile:
        while profile in self.merged:
            profile = self.merged[profile]
        return profile

    def _fits(self, clues: Clues, keys: list[Hashable]) -> list[tuple[float, Profile]]:
        latest = dict.fromkeys(chain.from_iterable(map(self._index.__getitem__, keys)))
        candidates = dict.fromkeys(map(self.survivor, latest))
        scored = affinities(clues, candidates)
        return sorted((fit for fit in scored if fit[0] >= JOINS), key=lambda fit: -fit[0])

    def _merge(self, one: Profile, other: Profile) -> Profile:
        if one.handled and other.handled:
            return one
        gone, kept = sorted([other, one], key=lambda p: (p.handled, p.id is not None, p.posts))
        kept.absorb(gone)
        self.merged[gone] = kept
        return kept

    def _file(self, profile: Profile, keys: Iterable[Hashable]) -> None:
        for key in keys:
            latest = self._index[key]
            if profile in latest:
                latest.remove(profile)
            latest.insert(0, profile)
            del latest[PER_KEY:]


def _keys(profile: Profile) -> Iterator[Hashable]:
    if profile.subject != "quake":  # those are few, and all are tried
        yield from profile.words
    yield from profile.voices
    category = profile.category
    yield ("subject", profile.subject or category, bool(profile.spots))
    if profile.nature.widespread:
        yield ("widespread", profile.subject)
    for spot in profile.spots:
        yield ("name", spot.stem)
        yield ("area", spot.area, category)
        if spot.municipality:
            yield ("town", spot.municipality)
