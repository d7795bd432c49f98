"""The desk's training data: verdicts, corrections and a stream sample, never deleted posts."""

import random
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

from django.db.models import Exists, F, Max, Min, OuterRef, Q, QuerySet

from classifier.labels import Absent, Category, Example, Harm, Importance, Reason, Verdict
from classifier.training.retraining.split import LabelledPost
from newsroom.posts.models import Annotation, Correction, Post
from newsroom.rules.muting import without_muted
from newsroom.training import sampling

MAX_VERDICTS = 50_000  # the latest
STREAM_REACH = 1_000_000  # the stream is sampled from this many of the latest posts
_ID_BATCH_SIZE = 5_000


def usable_verdicts() -> QuerySet[Annotation]:
    """Settled, and not edited since. A hoax reads like a lead, so it is never a negative."""
    return (
        Annotation.objects.settled()
        .filter(post__deleted_at__isnull=True)
        .exclude(post__text="")
        .exclude(post__edited_at__gt=F("created_at"))
        .exclude(Q(post__verification="false") & ~Q(verdict=Verdict.LEAD))
    )


def labelled_posts() -> list[LabelledPost]:
    """Those that have only corrections, and then those with a verdict, oldest first."""
    corrections = _usable_corrections()
    fields = ("post", "post__text", "verdict", "category", "reason")
    rows = list(usable_verdicts().order_by("-id").values_list(*fields)[:MAX_VERDICTS])
    rows += _implied_verdicts(corrections)
    keys = event_keys([row[0] for row in rows])
    labelled = []
    for id, text, verdict, category, reason in reversed(rows):
        corrected = {} if verdict == Verdict.NOISE else corrections.get(id, {})
        importance, harm = corrected.get("importance"), corrected.get("harm")
        example = Example(
            text,
            Verdict(verdict),
            Category(category) if category else None,
            Reason(reason) if reason else None,
            importance=Importance(importance) if importance else None,
            harm=Absent.NONE if harm == Absent.NONE else Harm(harm) if harm else None,
        )
        labelled.append(LabelledPost(id, example, tuple(keys[id])))
    return labelled


def _usable_corrections() -> dict[int, dict[str, str]]:
    """The standing values by post id and field, unless the post was edited since."""
    usable = (
        Correction.objects.in_force()
        .filter(post__deleted_at__isnull=True)
        .exclude(post__text="")
        .exclude(post__edited_at__gt=F("created_at"))
    )
    corrections: dict[int, dict[str, str]] = defaultdict(dict)
    for id, field, value in usable.order_by("-id").values_list("post", "field", "value")[
        :MAX_VERDICTS
    ]:
        corrections[id].setdefault(field, value)
    return corrections


def _implied_verdicts(
    corrections: Mapping[int, Mapping[str, str]],
) -> Iterator[tuple[int, str, str, str, str]]:
    """For corrected posts without any verdict. Only a real incident has a grade or a harm."""
    reviewed = Annotation.objects.in_force().filter(post=OuterRef("pk"))
    for posts in _in_batches(list(corrections)):
        unreviewed = posts.filter(~Exists(reviewed)).order_by("-id")
        for id, text, lead, verdict in unreviewed.values_list("id", "text", "lead", "verdict"):
            # An editor may well press "routine" or "nobody harmed" on noise.
            affirmed = {*corrections[id].values()} - {Importance.ROUTINE, Absent.NONE}
            if verdict == Verdict.RELAY:
                yield id, text, Verdict.RELAY, "", ""
            elif lead or affirmed:
                yield id, text, Verdict.LEAD, "", ""


def event_keys(ids: Sequence[int]) -> dict[int, list[Hashable]]:
    """Keys shared by posts of one event, which must stay on one side of the split."""
    keys: dict[int, list[Hashable]] = defaultdict(list)
    for posts in _in_batches(ids):
        for id, copy_key, undated, original, incident in posts.values_list(
            "id", "copy_key", "undated", "report__original_post_id", "report__incident"
        ):
            keys[id] += [("post", id), ("copy", copy_key)]
            if original:
                keys[id].append(("post", original))
            # An archive without times arrives all at once, which looks like one huge incident.
            if incident and not undated:
                keys[id].append(("incident", incident))
    return keys


def stream_sample(count: int, seed: int, without: Collection[Hashable]) -> dict[int, str]:
    """Unreviewed texts by id, in random order. Leaves out posts that have a key in `without`."""
    ends = Post.objects.aggregate(first=Min("id"), last=Max("id"))
    if ends["last"] is None:
        return {}
    span = range(max(ends["first"], ends["last"] - STREAM_REACH), ends["last"] + 1)
    rng, older = random.Random(seed), sampling.sampled_ids()
    ids = rng.sample(span, min(2 * count, len(span)))  # some are gone or reviewed
    ids += rng.sample(older, min(count // 2, len(older)))  # a fifth, if there are enough of both
    rng.shuffle(ids)
    representative = sampling.representative()
    texts: dict[int, str] = {}
    for posts in _in_batches(ids):
        unreviewed = posts.filter(
            representative, deleted_at=None, verification="", annotations=None
        )
        texts |= without_muted(unreviewed).exclude(text="").values_list("id", "text")
    keys = event_keys(list(texts))
    unrelated = (id for id in ids if id in texts and not any(key in without for key in keys[id]))
    distinct = {
        texts[id]: id for id in unrelated
    }  # a text counts once, however often it was posted
    return {id: text for text, id in list(distinct.items())[:count]}


def _in_batches(ids: Sequence[int]) -> Iterator[QuerySet[Post]]:
    for first in range(0, len(ids), _ID_BATCH_SIZE):
        yield Post.objects.filter(id__in=ids[first : first + _ID_BATCH_SIZE])
