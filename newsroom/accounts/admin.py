"""Managing users, and what a login needs, on the admin site."""

from importlib import import_module
from typing import Any

from django import forms
from django.apps import apps
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import UsernameField
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, resolve_url
from django.template.loader import render_to_string
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from newsroom.accounts.invitations import invitation_link, withdraw_password
from newsroom.accounts.models import ARCHIVE, LoginPolicy, User
from newsroom.accounts.second_factor import has_second_factor, remove_second_factor
from newsroom.accounts.sessions import recheck_all_logins
from newsroom.accounts.single_sign_on import is_connected
from newsroom.audit.log import record
from newsroom.audit.models import AuditAction
from newsroom.web.confirming import confirmation_page
from newsroom.web.stale_forms import StaleGuardAdmin

admin.site.site_header = admin.site.site_title = "Hinomi"
# Roles take the place of groups, and allauth's pages would show secrets.
for label in ("auth", "account", "mfa", "socialaccount"):
    app = apps.get_app_config(label)
    import_module(f"{app.name}.admin")
    admin.site.unregister(list(filter(admin.site.is_registered, app.get_models())))


class InviteForm(forms.ModelForm):
    class Meta:
        field_classes = {"username": UsernameField}

    def clean_username(self) -> str:
        if User.objects.filter(username__iexact=self.cleaned_data["username"]).exists():
            raise self.instance.unique_error_message(User, ["username"])
        return self.cleaned_data["username"]

    def save(self, commit: bool = True) -> User:
        self.instance.set_unusable_password()
        return super().save(commit)


@admin.register(User)
class UserAdmin(StaleGuardAdmin, auth_admin.UserAdmin):
    actions = None  # deleting in bulk would bypass the audit log
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    filter_horizontal = []
    form = forms.ModelForm
    fieldsets = [
        (None, {"fields": ["username", "role", "is_active", "logging_in"]}),
        (None, {"fields": ["last_name", "first_name", "email"]}),
    ]
    add_form = InviteForm
    add_form_template = None
    add_fieldsets = ((None, {"fields": ("username", "role")}),)

    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view(self.remove_second_factor)
        return [path("<id>/second-factor/", view), *super().get_urls()]

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        """A read-only field is shown without the request, which its link needs."""
        user = super().get_object(request, object_id, from_field)
        if user and self.has_change_permission(request, user) and user != request.user:
            user.link = invitation_link(request, user)
        return user

    @admin.display(description=gettext_lazy("Logging in"))
    def logging_in(self, user: User) -> str:
        facts = {"second_factor": has_second_factor(user), "connected": is_connected(user)}
        return render_to_string("accounts/logging_in.html", facts | {"person": user})

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Imports find the archive's account by its name, and nobody may log in as it."""
        is_archive = obj is not None and obj.username == ARCHIVE
        return not is_archive and super().has_change_permission(request, obj)

    # No admin can remove themselves or lock themselves out, so the desk always has one.

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        return ["logging_in", *(["role", "is_active"] if obj == request.user else [])]

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return obj != request.user and self.has_change_permission(request, obj)

    def user_change_password(
        self, request: HttpRequest, id: str, form_url: str = ""
    ) -> HttpResponse:
        user, page = self._colleague(request, id)
        if request.method == "POST":
            withdraw_password(user)
            return redirect(page)
        return confirmation_page(
            request,
            question=_("Reset the password of %s?") % user,
            consequence=_("They are logged out, and choose a new one with a link that you send."),
            button=_("Reset the password"),
            back=page,
        )

    def remove_second_factor(self, request: HttpRequest, id: str) -> HttpResponse:
        user, page = self._colleague(request, id)
        if request.method == "POST":
            remove_second_factor(user)
            return redirect(page)
        return confirmation_page(
            request,
            question=_("Remove the second factor of %s?") % user,
            consequence=_("They are logged out, and their password alone lets them in again."),
            button=_("Remove the second factor"),
            back=page,
        )

    def _colleague(self, request: HttpRequest, id: str) -> tuple[User, str]:
        """Another user, and their page."""
        if (user := self.get_object(request, id)) is None:
            raise Http404
        if not self.has_delete_permission(request, user):
            raise PermissionDenied
        return user, resolve_url("admin:accounts_user_change", user.pk)


@admin.register(LoginPolicy)
class LoginPolicyAdmin(StaleGuardAdmin):
    fields = ["requires_second_factor"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: LoginPolicy | None = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        policy, _created = LoginPolicy.objects.get_or_create(pk=1)
        return redirect("admin:accounts_loginpolicy_change", policy.pk)

    def save_model(self, request: HttpRequest, obj: LoginPolicy, form: Any, change: bool) -> None:
        obj.save()
        if form.has_changed():
            needed = "required" if obj.requires_second_factor else "optional"
            record(AuditAction.LOGIN_POLICY_CHANGED, f"Second factor: {needed}")
            recheck_all_logins()
