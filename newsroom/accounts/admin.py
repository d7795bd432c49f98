"""Managing users on the admin site."""

from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from newsroom.accounts.models import ARCHIVE, User
from newsroom.web.stale_forms import StaleGuardAdmin

admin.site.site_header = admin.site.site_title = "Hinomi"
admin.site.unregister(Group)  # roles take the place of groups


@admin.register(User)
class UserAdmin(StaleGuardAdmin, auth_admin.UserAdmin):
    actions = None  # deleting in bulk would bypass the audit log
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    filter_horizontal = []
    fieldsets = [
        (None, {"fields": ["username", "password", "role", "is_active"]}),
        (None, {"fields": ["last_name", "first_name", "email"]}),
    ]
    add_fieldsets = ((None, {"fields": ("username", "role", "password1", "password2")}),)

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Imports find the archive's account by its name, and nobody may log in as it."""
        is_archive = obj is not None and obj.username == ARCHIVE
        return not is_archive and super().has_change_permission(request, obj)

    # No admin can remove themselves or lock themselves out, so the desk always has one.

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        return ["role", "is_active"] if obj == request.user else []

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return obj != request.user and self.has_change_permission(request, obj)

    def user_change_password(
        self, request: HttpRequest, id: str, form_url: str = ""
    ) -> HttpResponse:
        disabling = request.POST.get("usable_password") == "false"
        if disabling and self.get_object(request, id) == request.user:
            messages.error(request, _("You cannot disable your own password."))
            return redirect(request.get_full_path())
        return super().user_change_password(request, id, form_url)
