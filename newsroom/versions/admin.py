import json
from collections.abc import Callable
from typing import Any, cast

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import filesizeformat
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from classifier.card import ModelError
from newsroom.accounts.models import User
from newsroom.versions.activation import current_activation, promote, roll_back
from newsroom.versions.active import active_model
from newsroom.versions.models import Activation, Version
from newsroom.versions.scale import out_of_100
from newsroom.versions.storage import starter_version

SWITCHES_SHOWN = 10


@admin.register(Version)
class VersionAdmin(admin.ModelAdmin):
    actions = None
    ordering = ["-id"]
    list_display = ["shown_name", "origin", "created_at", "state"]
    fields = ["shown_name", "origin", "created_at", "first_threshold", "weights", "record"]

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("<int:pk>/promote/", guarded(require_POST(self.promote)), name="promote"),
            path("<int:pk>/roll-back/", guarded(require_POST(self.roll_back)), name="roll_back"),
            *super().get_urls(),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Version]:
        return super().get_queryset(request).defer("learnt")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Version | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Version | None = None) -> bool:
        """Never the active model, nor the one that rolling back returns to."""
        if obj is None or obj.origin == Version.Origin.STARTER:
            return False
        current = current_activation()
        return obj not in (current.version, current.previous and current.previous.version)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return [str(version) for version in objs], {}, set(), []  # without listing every piece

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        starter_version()  # so that a new release's can be promoted
        switches = Activation.objects.select_related("version", "user").order_by("-id")
        context = {
            "title": _("Model versions"),
            "current": current_activation(),
            "switches": switches.defer("version__learnt")[:SWITCHES_SHOWN],
        }
        return super().changelist_view(request, context)

    @admin.display(description=gettext_lazy("name"), ordering="name")
    def shown_name(self, version: Version) -> str:
        return str(version)

    @admin.display(description=gettext_lazy("state"))
    def state(self, version: Version) -> str:
        active = active_model()
        if active.version_id == version.pk or (
            not active.version_id and version == starter_version()
        ):
            return format_html("<strong>{}</strong>", _("Active"))
        # The list is one form, so its token serves this button.
        return format_html(
            '<button class="button" formaction="{}">{}</button>',
            reverse("admin:promote", args=[version.pk]),
            _("Promote"),
        )

    @admin.display(description=gettext_lazy("threshold"))
    def first_threshold(self, version: Version) -> str:
        return out_of_100(version.threshold)

    @admin.display(description=gettext_lazy("size"))
    def weights(self, version: Version) -> str:
        return filesizeformat(version.size)

    @admin.display(description=gettext_lazy("data, settings and seed"))
    def record(self, version: Version) -> str:
        provenance = json.dumps(version.provenance, ensure_ascii=False, indent=2)
        return format_html("<pre>{}</pre>", provenance)

    def promote(self, request: HttpRequest, pk: int) -> HttpResponse:
        version = get_object_or_404(Version, pk=pk)

        def switch() -> Version:
            promote(version, cast(User, request.user))
            return version

        return self._switched(request, switch)

    def roll_back(self, request: HttpRequest, pk: int) -> HttpResponse:
        leaving = get_object_or_404(Version, pk=pk)
        return self._switched(request, lambda: roll_back(cast(User, request.user), leaving=leaving))

    def _switched(self, request: HttpRequest, switch: Callable[[], Version]) -> HttpResponse:
        before = out_of_100(current_activation().threshold)
        try:
            version = switch()
        except ModelError as error:
            messages.error(request, str(error))
        else:
            message = _("{name} is active. Recent unreviewed posts are being scored again.")
            messages.success(request, message.format(name=version))
            if before != (after := out_of_100(current_activation().threshold)):
                message = _("The threshold has changed with the model, from {before} to {after}.")
                messages.warning(request, message.format(before=before, after=after))
        return redirect("admin:versions_version_changelist")
