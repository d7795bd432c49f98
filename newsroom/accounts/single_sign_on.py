"""Logging in through an OpenID Connect provider, whose groups give the roles."""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, resolve_url
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from requests import RequestException

from newsroom.accounts.models import Role, User

# Groups are read at each login, so a login should not outlast the break between two shifts.
LOGIN_LIFETIME = timedelta(hours=20)

logger = logging.getLogger(__name__)


class ProviderAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        if (role := role_from(sociallogin.account.extra_data)) is None:
            _refuse(request, _("None of your groups gives a role on this desk. Ask an admin."))
        if sociallogin.state.get("process") == AuthProcess.CONNECT:
            return
        user = sociallogin.user
        if not sociallogin.is_existing:
            _add_user(request, sociallogin, role)
        elif not user.is_active:
            _refuse(request, _("Your account on this desk has been deactivated."))
        elif user.role != role:
            user.role = role
            user.save(update_fields=["role"])

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, *args: Any, **details: Any
    ) -> None:
        _give_up(request, details.get("exception") or request.GET.get("error") or "it had expired")

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: SocialAccount) -> str:
        return resolve_url("accounts:preferences")


@login_not_required
@require_safe
def sign_on(request: HttpRequest, provider_id: str, *, view: Callable[..., Any]) -> HttpResponse:
    """allauth's `view` does not expect the provider's description of itself to be out of reach."""
    try:
        return view(request, provider_id)
    except RequestException as error:
        _give_up(request, error)


def role_from(answers: dict[str, Any]) -> Role | None:
    """The highest role that the groups give. Providers list them in either of their answers."""
    groups = []
    for claims in (answers.get("id_token", {}), answers.get("userinfo", {})):
        listed = claims.get(settings.OIDC_GROUPS_CLAIM) or []
        groups += listed if isinstance(listed, list) else [listed]
    held = [role for role in Role if any(g in groups for g in settings.OIDC_GROUPS[role.name])]
    return max(held, default=None)


def is_connected(user: User) -> bool:
    return SocialAccount.objects.filter(user=user).exists()


def limit_lifetime(request: HttpRequest, **details: Any) -> None:
    if "sociallogin" in details:
        request.session.set_expiry(LOGIN_LIFETIME)


@transaction.atomic
def _add_user(request: HttpRequest, login: SocialLogin, role: Role) -> None:
    """A matching name proves nothing, so it never opens an account that exists."""
    user = login.user
    user.username, user.role = user.username or user.email or login.account.uid, role
    user.set_unusable_password()
    if User.objects.filter(username__iexact=user.username).exists():
        text = _(
            "This desk already has a user named %s. If that is you, log in with your password "
            "and connect single sign-on under Preferences."
        )
        _refuse(request, text % user.username)
    try:
        user.full_clean()
    except ValidationError as error:
        _refuse(request, " ".join(error.messages))
    login.email_addresses = []  # the desk sends its users no mail
    login.connect(request, user)


def _give_up(request: HttpRequest, cause: object) -> NoReturn:
    logger.warning("A login through the OpenID Connect provider failed: %r", cause)
    _refuse(request, _("Single sign-on did not finish. Try again, or tell an admin."))


def _refuse(request: HttpRequest, reason: str) -> NoReturn:
    messages.error(request, reason)
    page = "accounts:preferences" if request.user.is_authenticated else settings.LOGIN_URL
    raise ImmediateHttpResponse(redirect(page))
