"""Token authentication, role permissions and rate limits."""

import time
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.utils.translation import gettext as _
from rest_framework import authentication, permissions, throttling
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from newsroom.accounts.models import User
from newsroom.api.models import Token
from newsroom.api.tokens import authenticate_token

MINUTE = 60


class ApiRequest(Request):
    """An authenticated request, for type checking."""

    user: User
    auth: Token


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        if not (token := authenticate_token(key)):
            raise AuthenticationFailed(
                _("This token is unknown or revoked, or its user has been deactivated.")
            )
        return token.user, token


class HasRole(permissions.BasePermission):
    """Allows the view's `required_role` and those above it."""

    def has_permission(self, request: ApiRequest, view: Any) -> bool:
        role = view.required_role
        self.message = _("This needs the role “%s”.") % role.label
        return request.user.is_authenticated and request.user.role >= role


class Throttle(throttling.BaseThrottle):
    """Counts by user, so that another token is not another allowance.

    The framework's own throttles read and rewrite a list, so racing servers would lose counts.
    """

    scope = "requests"

    def allow_request(self, request: ApiRequest, view: Any) -> bool:
        key = f"rate:{self.scope}:{request.user.pk}"
        try:
            self.ends_at = cache.get_or_set(key, int(time.time()) + MINUTE, MINUTE) or 0
            cache.add(counter := f"{key}:{self.ends_at}", 0, 2 * MINUTE)
            return cache.incr(counter) <= settings.API_RATES[self.scope]
        except ValueError:  # the count has just been flushed
            return True

    def wait(self) -> float:
        return max(1, self.ends_at - time.time())


class JudgingThrottle(Throttle):
    """Has its own rate, since these texts are scored ahead of live posts."""

    scope = "judging"


class ExportThrottle(Throttle):
    scope = "exports"
