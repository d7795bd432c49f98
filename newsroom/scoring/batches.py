"""One round of a worker: lease a batch, judge it, and write the findings back."""

import time
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from django.db import transaction
from django.utils import timezone

from classifier.signals.places.areas import area_of
from classifier.text.spans import merge_spans
from newsroom.db.bulk import in_values, insert_new, update_rows
from newsroom.incidents.queue import group_judged
from newsroom.jobs.leases import Lease
from newsroom.posts.choices import damage_bits
from newsroom.posts.counting import recounting
from newsroom.posts.incoming import FEED_NETWORKS
from newsroom.posts.models import Lane, Post
from newsroom.posts.priority import prioritised
from newsroom.posts.queue import OUT_OF_QUEUE, SCORING_QUEUE
from newsroom.rules.models import Query, QueryMatch
from newsroom.scoring.judge import Finding, Judge, current_judge

FIRST_STEP = 200  # posts, which show how quick the rest of a batch will be
# A plea waits about this long for a batch. Ordinary posts take less, so their batches stay whole.
STEP_SECONDS = 0.4
BATCH_SECONDS = 1  # and leads about this long to be shown
SELF_TEST_TEXT = "火事になったら困る"  # passes through every network and the parser


def judge_next_batch() -> int:
    """How many posts were taken; 0 when none waits."""
    current_judge()  # a slow or failing load must not use up a lease
    return SCORING_QUEUE.process_next(_judge, _self_test)


def _self_test() -> None:
    current_judge().judge([SELF_TEST_TEXT], explain=True)


def _judge(lease: Lease[Post]) -> None:
    judge = current_judge()  # after the claim, so that a request to rescore is never missed
    in_order = SCORING_QUEUE.waiting() & lease.rows()
    posts: list[Any] = list(
        in_order.values_list("id", "text", "lat", "lon", "created_at", "network", named=True)
    )
    findings: dict[int, Finding] = {}
    step, began = FIRST_STEP, time.monotonic()
    while some := posts[len(findings) : len(findings) + step]:
        found = judge.judge(
            [post.text for post in some],
            [(post.lat, post.lon) if post.lat and post.lon else None for post in some],
            [post.created_at for post in some],
        )
        for post, finding in zip(some, found, strict=True):
            findings[post.id] = finding.as_relay() if post.network in FEED_NETWORKS else finding
        # A batch of reports takes seconds, so it ends early: at once for a plea, in it or waiting.
        if (seconds := time.monotonic() - began) >= BATCH_SECONDS:
            break
        if seconds >= STEP_SECONDS and Post.objects.filter(lane=Lane.PLEA).exists():
            break
        step = max(FIRST_STEP, round(len(findings) * STEP_SECONDS / seconds))
    save_findings(lease.only(findings), judge, findings)
    if len(findings) < len(posts):
        lease.release()


def save_findings(lease: Lease[Post], judge: Judge, findings: Mapping[int, Finding]) -> None:
    rows = {id: {"id": id} | columns_of(finding) for id, finding in findings.items()}
    shared = OUT_OF_QUEUE | {
        "failure": "",
        "model_name": judge.model_name,
        "rules_revision": judge.rulebook.revision,
    }
    with transaction.atomic(), recounting(rows):
        ours = sorted(lease.lock())
        stored, now = prioritised([rows[id] for id in ours]), timezone.now()
        # Apart, since those that the gate set aside have one value in most columns.
        update_rows(Post, [row for row in stored if row["attention"]], **shared, scored_at=now)
        update_rows(Post, [row for row in stored if not row["attention"]], **shared, scored_at=now)
        group_judged(ours)
        _store_matches({id: findings[id] for id in ours})


def _store_matches(findings: Mapping[int, Finding]) -> None:
    QueryMatch.objects.filter(in_values("post", findings)).delete()
    queries = set(Query.objects.values_list("id", flat=True))  # one may have been deleted since
    insert_new(
        QueryMatch,
        [
            {"post": id, "query": query}
            for id, finding in findings.items()
            for query in queries.intersection(finding.matches)
        ],
    )


def columns_of(finding: Finding) -> dict[str, Any]:
    judgement, speaker = finding.judgement, finding.circumstances.speaker
    places, spans = finding.circumstances.places, finding.matches.values()
    return {
        "score": judgement.score,
        "lead": judgement.lead,
        "verdict": judgement.verdict,
        "category": judgement.category or "",
        "importance": judgement.importance or "",
        "harm": judgement.harm or "",
        "damage": damage_bits(judgement.damage) if judgement.damage else 0,
        "subject": judgement.subject or "",
        "priority": judgement.priority,
        "attention": pack_attention(judgement.attention) if judgement.attention else b"",
        "phrases": [[span.kind, span.start, span.end] for span in judgement.phrases],
        "hypothesis": judgement.hypothesis,
        "disagreement": judgement.disagreement,
        "query_spans": merge_spans(chain.from_iterable(spans)) if spans else [],
        "places": [place.to_json() for place in places],
        "area": area_of(name for at in places for name in at.prefectures) if places else 0,
        "stance": speaker.stance or "",
        "life_at_risk": speaker.life_at_risk,
        "denies": speaker.denies,
    }


def pack_attention(weights: Sequence[float]) -> bytes:
    peak = max(weights, default=0)
    return bytes([round(255 * weight / peak) for weight in weights]) if peak else b""
