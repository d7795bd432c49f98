"""Who may call what, and how often."""

from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework import authentication, permissions, throttling
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from newsroom.accounts.models import User
from newsroom.api.models import Token
from newsroom.api.tokens.keeping import use_token


class ApiRequest(Request):
    """The request as an endpoint gets it."""

    user: User
    auth: Token


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        if not (token := use_token(key)):
            raise AuthenticationFailed(
                _("This token is unknown or revoked, or its user has been deactivated.")
            )
        return token.user, token


class HasRole(permissions.BasePermission):
    """Lets in the view's `required_role` and those above it."""

    def has_permission(self, request: ApiRequest, view: Any) -> bool:
        role = view.required_role
        self.message = _("This needs the role “%s”.") % role.label
        return request.user.is_authenticated and request.user.role >= role


class Throttle(throttling.UserRateThrottle):
    """Counts by user, so that another token is not another allowance."""

    scope = "requests"

    def get_rate(self) -> str:
        return f"{settings.API_RATES[self.scope]}/minute"


class JudgingThrottle(Throttle):
    """A typed text goes ahead of the live posts."""

    scope = "judging"


class ExportThrottle(Throttle):
    scope = "exports"
