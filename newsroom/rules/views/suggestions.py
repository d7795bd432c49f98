"""Taking or turning down suggested phrases."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from classifier.text.normalise import searchable
from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.posts.choices import PHRASE_KINDS
from newsroom.rules.adding import add_unless_listed, check_phrases
from newsroom.rules.changes import decline
from newsroom.rules.forms import expiry_after
from newsroom.rules.models import (
    MAX_LENGTH,
    DeclinedPhrase,
    Phrase,
)
from newsroom.rules.phrase_preview import PhrasePreview
from newsroom.rules.suggestions import MIN_AUTHORS, suggest_phrases
from newsroom.rules.views.responses import PAGE_SIZE, refuse, report

SUGGESTIONS_PAGE = "rules:suggestions"


@role_required(Role.TEAM_LEAD)
@require_safe
def suggestions(request: DeskRequest) -> HttpResponse:
    context = {"suggestions": suggest_phrases(), "kinds": PHRASE_KINDS, "authors": MIN_AUTHORS}
    return render(request, "rules/suggestions.html", context)


@role_required(Role.TEAM_LEAD)
@require_POST
def accept_suggestion(request: DeskRequest) -> HttpResponse:
    phrase = Phrase(
        kind=request.POST.get("kind", ""),
        text=request.POST.get("text", ""),
        expires_at=expiry_after("night") if "tonight" in request.POST else None,
    )
    if refused := check_phrases([phrase]).refused:
        return refuse(request, [cause for _phrase, cause in refused], SUGGESTIONS_PAGE)
    if "confirm" not in request.POST and PhrasePreview([phrase]).leads_hit(phrase):
        return refuse(
            request,
            [_("“%s” hits confirmed leads, so it was not added.") % phrase],
            SUGGESTIONS_PAGE,
        )
    if not (listed := add_unless_listed(phrase, request.user)):
        return report(request, _("Added “%s”.") % phrase, SUGGESTIONS_PAGE)
    if (listed.kind, listed.expires_at) == (phrase.kind, phrase.expires_at):
        return report(
            request, _("“%s” is listed already.") % listed, SUGGESTIONS_PAGE, level=messages.INFO
        )
    cause = _(
        "Not added: “%(phrase)s” was listed meanwhile. List: %(list)s. Expires: %(expiry)s. "
        "You can change it here."
    ) % {
        "phrase": listed,
        "list": listed.get_kind_display(),
        "expiry": f"{localtime(listed.expires_at):%Y-%m-%d %H:%M}"
        if listed.expires_at
        else _("Never"),
    }
    return refuse(request, [cause], reverse("rules:phrase", args=[listed.pk]))


@role_required(Role.TEAM_LEAD)
@require_POST
def decline_suggestion(request: DeskRequest) -> HttpResponse:
    text = request.POST.get("text", "")[:MAX_LENGTH]
    decline([text])
    return report(request, _("“%s” will not be suggested again.") % text, SUGGESTIONS_PAGE)


@role_required(Role.TEAM_LEAD)
@require_safe
def declined_phrases(request: DeskRequest) -> HttpResponse:
    searched = searchable(request.GET.get("q", "")[:MAX_LENGTH]).text
    declined = DeclinedPhrase.objects.filter(folded__contains=searched).order_by("-id")
    page = Paginator(declined, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "rules/declined.html", {"page": page})


@role_required(Role.TEAM_LEAD)
@require_POST
def allow_phrase(request: DeskRequest, declined_id: int) -> HttpResponse:
    DeclinedPhrase.objects.filter(pk=declined_id).delete()
    back = reverse("rules:declined", query=request.GET)
    return report(request, _("It may be suggested again."), back)
