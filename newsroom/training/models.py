import calendar
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Q
from django.dispatch import receiver
from django.utils import timezone
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from classifier import presets
from classifier.training.retraining.outcome import Comparison
from newsroom.jobs.models import Leased
from newsroom.posts.choices import VERDICTS
from newsroom.posts.erasing import posts_erased
from newsroom.posts.models import Post
from newsroom.versions.models import Activation, Version

PAPER_PRESETS = {  # as the rows of the papers' tables are named
    "miyazaki": _("Miyazaki et al.: MeanVector + multi-task"),
    "miyazaki-mean-vector": _("Miyazaki et al.: MeanVector"),
    "miyazaki-final-state-multi-task": _("Miyazaki et al.: FinalState + multi-task"),
    "miyazaki-final-state": _("Miyazaki et al.: FinalState"),
    "miyazaki-no-attention-multi-task": _("Miyazaki et al.: Without attention + multi-task"),
    "miyazaki-no-attention": _("Miyazaki et al.: Without attention"),
    "takei": _("Takei et al.: MS + Characteristic (3d)"),
    "takei-random": _("Takei et al.: Random sample"),
    "takei-mixed": _("Takei et al.: Mixed sample (MS)"),
    "takei-tv": _("Takei et al.: MS + TV program names"),
    "takei-virtual": _("Takei et al.: MS + Virtual proper nouns"),
    "takei-idiom": _("Takei et al.: MS + idiomatic phrases"),
    "takei-1d": _("Takei et al.: MS + Characteristic (1d)"),
    "takei-hypothesis": _("Takei et al.: MS + Hypothesis Expression (HE)"),
    "takei-all": _("Takei et al.: MS + All features (3d + HE)"),
}


def preset_choices() -> list[tuple[str, str]]:
    labels = {presets.DEFAULT: _("Improve the active model"), **PAPER_PRESETS}
    return [(name, str(labels[name])) for name in presets.NAMES]


class Run(Leased):
    class State(models.TextChoices):
        QUEUED = "queued", pgettext_lazy("run", "Waiting for the training worker")
        RUNNING = "running", pgettext_lazy("run", "Running")
        DONE = "done", pgettext_lazy("run", "Finished")
        CANCELLED = "cancelled", pgettext_lazy("run", "Cancelled")
        FAILED = "failed", pgettext_lazy("run", "Failed")

    # The request.
    preset = models.CharField(
        _("preset"), max_length=64, choices=preset_choices, default=presets.DEFAULT
    )
    seed = models.PositiveIntegerField(_("seed"), default=0)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    scheduled = models.BooleanField(_("scheduled"), default=False)
    created_at = models.DateTimeField(_("asked for"), default=timezone.now)

    # Progress.
    state = models.CharField(_("state"), max_length=16, choices=State, default=State.QUEUED)
    is_open = models.BooleanField(default=True)  # queued or running
    started_at = models.DateTimeField(null=True, blank=True)
    stage = models.CharField(max_length=200, blank=True)
    progress = models.FloatField(default=0)  # from 0 to 1
    seconds_left = models.FloatField(null=True, blank=True)
    stage_only = models.BooleanField(default=False)  # the two above cover only this stage
    curves = models.JSONField(default=list, blank=True)  # [stage, losses] each
    ended_at = models.DateTimeField(null=True, blank=True)
    failure = models.TextField(blank=True)

    # The result.
    base = models.ForeignKey(Version, models.SET_NULL, null=True, blank=True, related_name="+")
    candidate = models.OneToOneField(
        Version, models.SET_NULL, null=True, blank=True, related_name="run"
    )
    outcome = models.JSONField(null=True, blank=True)  # a `Comparison`
    promoted = models.BooleanField(default=False)  # by the schedule

    class Meta:
        verbose_name, verbose_name_plural = _("training run"), _("training runs")
        constraints = [
            models.UniqueConstraint(
                fields=["is_open"], condition=Q(is_open=True), name="one_run_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return gettext("Run {number}").format(number=self.pk)

    @property
    def comparison(self) -> Comparison | None:
        return Comparison.from_json(self.outcome) if self.outcome else None

    @property
    def duration(self) -> timedelta | None:
        if not self.started_at:
            return None
        elapsed = (self.ended_at or timezone.now()) - self.started_at
        return timedelta(seconds=round(elapsed.total_seconds()))


class Trial(models.Model):
    """A held-out post of a run, or an unreviewed one on which its two models differ."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="trials")
    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    verdict = models.CharField(max_length=16, choices=VERDICTS, blank=True)
    active_score = models.FloatField()
    candidate_score = models.FloatField()
    differs = models.BooleanField()  # one model flags it and the other does not

    def __str__(self) -> str:
        return f"Post {self.post_id} in run {self.run_id}"


class SampledPost(models.Model):
    """A post that is kept for training past its retention period: see `sampling`."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="sampled")
    priority = models.FloatField(db_index=True)  # the lowest is evicted first

    def __str__(self) -> str:
        return f"Sampled post {self.post_id}"


class Pick(models.Model):
    """A post that the teach queue has offered."""

    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    # Which of `missed_leads.BANDS` it was drawn from at random. None if it was chosen.
    band = models.PositiveSmallIntegerField(null=True, blank=True)
    model_name = models.CharField(max_length=100)  # the active one at the time
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Pick of post {self.post_id}"


class Schedule(models.Model):
    """One row, or none while nobody has set it."""

    class Every(models.IntegerChoices):
        NEVER = 0, _("Never")
        DAY = 1, _("Every day")
        WEEK = 7, _("Every week")

    every = models.PositiveSmallIntegerField(_("retrain"), choices=Every, default=Every.NEVER)
    weekday = models.PositiveSmallIntegerField(
        _("on the day"), choices=WEEKDAYS, default=0, help_text=_("For a weekly schedule.")
    )
    hour = models.PositiveSmallIntegerField(
        _("at the hour"),
        default=4,
        validators=[MaxValueValidator(23)],
        help_text=_("In the desk's time zone. A turn with no new verdict is skipped."),
    )
    promotes = models.BooleanField(
        _("promote a model that is no worse"),
        default=True,
        help_text=_("Otherwise every candidate waits for an admin."),
    )
    due_at = models.DateTimeField(_("next turn"), null=True, blank=True)

    class Meta:
        verbose_name = verbose_name_plural = _("schedule")

    def __str__(self) -> str:
        return gettext("Retraining schedule")

    def describe(self) -> str:
        """For the audit log, which is not translated."""
        if not self.every:
            return "never"
        day = calendar.day_name[self.weekday] if self.every == self.Every.WEEK else "day"
        promotion = "by the schedule" if self.promotes else "by hand"
        return f"every {day} at {self.hour}:00, promotion {promotion}"

    def first_due_at(self) -> datetime | None:
        if not self.every:
            return None
        now = timezone.localtime()
        due = now.replace(hour=self.hour, minute=0, second=0, microsecond=0)
        due += timedelta(days=(self.weekday - now.weekday()) % self.every)
        return due if due > now else due + timedelta(days=self.every)

    def next_due_at(self, due: datetime) -> datetime:
        """Skips the runs that were missed while the desk was off."""
        period = timedelta(days=self.every)
        return timezone.localtime(due) + period * ((timezone.now() - due) // period + 1)


class Threshold(Activation):
    """A proxy that lists the threshold page in the admin's index."""

    class Meta:
        proxy = True
        verbose_name = verbose_name_plural = _("threshold")


@receiver(posts_erased)
def _delete_for_erased_posts(post_ids: list[int], **_: Any) -> None:
    """Scores derive from the text, so they go with it."""
    Trial.objects.filter(post__in=post_ids).delete()
    Pick.objects.filter(post__in=post_ids).delete()
