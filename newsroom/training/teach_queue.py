"""The teach queue: the posts whose verdicts would help the model most. The desk shares one."""

import random
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from classifier.labels import Verdict
from newsroom.posts.fetching import lock_stored
from newsroom.posts.models import Annotation, Post
from newsroom.rules.muting import without_muted
from newsroom.training import missed_leads
from newsroom.training.models import Pick
from newsroom.versions.active import ActiveModel, active_model

REFILL_SIZE = 20  # posts added at a time, including one from each of `missed_leads.BANDS`
REFILL_BELOW = 8
OFFERED_FOR = timedelta(days=1)
LOOKBACK = timedelta(days=7)  # back from the latest post
NEAR_THRESHOLD = 500  # candidates from each side of it
LATEST = 1_000  # and from the latest posts, where the networks may disagree at any score


def teach_queue() -> list[int]:
    """The ids of the posts on offer, which this tops up when few are left."""
    model = active_model()
    if len(ids := _on_offer(model)) < REFILL_BELOW:
        if picks := _new_picks(model, ids):
            with transaction.atomic():
                if set(_on_offer(model)) <= set(ids):  # or another editor's page was quicker
                    stored = lock_stored([pick.post_id for pick in picks])
                    Pick.objects.bulk_create(pick for pick in picks if pick.post_id in stored)
        ids = _on_offer(model)
    return ids


def _unreviewed() -> QuerySet[Post]:
    verdicts = Annotation.objects.in_force().filter(post=OuterRef("pk"))
    return Post.objects.present().filter(~Exists(verdicts))


def _on_offer(model: ActiveModel) -> list[int]:
    picks = Pick.objects.filter(model_name=model.name, created_at__gte=timezone.now() - OFFERED_FOR)
    waiting = picks.filter(Exists(_unreviewed().filter(pk=OuterRef("post")))).order_by("id")
    return list(dict.fromkeys(waiting.values_list("post", flat=True)))


def _new_picks(model: ActiveModel, offered: list[int]) -> list[Pick]:
    latest = Post.objects.order_by("-received_at").values_list("received_at", flat=True).first()
    if not (latest and (chosen := _most_instructive_ids(model, latest - LOOKBACK, offered))):
        return []
    bands: dict[int, int | None] = dict.fromkeys(chosen)
    for band in range(len(missed_leads.BANDS)):
        if id := missed_leads.draw(band, latest - OFFERED_FOR):
            bands[id] = band
    picks = [Pick(post_id=id, band=band, model_name=model.name) for id, band in bands.items()]
    return random.sample(picks, len(picks))  # so that nobody can tell which were drawn


def _most_instructive_ids(model: ActiveModel, since: datetime, offered: list[int]) -> list[int]:
    # Late, so that the web process loads NumPy only if someone opens the page.
    from classifier.training.retraining.active_learning import (
        VERDICTS_COMPARED,
        Reviewed,
        Unreviewed,
        most_instructive,
    )

    scored = without_muted(_unreviewed()).filter(score__isnull=False, received_at__gte=since)
    rows = scored.exclude(text="").values_list("id", "text", "score", "disagreement")
    usual = rows.filter(life_at_risk__in=[False])  # as the ranking's index is ordered
    candidates = {
        id: Unreviewed(text, score or 0, disagreement)
        for id, text, score, disagreement in (
            *usual.filter(lead__in=[True]).order_by("score")[:NEAR_THRESHOLD],
            *usual.filter(lead__in=[False]).order_by("-score")[:NEAR_THRESHOLD],
            *rows.order_by("-received_at")[:LATEST],
        )
        if id not in offered
    }
    verdicts = Annotation.objects.in_force().exclude(post__text="").order_by("-id")
    reviewed = [
        Reviewed(text, verdict == Verdict.LEAD, score if scored_by == model.name else None)
        for text, verdict, score, scored_by in verdicts.values_list(
            "post__text", "verdict", "post__score", "post__model_name"
        )[:VERDICTS_COMPARED]
    ]
    texts = list(Post.objects.filter(id__in=offered).values_list("text", flat=True))
    count, ids = REFILL_SIZE - len(missed_leads.BANDS), list(candidates)
    picks = most_instructive([*candidates.values()], model.threshold, count, reviewed, texts)
    return [ids[at] for at in picks]
