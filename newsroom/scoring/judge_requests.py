"""Judging texts that are not stored, for someone who is waiting.

The web process has no model. It leaves a row, which a worker answers before its next batch.
"""

import json
import time
from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from newsroom.jobs.clock import elapsed
from newsroom.jobs.leases import Lease
from newsroom.jobs.models import Heartbeat
from newsroom.jobs.queues import Queue
from newsroom.posts.incoming import MAX_TEXT_LENGTH
from newsroom.posts.queue import nudge_workers
from newsroom.posts.storing import storable
from newsroom.scoring.judge import Finding, current_judge
from newsroom.scoring.models import JudgeRequest

if TYPE_CHECKING:
    from pydantic import TypeAdapter

MAX_TEXTS = 100
TIMEOUT = timedelta(seconds=30)
PAUSE_SECONDS = 0.05
# A worker may be about to start, but each caller holds a web thread while it waits for one.
MAX_WAITING_FOR_A_WORKER = 2

REQUEST_QUEUE = Queue(
    "judge_requests",
    lambda: (
        JudgeRequest.objects.filter(findings="", failure="")
        .exclude(elapsed("expires_at", TIMEOUT))
        .order_by("id")
    ),
    lambda requests, error: requests.update(failure=repr(error)),
)


class NotJudged(Exception):
    """The message names the cause, for whoever asked."""


def judge_texts(texts: Sequence[str]) -> list[Finding]:
    """Judge in full, with the active model and the desk's rules. Not for use in a transaction.

    Raises `ValidationError` past a limit, and `NotJudged` if no worker answers.
    """
    if len(texts) > MAX_TEXTS or sum(map(len, texts)) > MAX_TEXT_LENGTH:
        raise ValidationError(
            _("At most %(texts)s texts, with %(length)s characters in all, are judged at a time."),
            params={"texts": MAX_TEXTS, "length": f"{MAX_TEXT_LENGTH:,}"},
        )
    if REQUEST_QUEUE.waiting().count() >= MAX_WAITING_FOR_A_WORKER and not _has_worker():
        raise _unanswered()
    deadline = time.monotonic() + TIMEOUT.total_seconds()
    request = JudgeRequest.objects.create(
        texts=json.dumps([storable(text) for text in texts]), expires_at=timezone.now() + TIMEOUT
    )
    row = JudgeRequest.objects.filter(pk=request.pk)
    try:
        nudge_workers()
        while not (answered := row.exclude(findings="", failure="").first()):
            if time.monotonic() > deadline:
                raise _unanswered()
            time.sleep(PAUSE_SECONDS)
    finally:
        row.delete()
    if answered.failure:
        raise NotJudged(_("The scorer failed on this text: %s") % answered.failure)
    return _findings().validate_json(answered.findings)


def answer_requests() -> None:
    """A worker's side of `judge_texts`."""
    while REQUEST_QUEUE.process_next(_answer):
        pass


def _answer(lease: Lease[JudgeRequest]) -> None:
    for texts in lease.rows().values_list("texts", flat=True):
        findings = current_judge().judge(json.loads(texts), explain=True)
        lease.release(findings=_findings().dump_json(findings).decode())


def _has_worker() -> bool:
    return Heartbeat.objects.alive("scoring").exists()


def _unanswered() -> NotJudged:
    if _has_worker():
        return NotJudged(_("The workers did not answer in time. Try again."))
    return NotJudged(_("No worker is running, so nothing can be judged."))


@cache
def _findings() -> "TypeAdapter[list[Finding]]":
    from pydantic import TypeAdapter  # late, since every command imports this module

    return TypeAdapter(list[Finding])
