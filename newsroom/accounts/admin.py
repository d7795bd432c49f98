"""Managing users on the admin site."""

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.http import HttpRequest

from newsroom.accounts.models import User

admin.site.site_header = admin.site.site_title = "Hinomi"
admin.site.unregister(Group)  # roles take the place of groups


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):
    actions = None  # deleting in bulk would bypass the audit log
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    filter_horizontal = []
    fieldsets = [
        (None, {"fields": ["username", "password", "role", "is_active"]}),
        (None, {"fields": ["last_name", "first_name", "email"]}),
    ]
    add_fieldsets = ((None, {"fields": ("username", "role", "password1", "password2")}),)

    # No admin can remove themselves, so the desk always has one.

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        return ["role", "is_active"] if obj == request.user else []

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return obj != request.user and super().has_delete_permission(request, obj)
