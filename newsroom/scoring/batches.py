"""One round of a worker: lease a batch, judge it, and write the findings back."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from classifier.signals.places.areas import area_of
from newsroom.db.bulk import in_values, insert_new, update_rows
from newsroom.incidents.queue import group_judged
from newsroom.posts.counting import recounting
from newsroom.posts.models import Post
from newsroom.posts.queue import OUT_OF_QUEUE, Claim, claim_batch
from newsroom.rules.models import Query, QueryMatch
from newsroom.scoring import suspects
from newsroom.scoring.judge import Finding, Judge, current_judge

BATCH_SIZE = 1_000
PROBE = "火事になったら困る"  # passes through every network and the parser

logger = logging.getLogger(__name__)


def judge_next_batch() -> int:
    """How many posts were taken; 0 when none waits."""
    current_judge()  # a slow or failing load must not use up a lease
    if not (claim := claim_batch(BATCH_SIZE)):
        return 0
    judge = current_judge()  # after the claim, so that a request to rescore is never missed
    if unsuspected := [id for id in claim.texts if id not in claim.suspects]:
        _judge_and_save(judge, claim.only(unsuspected))
    if claim.suspects:
        _judge_suspects(judge, claim)
    return len(claim.texts)


def _judge_and_save(judge: Judge, claim: Claim) -> None:
    with suspects.dying_if_stuck():
        findings, failures = _judge_apart_from_failures(judge, claim)
    save_findings(claim, judge, findings, failures)


def _judge_suspects(judge: Judge, claim: Claim) -> None:
    if convicted := suspects.convicted(claim):
        save_findings(claim.only(convicted), judge, {}, convicted)
    judge.judge([PROBE], explain=True)  # a scorer that dies on anything must blame no post
    for ids in suspects.line_ups(claim):
        with suspects.on_trial(claim, ids):
            _judge_and_save(judge, claim.only(ids))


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


def save_findings(
    claim: Claim, judge: Judge, findings: Mapping[int, Finding], failures: Mapping[int, str]
) -> None:
    rows = {id: {"id": id} | columns_of(finding) for id, finding in findings.items()}
    with transaction.atomic(), recounting(claim.texts):
        held = claim.still_held()
        _write(judge, [rows[id] for id in rows if id in held])
        update_rows(
            Post,
            [{"id": id, "failure": failures[id]} for id in held & set(failures)],
            **OUT_OF_QUEUE,
        )
        _store_matches({id: finding for id, finding in findings.items() if id in held})


def _write(judge: Judge, rows: Sequence[dict[str, Any]]) -> None:
    stamp = OUT_OF_QUEUE | {
        "failure": "",
        "model_name": judge.model_name,
        "rules_revision": judge.rulebook.revision,
        "scored_at": timezone.now(),
    }
    update_rows(Post, rows, **stamp)
    group_judged([row["id"] for row in rows])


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
