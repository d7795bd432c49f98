from decimal import Decimal
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from newsroom.accounts.models import User
from newsroom.training import figures
from newsroom.training.models import Schedule, Threshold
from newsroom.training.post_rate import current_post_rate
from newsroom.training.thresholds import threshold_effects
from newsroom.versions.activation import current_activation, set_threshold
from newsroom.versions.scale import TOP, out_of_100


@admin.register(Schedule)
class ScheduleAdmin(admin.ModelAdmin):
    fields = ["every", "hour", "promotes", "due_at"]
    readonly_fields = ["due_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Schedule | None = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        schedule, _ = Schedule.objects.get_or_create(pk=1)
        return redirect("admin:training_schedule_change", schedule.pk)

    def save_model(self, request: HttpRequest, obj: Schedule, form: Any, change: bool) -> None:
        if {"every", "hour"} & set(form.changed_data):
            obj.due_at = obj.first_turn()
        obj.save()


class ThresholdForm(forms.Form):
    threshold = forms.DecimalField(
        label=gettext_lazy("Threshold, out of 100"),
        min_value=1,  # so that 0.3 for 30 does not flood the desk
        max_value=Decimal("99.9"),
        decimal_places=1,
    )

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
        initial = {"threshold": out_of_100(current.threshold)}
        form = ThresholdForm(request.POST or None, initial=initial)
        if form.is_valid():
            set_threshold(form.cleaned_data["threshold"], cast(User, request.user))
            messages.success(request, _("The threshold is set. Recent unreviewed posts follow it."))
            return redirect(request.path)
        flow = current_post_rate()
        seen = threshold_effects(current, flow)
        context = {
            "title": _("Threshold"),
            "current": current,
            "form": form,
            "flow": flow,
            "outlook": seen,
            "rows": [(setting, figures.cells_of(setting)) for setting in seen.settings],
            "chart": figures.trade_off(seen, flow).lines(),
        }
        page = self.admin_site.each_context(request) | context
        return render(request, "admin/training/threshold.html", page)
