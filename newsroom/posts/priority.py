"""A post's place in the desk's order: the model's priority, corrections, footage and freshness."""

import math
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet

from classifier.labels import Absent, Harm, Importance, Verdict
from classifier.priority import RELAY_SURENESS, WORTH
from newsroom.db.bulk import in_values
from newsroom.db.prepared import prepared
from newsroom.posts.fetching import standing_corrections
from newsroom.posts.models import Correction, Post
from newsroom.posts.models.post import HAS_MEDIA

FOOTAGE_FACTOR = 1.1  # less than any step between grades
HALF_LIFE_HOURS = 8
# A post that was older than this on arrival ranks as if it were this old, so an archive is sorted
# by priority alone, and its leads stay above the live stream's noise.
MAX_AGE_ON_ARRIVAL = timedelta(days=1)
MIN_PRIORITY = 1e-6  # since 0 has no logarithm
# The model's values that a correction can replace.
CORRECTED_COLUMNS = ("importance", "harm", "life_at_risk", "priority")
# The lowest grade that docs/labels.md allows with each harm.
_GRADE_OF_HARM: dict[str, Importance] = {
    Harm.IN_DANGER: Importance.URGENT,
    Harm.HURT: Importance.NEWS,
}

Columns = dict[str, Any]


def rank_of(priority: float, created_at: datetime, received_at: datetime) -> float:
    """Orders posts as if each priority halved every `HALF_LIFE_HOURS`, yet never needs updating."""
    posted_at = min(max(created_at, received_at - MAX_AGE_ON_ARRIVAL), received_at)
    return posted_at.timestamp() / 3600 + HALF_LIFE_HOURS * math.log2(max(priority, MIN_PRIORITY))


def prioritised(rows: Sequence[Columns]) -> list[Columns]:
    """The columns to store, from each post's `id` and the model's columns. Lock the posts first."""
    by_id = {row["id"]: row for row in rows}
    corrections = standing_corrections(by_id)
    stored = []
    for id, created_at, received_at, has_media in _times_and_media(by_id):
        row: Columns = by_id[id] | {"uncorrected": None}
        if id in corrections:
            row["uncorrected"] = {name: row[name] for name in CORRECTED_COLUMNS}
            row |= _corrected(row, corrections[id])
        row["priority"] *= _footage_factor(has_media)
        row["rank"] = rank_of(row["priority"], created_at, received_at)
        stored.append(row)
    return stored


@prepared
def _times_and_media(ids: Collection[int]) -> QuerySet[Any]:
    posts = Post.objects.filter(in_values("id", ids)).annotate(has_media=HAS_MEDIA).order_by("id")
    return posts.values_list("id", "created_at", "received_at", "has_media")


def model_columns(post: Post) -> Columns:
    """A stored post's row for `prioritised`, as the model judged it."""
    judged = {name: getattr(post, name) for name in ("id", "lead", "verdict", *CORRECTED_COLUMNS)}
    plain = post.priority / _footage_factor(bool(post.media))
    return judged | (post.uncorrected or {"priority": plain})


def _footage_factor(has_media: bool) -> float:
    return FOOTAGE_FACTOR if has_media else 1


def _corrected(judged: Columns, corrections: Mapping[str, Correction]) -> Columns:
    given = {field: correction.value for field, correction in corrections.items()}
    harm = given.get("harm", judged["harm"])
    model_grade = Importance(judged["importance"] or Importance.ROUTINE).grade
    importance = given.get("importance")
    implied = _GRADE_OF_HARM.get(given.get("harm", ""))
    if not importance and implied and implied.grade >= model_grade:
        importance = implied

    is_relay, priority = judged["verdict"] == Verdict.RELAY, judged["priority"]
    if importance:
        grade = Importance(importance).grade
        certain = WORTH[Importance(importance)] * (RELAY_SURENESS if is_relay else 1)
        # Grading a doubtful post down must not raise it.
        priority = min(priority, certain) if grade < max(model_grade, 1) else certain

    importance = importance or judged["importance"]
    first_hand = not is_relay and (judged["lead"] or "harm" in given)
    grave = harm == Harm.IN_DANGER or (harm == Harm.HURT and importance == Importance.URGENT)
    # A post that was judged before models marked harm has only its life-at-risk mark.
    marked = judged["life_at_risk"] and not harm
    return {
        "importance": importance,
        "harm": "" if harm == Absent.NONE else harm,
        "life_at_risk": first_hand and (grave or marked),
        "priority": priority,
    }
