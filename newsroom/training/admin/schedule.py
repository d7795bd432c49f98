from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from newsroom.training.models import Schedule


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
