"""Logging in and out, changing a password, and creating the first admin."""

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from newsroom.accounts import first_run, lockout
from newsroom.accounts.access import DeskRequest, finish_login, role_required
from newsroom.accounts.first_run import FirstAdminForm
from newsroom.accounts.models import Role


class LoginView(auth_views.LoginView):
    template_name = "accounts/login.html"
    extra_context = {"has_admin": first_run.has_admin}

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return finish_login(self.request, form.get_user(), self.get_success_url())


login = LoginView.as_view()
logout = login_not_required(auth_views.LogoutView.as_view())


@login_not_required
@never_cache
@sensitive_post_parameters()
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not lockout.may_try_link(request):
        return lockout.locked_response(request)
    if first_run.is_valid_token(token):
        form = FirstAdminForm(request.POST or None)
        if not form.is_valid():
            return render(request, "accounts/setup.html", {"form": form})
        user = form.save(commit=False)
        if first_run.create_first_admin(token, user):
            return finish_login(request, user)
    lockout.count_wrong_link(request)
    return render(request, "accounts/setup_spent.html", status=404)


@role_required(Role.EDITOR)
@sensitive_post_parameters()
def change_password(request: DeskRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/password.html", {"form": form})
    auth.update_session_auth_hash(request, form.save())
    messages.success(request, _("Your password has been changed."))
    return redirect(settings.LOGIN_REDIRECT_URL)


@role_required(Role.ADMIN)
def admin_login(request: DeskRequest) -> HttpResponse:
    """Replaces the admin site's own form, so that there is one way to log in."""
    return redirect("admin:index")
