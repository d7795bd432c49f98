"""Logins: their backend, and the hourly check that renews them."""

import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import AnonymousUser
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from newsroom.accounts.access import is_from_script
from newsroom.accounts.models import User, live_sessions
from newsroom.accounts.second_factor import lacks_second_factor

CHECK_SECONDS = 3600
_CHECKED_AT = "checked_at"
_WHILE_ADDING_SECOND_FACTOR = {
    "mfa_activate_totp",
    "account_reauthenticate",
    "accounts:language",
    settings.LOGIN_URL,
    "accounts:logout",
}


class Backend(ModelBackend):
    """Every stored session names this class by its path, so moving it would log everyone out."""


class LoginCheckMiddleware(MiddlewareMixin):
    """Renews a login that is in use, and holds back one that lacks a required second factor."""

    def process_view(self, request: Any, view: Callable[..., Any], *unused: Any) -> Any:
        session = request.session
        if SESSION_KEY not in session or time.time() < session.get(_CHECKED_AT, 0) + CHECK_SECONDS:
            return None
        if not request.user.is_authenticated or check_login(request, request.user):
            return None
        request.is_held_back = True
        if request.resolver_match.view_name in _WHILE_ADDING_SECOND_FACTOR:
            return None
        return (
            HttpResponse(status=401) if is_from_script(request) else redirect("mfa_activate_totp")
        )


def check_login(request: HttpRequest, user: User, **unused: Any) -> bool:
    """Whether the login may be used. Writing to the session puts off its expiry."""
    if lacks_second_factor(user):
        request.session.pop(_CHECKED_AT, None)
        return False
    request.session[_CHECKED_AT] = time.time()
    return True


def recheck_all_logins() -> None:
    for key in live_sessions().values_list("session_key", flat=True):
        session = SessionStore(key)
        if session.pop(_CHECKED_AT, None):
            session.save()


def held_back(request: HttpRequest) -> dict[str, Any]:
    """A context processor. Such a login's pages have no navigation and no live parts."""
    return {"user": AnonymousUser()} if hasattr(request, "is_held_back") else {}
