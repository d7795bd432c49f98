"""Accepting and declining suggested phrases."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.posts.choices import PHRASE_KINDS
from newsroom.rules import changes
from newsroom.rules.adding import add_phrases, check_phrases
from newsroom.rules.forms import expiry_after
from newsroom.rules.models import MAX_LENGTH, Phrase
from newsroom.rules.phrase_preview import PhrasePreview
from newsroom.rules.suggestions import MIN_AUTHORS, suggest_phrases
from newsroom.rules.views.outcomes import refuse, report

PAGE = "rules:suggestions"


@role_required(Role.TEAM_LEAD)
@require_safe
def index(request: DeskRequest) -> HttpResponse:
    context = {"suggestions": suggest_phrases(), "kinds": PHRASE_KINDS, "authors": MIN_AUTHORS}
    return render(request, "rules/suggestions.html", context)


@role_required(Role.TEAM_LEAD)
@require_POST
def accept(request: DeskRequest) -> HttpResponse:
    phrase = Phrase(
        kind=request.POST.get("kind", ""),
        text=request.POST.get("text", ""),
        expires_at=expiry_after("night") if "tonight" in request.POST else None,
    )
    if refused := check_phrases([phrase]).refused:
        return refuse(request, [cause for _phrase, cause in refused], PAGE)
    if "confirm" not in request.POST and PhrasePreview([phrase]).leads_hit(phrase):
        return refuse(
            request, [_("“%s” hits confirmed leads, so it was not added.") % phrase], PAGE
        )
    add_phrases([phrase], request.user)
    return report(request, _("Added “%s”.") % phrase, PAGE)


@role_required(Role.TEAM_LEAD)
@require_POST
def decline(request: DeskRequest) -> HttpResponse:
    text = request.POST.get("text", "")[:MAX_LENGTH]
    changes.decline([text])
    return report(request, _("“%s” will not be suggested again.") % text, PAGE)
