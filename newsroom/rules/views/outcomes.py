"""How every page of rules reports what an action did."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRedirect, retarget

from newsroom.accounts.access import DeskRequest
from newsroom.rules.models import Change


def in_dialog(request: DeskRequest) -> bool:
    """Whether the request comes from the dialog that a card opens."""
    return "Rule-Dialog" in request.headers


def report(
    request: DeskRequest,
    message: str,
    then: str,
    change: Change | None = None,
    level: int = messages.SUCCESS,
) -> HttpResponse:
    """Say it in the dialog, with a way to undo `change`, or else on the page `then`."""
    if in_dialog(request):
        context = {"message": message, "level": messages.DEFAULT_TAGS[level], "change": change}
        return retarget(render(request, "rules/dialog_outcome.html", context), "#rule-dialog")
    messages.add_message(request, level, message)
    response = redirect(then)
    return HttpResponseClientRedirect(response.url) if request.htmx else response


def refuse(request: DeskRequest, causes: list[str], then: str) -> HttpResponse:
    return report(request, " ".join(causes), then, level=messages.ERROR)
