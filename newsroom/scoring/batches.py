"""One round of a worker: lease a batch, judge it, and write the findings back."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from classifier.signals.places.areas import area_of
from classifier.text.spans import merge_spans
from newsroom.db.bulk import in_values, insert_new, update_rows
from newsroom.incidents.queue import group_judged
from newsroom.jobs.leases import Lease
from newsroom.posts.counting import recounting
from newsroom.posts.models import Post
from newsroom.posts.queue import OUT_OF_QUEUE, SCORING_QUEUE
from newsroom.rules.models import Query, QueryMatch
from newsroom.scoring.judge import Finding, Judge, current_judge

SELF_TEST_TEXT = "火事になったら困る"  # passes through every network and the parser


def judge_next_batch() -> int:
    """How many posts were taken; 0 when none waits."""
    current_judge()  # a slow or failing load must not use up a lease
    return SCORING_QUEUE.process_next(_judge, _self_test)


def _self_test() -> None:
    current_judge().judge([SELF_TEST_TEXT], explain=True)


def _judge(lease: Lease[Post]) -> None:
    judge = current_judge()  # after the claim, so that a request to rescore is never missed
    posts = list(lease.rows().values_list("id", "text", "lat", "lon"))
    geotags = [(lat, lon) if lat and lon else None for *_, lat, lon in posts]
    findings = judge.judge([text for _, text, *_ in posts], geotags)
    save_findings(lease, judge, dict(zip([id for id, *_ in posts], findings, strict=True)))


def save_findings(lease: Lease[Post], judge: Judge, findings: Mapping[int, Finding]) -> None:
    rows = {id: {"id": id} | columns_of(finding) for id, finding in findings.items()}
    shared = OUT_OF_QUEUE | {
        "failure": "",
        "model_name": judge.model_name,
        "rules_revision": judge.rulebook.revision,
    }
    with transaction.atomic(), recounting(rows):
        ours = sorted(lease.lock())
        update_rows(Post, [rows[id] for id in ours], **shared, scored_at=timezone.now())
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
    return {
        "score": judgement.score,
        "lead": judgement.lead,
        "verdict": judgement.verdict,
        "category": judgement.category or "",
        "attention": pack_attention(judgement.attention or ()),
        "phrases": [[span.kind, span.start, span.end] for span in judgement.phrases],
        "hypothesis": judgement.hypothesis,
        "disagreement": judgement.disagreement,
        "query_spans": merge_spans(span for spans in finding.matches.values() for span in spans),
        "places": [place.to_json() for place in finding.circumstances.places],
        "area": area_of(name for at in finding.circumstances.places for name in at.prefectures),
        "stance": speaker.stance or "",
        "life_at_risk": speaker.life_at_risk,
        "denies": speaker.denies,
    }


def pack_attention(weights: Sequence[float]) -> bytes:
    peak = max(weights, default=0)
    return bytes(round(255 * weight / peak) for weight in weights) if peak else b""
