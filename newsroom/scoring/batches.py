"""One round of a worker: lease a batch, judge it, and write the findings back."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from classifier.signals.places.areas import area_of
from newsroom.config.database import insert_new, update_rows
from newsroom.incidents.waiting import group_judged
from newsroom.posts.models import Post
from newsroom.posts.waiting import OUT_OF_QUEUE, Claim, claim_batch
from newsroom.rules.models import Query, QueryMatch
from newsroom.scoring.judge import Finding, Judge, current_judge

BATCH_SIZE = 256
PROBE = "火事になったら困る"  # passes through every network and the parser

logger = logging.getLogger(__name__)


def judge_next_batch() -> int:
    """How many posts were taken; 0 when none waits."""
    current_judge()  # a slow or failing load must not use up a lease
    if not (claim := claim_batch(BATCH_SIZE)):
        return 0
    judge = current_judge()  # after the claim, so that a request to rescore is never missed
    findings, failures = _judge_apart_from_failures(judge, claim)
    save_findings(claim, judge, findings, failures)
    return len(claim.texts)


def _judge_apart_from_failures(
    judge: Judge, claim: Claim
) -> tuple[dict[int, Finding], dict[int, str]]:
    texts, geotags = claim.texts, [claim.geotags.get(id) for id in claim.texts]
    try:
        return dict(zip(texts, judge.judge(list(texts.values()), geotags), strict=True)), {}
    except Exception:
        logger.exception("A batch failed, so its posts are judged one by one")
    # If this fails too, the posts are not to blame: they stay queued.
    judge.judge([PROBE], explain=True)
    findings, failures = {}, {}
    for post_id, text in texts.items():
        try:
            [findings[post_id]] = judge.judge([text], [claim.geotags.get(post_id)])
        except Exception as error:
            failures[post_id] = repr(error)
    return findings, failures


@transaction.atomic
def save_findings(
    claim: Claim, judge: Judge, findings: Mapping[int, Finding], failures: Mapping[int, str]
) -> None:
    held = claim.still_held()
    findings = {id: finding for id, finding in findings.items() if id in held}
    stamp = OUT_OF_QUEUE | {
        "failure": "",
        "model_name": judge.model_name,
        "rules_revision": judge.rulebook.revision,
        "scored_at": timezone.now(),
    }
    update_rows(Post, [{"id": id} | columns_of(found) | stamp for id, found in findings.items()])
    update_rows(
        Post, [{"id": id, "failure": failures[id]} | OUT_OF_QUEUE for id in held & set(failures)]
    )
    group_judged(list(findings))
    QueryMatch.objects.filter(post_id__in=list(findings)).delete()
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
        "query_spans": sorted({span for spans in finding.matches.values() for span in spans}),
        "places": [place.to_json() for place in finding.circumstances.places],
        "area": area_of(name for at in finding.circumstances.places for name in at.prefectures),
        "stance": speaker.stance or "",
        "life_at_risk": speaker.life_at_risk,
        "denies": speaker.denies,
    }


def pack_attention(weights: Sequence[float]) -> bytes:
    peak = max(weights, default=0)
    return bytes(round(255 * weight / peak) for weight in weights) if peak else b""
