"""The read-only audit log on the admin site."""

from typing import Any

from django.contrib import admin
from django.db.models import Case, QuerySet, Value, When
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from newsroom.audit.models import AuditAction, Entry


@admin.register(Entry)
class EntryAdmin(admin.ModelAdmin):
    list_display = ["time", "action", "shown_subject", "actor", "channel", "address"]
    list_display_links = None
    list_filter = ["action", "channel", "created_at"]
    search_fields = ["actor", "subject", "action", "action_label"]
    ordering = ["-id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Entry]:
        """With each action as the list words it, so that a search finds what the reader sees."""
        labels = (When(action=action, then=Value(str(action.label))) for action in AuditAction)
        return super().get_queryset(request).annotate(action_label=Case(*labels))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Entry | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Entry | None = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": _("Audit log")})

    @admin.display(description=gettext_lazy("time"), ordering="id")
    def time(self, entry: Entry) -> str:
        return f"{timezone.localtime(entry.created_at):%Y-%m-%d %H:%M:%S}"

    @admin.display(description=Entry._meta.get_field("subject").verbose_name, ordering="subject")
    def shown_subject(self, entry: Entry) -> str:
        """Roles are stored in English."""
        if entry.action not in (AuditAction.USER_ADDED, AuditAction.ROLE_CHANGED):
            return entry.subject
        user, _colon, roles = entry.subject.rpartition(": ")
        return f"{user}: {' → '.join(map(_, roles.split(' → ')))}"
