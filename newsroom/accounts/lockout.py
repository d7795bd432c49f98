"""Slowing down whoever guesses passwords or links. django-axes counts, and asks these functions.

A lock is always on an address, so nobody can lock an editor out from somewhere else. While a
name is guessed at from many addresses, each of them has one try in place of ten.
"""

from datetime import timedelta
from ipaddress import ip_network
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from axes.handlers.proxy import AxesProxyHandler
from axes.helpers import get_client_username
from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.signals import user_login_failed
from django.db.models import Q, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from newsroom.web.client_address import client_address

FAILURES_FOR_A_NAME = 10  # from one address
FAILURES_FOR_ALL_NAMES = 100
FAILURES_FROM_ANYWHERE = 20  # for one name
KNOWN_BROWSER_COOKIE, KNOWN_BROWSER_AGE = "hinomi_known", timedelta(days=365)
_LINK = {"username": "(link)"}  # no user's name has brackets


def client_network(request: HttpRequest) -> str | None:
    """The client's address, or for IPv6 its /64, since one subscriber has all of that."""
    address = client_address(request)
    if address and address.version == 6:
        address = ip_network((address, 64), strict=False).network_address
    return str(address) if address else None


def failure_limit(request: HttpRequest, credentials: Any) -> int:
    name = get_client_username(request, credentials)
    recent = AccessAttempt.objects.filter(
        attempt_time__gte=timezone.now() - settings.AXES_COOLOFF_TIME
    )
    failures = recent.aggregate(
        here=Sum("failures_since_start", filter=Q(ip_address=client_network(request)), default=0),
        name=Sum("failures_since_start", filter=Q(username=name), default=0),
    )
    if failures["here"] >= FAILURES_FOR_ALL_NAMES:
        return 0
    is_known = request.get_signed_cookie(KNOWN_BROWSER_COOKIE, None, salt=name or "") is not None
    return 1 if failures["name"] >= FAILURES_FROM_ANYWHERE and not is_known else FAILURES_FOR_A_NAME


def remember_browser(response: HttpResponse, user: Any, **unused: Any) -> None:
    """So that a typing error costs its user no more while someone else is guessing."""
    response.set_signed_cookie(
        KNOWN_BROWSER_COOKIE,
        "1",
        salt=user.username,
        max_age=KNOWN_BROWSER_AGE,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


class AccountAdapter(DefaultAccountAdapter):
    def get_client_ip(self, request: HttpRequest) -> str:
        """allauth limits the guesses at a second factor."""
        return client_network(request) or "0.0.0.0"


def locked_response(request: HttpRequest, *unused: Any) -> HttpResponse:
    seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
    response = render(request, "accounts/locked.html", {"minutes": seconds // 60}, status=429)
    response["Retry-After"] = seconds
    return response


def may_try_link(request: HttpRequest) -> bool:
    return AxesProxyHandler.is_allowed(request, _LINK)


def count_wrong_link(request: HttpRequest) -> None:
    user_login_failed.send(__name__, credentials=_LINK, request=request)
