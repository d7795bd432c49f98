"""A post as the grouping sees it: the model's judgement, overruled by what editors have said."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property, lru_cache
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from classifier.grouping.clues import Clues, read_clues
from classifier.grouping.spots import Spot
from classifier.labels import Category, Importance, Verdict
from classifier.signals.places.place import Place
from newsroom.db.bulk import in_values, objects_by_id
from newsroom.db.prepared import prepared
from newsroom.incidents.copies import Wording, read_wording
from newsroom.incidents.parrots import find_parrots
from newsroom.incidents.tally import RELAYED, Standing
from newsroom.posts.fetching import settled_verdicts
from newsroom.posts.incoming import is_plausible_time
from newsroom.posts.models import Annotation, Post
from newsroom.rules.models import Mark
from newsroom.rules.muting import without_muted
from newsroom.rules.watching import watched_authors

# A live post that only becomes a lead later than this, as under a new model, alerts nobody.
STILL_LIVE = timedelta(hours=2)

_RELAYS_BY_MARK: dict[str, Standing] = {
    Mark.OFFICIAL: Standing.OFFICIAL,
    Mark.OUTLET: Standing.NEWS,
}
_POST_FIELDS = (
    *("network", "text", "author", "author_name", "media", "copy_key", "live", "verification"),
    *("created_at", "received_at", "edited_at", "deleted_at", "author_location", "lat", "lon"),
    *("score", "lead", "verdict", "category", "places", "life_at_risk", "denies"),
    *("importance", "harm", "damage", "subject", "priority", "uncorrected", "author_handle"),
    *("reply_to", "author_created_at", "stance"),
)
# These are most of a round's work. Cached, so that a round can do them before taking its lock.
_read_clues = lru_cache(maxsize=1024)(read_clues)
_read_wording = lru_cache(maxsize=1024)(read_wording)


@dataclass
class PostFacts:
    post: Post
    verdict: Annotation | None = None  # the editors' settled one
    muted: bool = False
    mark: str = ""  # of its author, among the watched accounts
    parrots: bool = False  # it only repeats the post that it answers
    continues: int | None = None  # the incident of the report that its author made before it

    @cached_property
    def at(self) -> float:
        return posted_at(self.post)

    @property
    def claim(self) -> Standing:
        return Standing.REPEAT if self.continues and self.is_aside else self._claim_alone

    @property
    def is_aside(self) -> bool:
        """The model takes it for no report, and nobody has ruled it out."""
        ruled_out = self.verdict or self.muted or self.post.score is None
        return self._claim_alone == Standing.WITHDRAWN and not ruled_out

    @cached_property
    def _claim_alone(self) -> Standing:
        post, verdict = self.post, self.verdict.verdict if self.verdict else None
        if post.deleted_at or self.muted:
            return Standing.WITHDRAWN
        if post.denies and verdict != Verdict.LEAD:
            return Standing.DENIAL
        if not verdict:
            relays = post.verdict == Verdict.RELAY and not post.life_at_risk
            reports = post.lead or post.life_at_risk
            verdict = Verdict.RELAY if relays else Verdict.LEAD if reports else None
        if verdict not in (Verdict.LEAD, Verdict.RELAY):
            return Standing.WITHDRAWN
        if self.mark in _RELAYS_BY_MARK:
            return _RELAYS_BY_MARK[self.mark]
        if self.parrots and not self.verdict and self.mark != Mark.LOCAL:
            return Standing.PARROT
        return Standing.WITNESS if verdict == Verdict.LEAD else Standing.RELAY

    @property
    def only_the_model_doubts(self) -> bool:
        return not (self.verdict or self.muted or self.post.deleted_at or self.post.edited_at)

    @cached_property
    def category(self) -> str:
        return (self.verdict and self.verdict.category) or self.post.category or Category.OTHER

    @cached_property
    def places(self) -> tuple[Place, ...]:
        return tuple(self.post.found_places)

    @cached_property
    def clues(self) -> Clues:
        return _read_clues(
            self.post.text,
            self.at,
            self.category,
            self.places,
            subject=self.post.subject,
            importance=self.post.importance,
            damage=tuple(self.post.damage_tags),
            stance=self.post.stance,
            life_at_risk=self.post.life_at_risk and self.claim == Standing.WITNESS,
            category_is_certain=bool(self.verdict and self.verdict.category),
            score=1 if self.verdict else self.post.score or 0,
            relayed=self.claim != Standing.WITNESS,
        )

    @cached_property
    def wording(self) -> Wording:
        return _read_wording(
            self.post.text,
            self.post.copy_key,
            self.places,
            life_at_risk=self.post.life_at_risk,
            author=author_hash_of(self.post),
            first_hand=self.claim not in RELAYED,
        )

    @cached_property
    def placement_hash(self) -> int:
        names = [place.name for place in self.places]
        marks = [self.post.subject, "at risk" * self.post.life_at_risk]
        return _hash(self.category, self.post.text, *names, *filter(None, marks))

    def columns(self) -> dict[str, Any]:
        """The columns of its `Report` that depend only on the post."""
        post, verdict = self.post, self.verdict
        wanted = not (verdict and verdict.not_for_us)
        score = float(verdict.verdict == Verdict.LEAD) if verdict else post.score or 0
        scene = (place for place in self.places if Spot.of(place) in self.clues.spots)
        place = next((place for place in scene if place.prefecture), None)
        grade = Importance(post.importance or Importance.ROUTINE).grade
        # First-hand before relayed, then the graver, then the surer. A priority is under 5.
        tier = 8 * (self.claim == Standing.WITNESS) + wanted * (4 * post.life_at_risk + grade)
        return {
            "claim": self.claim,
            "at": self.at,
            "author_hash": author_hash_of(post),
            "category": self.category,
            "placement_hash": self.placement_hash,
            "score": score * wanted,
            "pictures": bool(post.media),
            "importance": post.importance,
            "harm": post.harm,
            "damage": post.damage,
            "corrected": post.uncorrected is not None,
            "life_at_risk": post.life_at_risk and wanted,
            "merit": 10 * tier + post.priority,
            "prefecture": place.prefecture if place else "",
            "municipality": place.municipality if place else "",
            "lat": place and place.lat,
            "lon": place and place.lon,
            "live": post.live and wanted and post.received_at > timezone.now() - STILL_LIVE,
        }


def read_post_facts(post_ids: Collection[int]) -> dict[int, PostFacts]:
    if not post_ids:
        return {}
    unmuted = {id for (id,) in _unmuted(post_ids)}
    verdicts = {verdict.post_id: verdict for verdict in settled_verdicts(post_ids)}
    found = objects_by_id(post_ids, model=Post, only=_POST_FIELDS)
    marks = {id: account.mark for id, account in watched_authors(found).items()}
    parrots = find_parrots(found)
    return {
        post.pk: PostFacts(
            post,
            verdicts.get(post.pk),
            post.pk not in unmuted,
            marks.get(post.pk, ""),
            post.pk in parrots,
        )
        for post in found
    }


@prepared
def _unmuted(post_ids: Collection[int]) -> QuerySet[Any]:
    return without_muted(Post.objects.filter(in_values("id", post_ids))).values_list("id")


def posted_at(post: Post) -> float:
    """Never after it was received, so that a fast clock cannot keep an incident on top."""
    created, received = post.created_at, post.received_at
    return (min(created, received) if is_plausible_time(created) else received).timestamp()


def author_hash_of(post: Post) -> int | None:
    """The same for all posts of one author. None if the post names none."""
    return author_hash(post.network, post.author) if post.author else None


def author_hash(network: str, author: str) -> int:
    return _hash(network, author.casefold())


def _hash(*parts: str) -> int:
    digest = hashlib.blake2b("\n".join(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
