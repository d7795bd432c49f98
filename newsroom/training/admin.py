"""The admin pages for training runs, the schedule and the threshold."""

from datetime import timedelta
from decimal import Decimal
from math import ceil
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.db.models import F
from django.db.models.functions import Abs
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from classifier.training.retraining.outcome import FEWEST_OF_EACH, Comparison, Objection
from newsroom.accounts.models import User
from newsroom.audit.log import record
from newsroom.audit.models import AuditAction
from newsroom.training import figures, runs
from newsroom.training.models import Run, Schedule, Threshold
from newsroom.training.thresholds import current_post_rate, threshold_effects
from newsroom.versions.activation import (
    current_activation,
    lock_activation,
    set_threshold,
    threshold_on_promotion,
)
from newsroom.versions.models import Activation
from newsroom.versions.scale import TOP, out_of_100
from newsroom.web.pushing import pushed
from newsroom.web.stale_forms import StaleGuard, StaleGuardAdmin

DIFFERENCES_SHOWN = 100
UNATTENDED_AFTER = timedelta(seconds=30)


class RunForm(forms.ModelForm):
    class Meta:
        model = Run
        fields = ["preset", "seed"]


@admin.register(Run)
class RunAdmin(admin.ModelAdmin):
    actions = None
    ordering = ["-id"]
    list_display = ["__str__", "created_at", "preset", "scheduled", "state", "result"]

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("", guarded(self.changelist_view), name="training_run_changelist"),
            path("start/", guarded(require_POST(self.start)), name="start_run"),
            path("<int:pk>/", guarded(require_safe(self.page)), name="training_run_change"),
            path("<int:pk>/cancel/", guarded(require_POST(self.cancel)), name="cancel_run"),
        ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        runs.fail_abandoned()
        context = {
            "title": _("Training runs"),
            "run_form": RunForm(),
            "open_run": Run.objects.filter(is_open=True).first(),
            "schedule": Schedule.objects.exclude(due_at=None).first(),
        }
        return super().changelist_view(request, context)

    @admin.display(description=gettext_lazy("result"))
    def result(self, run: Run) -> str:
        return figures.result_of(run)

    def start(self, request: HttpRequest) -> HttpResponse:
        form = RunForm(request.POST)
        if not form.is_valid():
            causes = [f"{field.label}: {error}" for field in form for error in field.errors]
            messages.error(request, " ".join(causes))
            return redirect("admin:training_run_changelist")
        try:
            run = runs.request_run(cast(User, request.user), **form.cleaned_data)
        except runs.RunRefused as refusal:
            messages.error(request, str(refusal))
            return redirect("admin:training_run_changelist")
        return redirect("admin:training_run_change", run.pk)

    def cancel(self, request: HttpRequest, pk: int) -> HttpResponse:
        runs.cancel(get_object_or_404(Run, pk=pk).pk)
        return redirect("admin:training_run_change", pk)

    @pushed(every=1)
    def page(self, request: HttpRequest, pk: int) -> HttpResponse:
        """It watches its own progress for as long as the run is open."""
        runs.fail_abandoned()
        run = get_object_or_404(Run, pk=pk)
        context = {
            "run": run,
            "stage": figures.stage_name(run.stage),
            "result": figures.result_of(run),
            "minutes_left": None if run.seconds_left is None else ceil(run.seconds_left / 60),
            "unattended": not run.started_at and timezone.now() - run.created_at > UNATTENDED_AFTER,
            "curves": [curve.lines() for curve in figures.loss_curves(run)],
        }
        if HtmxDetails(request):
            if not run.is_open:
                return HttpResponseClientRedirect(request.path)
            return render(request, "admin/training/run_progress.html", context)
        if comparison := run.comparison:
            context |= _comparison_context(run, comparison)
        page = self.admin_site.each_context(request) | context | {"title": str(run)}
        return render(request, "admin/training/run.html", page)


def _comparison_context(run: Run, comparison: Comparison) -> dict[str, Any]:
    differing = run.trials.filter(differs=True, post__deleted_at=None).select_related("post")
    gap = Abs(F("candidate_score") - F("active_score"))
    enough_verdicts = Objection.TOO_FEW not in comparison.objections
    return {
        "comparison": comparison,
        "current": current_activation(),
        "threshold": run.candidate and threshold_on_promotion(run.candidate),
        "fewest": FEWEST_OF_EACH,
        "enough_verdicts": enough_verdicts,
        "objections": [figures.OBJECTIONS[objection] for objection in comparison.objections],
        "rows": figures.summary(comparison, current_post_rate()),
        "charts": [figures.precision_recall(comparison).lines()] * enough_verdicts
        + [figures.by_kind(comparison).bars()],
        "differing": differing.order_by(gap.desc())[:DIFFERENCES_SHOWN],
        "differing_count": differing.count(),
    }


@admin.register(Schedule)
class ScheduleAdmin(StaleGuardAdmin):
    fields = ["every", "weekday", "hour", "promotes", "due_at"]
    readonly_fields = ["due_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Schedule | None = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        schedule, _ = Schedule.objects.get_or_create(pk=1)
        return redirect("admin:training_schedule_change", schedule.pk)

    def save_model(self, request: HttpRequest, obj: Schedule, form: Any, change: bool) -> None:
        before = Schedule.objects.select_for_update().get(pk=obj.pk)
        retimed = {"every", "weekday", "hour"} & set(form.changed_data)
        obj.due_at = obj.first_due_at() if retimed else before.due_at
        obj.save()
        if before.describe() != obj.describe():
            record(AuditAction.SCHEDULE_CHANGED, f"{before.describe()} → {obj.describe()}")


class ThresholdForm(StaleGuard):
    threshold = forms.DecimalField(
        label=gettext_lazy("Threshold, out of 100"),
        min_value=1,  # so that 0.3 for 30 does not flood the desk
        max_value=Decimal("99.9"),
        decimal_places=1,
    )
    # Only compared: a threshold that was chosen for one model must not be set on another.
    model = forms.CharField(label=gettext_lazy("Active model"), required=False)

    @staticmethod
    def values_of(activation: Activation) -> dict[str, str]:
        return {"threshold": out_of_100(activation.threshold), "model": activation.version.name}

    def read_stored(self) -> dict[str, str]:
        return self.values_of(lock_activation())

    def clean_threshold(self) -> float:
        return float(self.cleaned_data["threshold"] / TOP)


@admin.register(Threshold)
class ThresholdAdmin(admin.ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.changelist_view)
        return [path("", view, name="training_threshold_changelist")]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        current = current_activation()
        form = ThresholdForm(request.POST or None, initial=ThresholdForm.values_of(current))
        user = cast(User, request.user)
        if form.save_if_current(lambda: set_threshold(form.cleaned_data["threshold"], user)):
            messages.success(request, _("The threshold is set. Recent unreviewed posts follow it."))
            return redirect(request.path)
        rate = current_post_rate()
        effects = threshold_effects(current, rate)
        context = {
            "title": _("Threshold"),
            "current": current,
            "form": form,
            "rate": rate,
            "effects": effects,
            "rows": [(setting, figures.cells_of(setting)) for setting in effects.settings],
            "chart": figures.trade_off(effects, rate).lines(),
        }
        page = self.admin_site.each_context(request) | context
        return render(request, "admin/training/threshold.html", page)
