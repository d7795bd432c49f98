"""Saying how a change went, on the next page or in a card's dialog."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRedirect, retarget

from newsroom.accounts.access import DeskRequest
from newsroom.rules.models import (
    Change,
)

PAGE_SIZE = 50


def in_dialog(request: DeskRequest) -> bool:
    """Whether the request comes from the dialog that a card opens."""
    return "Rule-Dialog" in request.headers


def report(
    request: DeskRequest,
    message: str,
    next_page: str,
    change: Change | None = None,
    level: int = messages.SUCCESS,
) -> HttpResponse:
    """Show the message in the dialog, with an undo for `change`, or else on `next_page`."""
    if in_dialog(request):
        context = {"message": message, "level": messages.DEFAULT_TAGS[level], "change": change}
        return retarget(render(request, "rules/dialog_outcome.html", context), "#rule-dialog")
    messages.add_message(request, level, message)
    response = redirect(next_page)
    return HttpResponseClientRedirect(response.url) if request.htmx else response


def refuse(request: DeskRequest, causes: list[str], next_page: str) -> HttpResponse:
    return report(request, " ".join(causes), next_page, level=messages.ERROR)
