"""Slowing down whoever guesses passwords or links. django-axes counts, and asks these functions.

A lock is always on an address, so nobody can lock an editor out from somewhere else.
"""

from ipaddress import ip_network
from typing import Any

from axes.handlers.proxy import AxesProxyHandler
from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.signals import user_login_failed
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from newsroom.web.client_address import client_address

FAILURES_FOR_A_NAME = 10  # from one address
FAILURES_FOR_ALL_NAMES = 100
_LINK = {"username": "(link)"}  # no user's name has brackets


def client_network(request: HttpRequest) -> str | None:
    """The client's address, or for IPv6 its /64, since one subscriber has all of that."""
    address = client_address(request)
    if address and address.version == 6:
        address = ip_network((address, 64), strict=False).network_address
    return str(address) if address else None


def failure_limit(request: HttpRequest, credentials: Any) -> int:
    recent = AccessAttempt.objects.filter(
        ip_address=client_network(request),
        attempt_time__gte=timezone.now() - settings.AXES_COOLOFF_TIME,
    )
    failures = recent.aggregate(all=Sum("failures_since_start", default=0))["all"]
    return FAILURES_FOR_A_NAME if failures < FAILURES_FOR_ALL_NAMES else 0


def locked_response(request: HttpRequest, *unused: Any) -> HttpResponse:
    seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
    response = render(request, "accounts/locked.html", {"minutes": seconds // 60}, status=429)
    response["Retry-After"] = seconds
    return response


def may_try_link(request: HttpRequest) -> bool:
    return AxesProxyHandler.is_allowed(request, _LINK)


def count_wrong_link(request: HttpRequest) -> None:
    user_login_failed.send(__name__, credentials=_LINK, request=request)
