"""Placing posts among the incidents of their time."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from copy import copy

from classifier.grouping.clues import Clues
from classifier.grouping.features import Context, features
from classifier.grouping.limits import (
    ESTABLISHED,
    gap_between,
    may_join,
    may_merge,
    may_suggest,
    places_differ,
)
from classifier.grouping.network import Network, shipped_network
from classifier.grouping.profile import Profile

# The chances from which a post joins, two incidents merge, and a merge is left to an editor.
JOINS, MERGES, SUGGESTS = 0.6, 0.65, 0.25
SURE, MARGIN, WORTH_A_SECOND_LOOK = 0.9, 0.1, 0.1
PER_KEY = 12  # the latest incidents that are tried for each subject, place or rare word of a post
LATEST = 8  # and those that are tried whatever they are about
AUTHOR_SECONDS, NEXT_POST_SECONDS = 4 * 3600, 30 * 60
SURGE_SECONDS = 5 * 60

Fit = tuple[float, Profile]


class Sorter:
    def __init__(self, profiles: Iterable[Profile], network: Network | None = None) -> None:
        """Pass the incidents in the order of their last posts."""
        self.network = network or shipped_network()
        self.merged: dict[Profile, Profile] = {}
        self.suggested: dict[tuple[Profile, Profile], float] = {}
        self._index: defaultdict[Hashable, list[Profile]] = defaultdict(list)
        self._posts: dict[int | None, tuple[int | None, Profile]] = {}
        self._authors: defaultdict[int, list[tuple[float, Profile]]] = defaultdict(list)
        for profile in profiles:
            self._file(profile, self._keys(profile))

    def remember(self, post: int | None, author: int | None, at: float, home: Profile) -> None:
        """A post that later ones may answer or follow. Give an author only for a witness."""
        if post is not None:
            self._posts[post] = author, home
        if author is not None:
            self._authors[author].append((at, home))

    def place(self, clues: Clues, empty: Profile | None = None) -> Profile:
        """The incident that the post has joined. If none fits it starts `empty`, or a new one."""
        own = Profile.of(clues)
        keys = list(self._keys(own))
        context = self._context(clues, keys)
        possible = [p for p in context.nearby if may_join(own, p, same_author=p is context.author)]
        fits = self._fits(own, possible, context)
        home = self._continued(clues, own, context) or _clear_choice(fits)
        if home is None:
            home = empty or Profile()
            self.absorb(home, own)
            self._suggest(home, fits)
        else:
            before = copy(home)
            self.absorb(home, own)
            if any(chance >= WORTH_A_SECOND_LOOK and each is not home for chance, each in fits):
                home = self._reconsider(home, before, context.nearby)
        self._file(home, keys)
        self.remember(clues.post, None if clues.relayed else clues.author, clues.at, home)
        return home

    def survivor(self, profile: Profile) -> Profile:
        while profile in self.merged:
            profile = self.merged[profile]
        return profile

    def chances(self, one: Profile, others: Sequence[Profile], context: Context) -> Iterable[float]:
        return self.network.chances(
            features(one, others, context, self.network.statistics)
        ).tolist()

    def absorb(self, home: Profile, other: Profile) -> None:
        home.absorb(other)

    def _fits(self, one: Profile, others: Sequence[Profile], context: Context) -> list[Fit]:
        """The likeliest first."""
        if surges := [other for other in others if _is_one_surge(one, other)]:
            return [(1, other) for other in sorted(surges, key=lambda other: -other.posts)]
        fits = zip(self.chances(one, others, context), others, strict=True) if others else ()
        return sorted(fits, key=lambda fit: -fit[0])

    def _context(self, clues: Clues, keys: Iterable[Hashable]) -> Context:
        _, thread = self._posts.get(clues.reply_to, (None, None))
        reports = self._authors.get(clues.author, []) if clues.author is not None else []
        earlier = [report for report in reports if 0 <= clues.at - report[0] <= AUTHOR_SECONDS]
        author = max(reversed(earlier), key=lambda report: report[0])[1] if earlier else None
        found = [thread, author, *(each for key in keys for each in self._index[key])]
        nearby = list(dict.fromkeys(map(self.survivor, filter(None, found))))
        return Context(nearby, thread and self.survivor(thread), author and self.survivor(author))

    def _continued(self, clues: Clues, own: Profile, context: Context) -> Profile | None:
        """The incident that a thread or an author settles, without asking the network."""
        answered, _ = self._posts.get(clues.reply_to, (None, None))
        if context.thread and (clues.relayed or (answered and answered == clues.author)):
            home = context.thread
        elif context.author and not clues.relayed and _goes_on_from(own, context.author):
            home = context.author
        else:
            return None
        return home if may_join(own, home, same_author=True) else None

    def _reconsider(self, home: Profile, before: Profile, nearby: Sequence[Profile]) -> Profile:
        """The post may have shown another incident to be the same. It cannot bridge two places."""
        others = [other for other in nearby if other is not home and may_suggest(home, other)]
        fits = self._fits(home, others, Context(nearby))
        for chance, other in fits:
            if chance >= MERGES and may_merge(before, other) and may_merge(home, other):
                gone, home = sorted([other, home], key=lambda p: (p.handled, bool(p.id), p.posts))
                self.absorb(home, gone)
                self.merged[gone] = home
        self._suggest(home, fits)
        return home

    def _suggest(self, home: Profile, fits: Iterable[Fit]) -> None:
        for chance, other in fits:
            if chance >= SUGGESTS and self.survivor(other) is not home and may_suggest(home, other):
                self.suggested[home, other] = chance

    def _file(self, profile: Profile, keys: Iterable[Hashable]) -> None:
        for key in keys:
            latest = self._index[key]
            if profile in latest:
                latest.remove(profile)
            latest.insert(0, profile)
            del latest[LATEST if key == "any" else PER_KEY :]

    def _keys(self, profile: Profile) -> Iterator[Hashable]:
        yield "any"
        for subject in profile.subjects or [""]:
            yield ("subject", subject, bool(profile.spots))
        if profile.nature.widespread:  # a post that names a town may join one that names none
            yield ("widespread", profile.subject)
        if profile.subject == "quake":  # those are few, and a great one has every word and place
            return
        common = self.network.statistics.common_words
        yield from (("word", w) for w in profile.words if len(w) > 1 and w not in common)
        for spot in [*profile.spots, *profile.mentioned]:
            yield ("word", spot.stem)
            yield ("area", spot.area, profile.category)
            if spot.municipality:
                yield ("town", spot.municipality)


def _clear_choice(fits: Sequence[Fit]) -> Profile | None:
    """None if an incident somewhere else is nearly as likely, since both cannot be right."""
    if not fits or fits[0][0] < JOINS:
        return None
    (chance, best), *rest = fits
    close = (other for lesser, other in rest if chance - lesser < MARGIN and chance < SURE)
    return None if any(places_differ(best, other) for other in close) else best


def _is_one_surge(one: Profile, other: Profile) -> bool:
    """A great quake, or an outage that nobody places, is larger than any story in the training."""
    posts = max(one.posts, other.posts)
    if not (one.subject == other.subject and one.nature.widespread and posts >= ESTABLISHED):
        return False
    # A tremor is talked about for minutes, and a great quake all night.
    going_on = gap_between(one, other) <= SURGE_SECONDS * math.sqrt(posts)
    return going_on and not (one.nature.is_regional and (one.spots or other.spots))


def _goes_on_from(post: Profile, last: Profile) -> bool:
    """A witness's next report is often too short for the model to tell its subject."""
    if last.life_at_risk or (last.handled and last.category == post.category):
        return True
    vague = not (post.spots or post.nature.widespread or last.nature.widespread)
    return vague and last.grade > 0 and gap_between(post, last) <= NEXT_POST_SECONDS
