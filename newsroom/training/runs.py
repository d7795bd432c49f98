"""Requesting, claiming and ending training runs."""

from contextlib import suppress
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from classifier import presets
from newsroom.accounts.models import User
from newsroom.jobs.celery import send_on_commit
from newsroom.jobs.leases import Lease, acquire, unleased
from newsroom.posts.models import Annotation, Correction
from newsroom.posts.storing import storable
from newsroom.training.models import Run, Schedule

TRAINING_TASK = "training.attend"
WORKER_DIED = gettext_noop(
    "The training worker stopped answering. It was killed, or its machine went down."
)


class RunRefused(Exception):
    """The message says why, for whoever asked."""


def request_run(
    user: User | None, preset: str = presets.DEFAULT, seed: int = 0, *, scheduled: bool = False
) -> Run:
    fail_abandoned()
    if not (Annotation.objects.in_force().exists() or Correction.objects.in_force().exists()):
        raise RunRefused(_("There are no verdicts to learn from yet."))
    try:
        with transaction.atomic():
            run = Run.objects.create(user=user, preset=preset, seed=seed, scheduled=scheduled)
    except IntegrityError:
        raise RunRefused(_("A run is already going. Wait for it, or cancel it.")) from None
    send_on_commit(TRAINING_TASK)
    return run


def request_due_run() -> None:
    """If a run is going, the scheduled one waits for it to end."""
    schedule = Schedule.objects.filter(every__gt=0, due_at__lte=timezone.now()).first()
    if not (schedule and schedule.due_at) or Run.objects.filter(is_open=True).exists():
        return
    unchanged = Schedule.objects.filter(pk=schedule.pk, due_at=schedule.due_at)
    if unchanged.update(due_at=schedule.next_due_at(schedule.due_at)) and _has_new_labels():
        with suppress(RunRefused):
            request_run(None, scheduled=True)


def queued() -> QuerySet[Run]:
    return Run.objects.filter(is_open=True, state=Run.State.QUEUED)


def claim_run() -> Lease[Run] | None:
    if not (ids := list(queued().values_list("id", flat=True))):
        return None
    return acquire(queued(), ids, state=Run.State.RUNNING, started_at=timezone.now())


def running(id: int) -> QuerySet[Run]:
    """Empty once the run has ended, so that an update through it also says whether to go on."""
    return Run.objects.filter(id=id, state=Run.State.RUNNING)


def end(runs: QuerySet[Run], state: Run.State, **fields: Any) -> bool:
    open_runs = runs.filter(is_open=True)
    return bool(open_runs.update(state=state, is_open=False, ended_at=timezone.now(), **fields))


def cancel(id: int) -> bool:
    return end(Run.objects.filter(id=id), Run.State.CANCELLED)


def fail(id: int, cause: str) -> None:
    end(running(id), Run.State.FAILED, failure=storable(cause))


def fail_abandoned() -> None:
    """Pages call this too, since the worker that would notice is the one that is gone."""
    abandoned = Run.objects.filter(unleased(), is_open=True, state=Run.State.RUNNING)
    if abandoned.exists():
        end(abandoned, Run.State.FAILED, failure=WORKER_DIED)


def _has_new_labels() -> bool:
    finished = Run.objects.filter(state=Run.State.DONE, preset=presets.DEFAULT)
    last = finished.order_by("-id").first()
    return not last or any(
        model.objects.filter(created_at__gte=last.started_at).exists()
        for model in (Annotation, Correction)
    )
