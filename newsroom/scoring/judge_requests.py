"""Judging texts that are not stored, for someone who is waiting.

The web process has no model. It leaves a row, which a worker answers before its next batch.
"""

import json
import logging
import time
from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from newsroom.posts.incoming import MAX_TEXT_LENGTH
from newsroom.posts.queue import nudge_workers
from newsroom.posts.storing import storable
from newsroom.scoring.judge import Finding, current_judge
from newsroom.scoring.models import Question, live_workers

if TYPE_CHECKING:
    from pydantic import TypeAdapter

MAX_TEXTS = 100
PATIENCE = timedelta(seconds=30)
PAUSE_SECONDS = 0.05
# A worker may be about to start, but each caller holds a web thread while it waits for one.
MAX_WAITING_FOR_A_WORKER = 2

logger = logging.getLogger(__name__)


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
    waiting = Question.objects.filter(expires_at__gt=timezone.now())
    if waiting.count() >= MAX_WAITING_FOR_A_WORKER and not live_workers():
        raise _unanswered()
    question = Question.objects.create(
        texts=json.dumps([storable(text) for text in texts]), expires_at=timezone.now() + PATIENCE
    )
    asked = Question.objects.filter(pk=question.pk)
    try:
        nudge_workers()
        while not (answered := asked.exclude(findings="", failure="").first()):
            if timezone.now() > question.expires_at:
                raise _unanswered()
            time.sleep(PAUSE_SECONDS)
    finally:
        asked.delete()
    if answered.failure:
        raise NotJudged(_("The scorer failed on this text: %s") % answered.failure)
    return _findings().validate_json(answered.findings)


def answer_questions() -> None:
    """A worker's side of `judge_texts`."""
    for question in Question.objects.order_by("id"):
        row = Question.objects.filter(pk=question.pk)
        if question.expires_at < timezone.now():
            row.delete()  # whoever asked has gone
        elif not question.taken and row.filter(taken=False).update(taken=True):
            try:
                findings = current_judge().judge(json.loads(question.texts), explain=True)
            except Exception as error:
                logger.exception("A typed text could not be judged")
                row.update(failure=repr(error))
            else:
                row.update(findings=_findings().dump_json(findings).decode())


def _unanswered() -> NotJudged:
    if live_workers():
        return NotJudged(_("The workers did not answer in time. Try again."))
    return NotJudged(_("No worker is running, so nothing can be judged."))


@cache
def _findings() -> "TypeAdapter[list[Finding]]":
    from pydantic import TypeAdapter  # late, since every command imports this module

    return TypeAdapter(list[Finding])
