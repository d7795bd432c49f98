"""The form that adds phrases, on the page of lists and in a card's dialog."""

from hashlib import sha256
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.rules.adding import add_phrases, check_phrases
from newsroom.rules.forms import AddPhrasesForm
from newsroom.rules.phrase_files import PhraseReader
from newsroom.rules.phrase_preview import PhrasePreview
from newsroom.rules.views.outcomes import report
from newsroom.rules.views.phrases import list_url

MAX_SHOWN = 20


@role_required(Role.TEAM_LEAD)
@require_safe
def dialog(request: DeskRequest) -> HttpResponse:
    selected = " ".join(request.GET.get("text", "").split())
    form = AddPhrasesForm(initial={"lines": selected}, auto_id="dialog_%s")
    del form.fields["file"]
    return render(request, "rules/dialog_phrase.html", {"form": form})


@role_required(Role.TEAM_LEAD)
@require_POST
def preview(request: DeskRequest) -> HttpResponse:
    form = AddPhrasesForm(request.POST, request.FILES)
    review = _review(form.reader) if form.is_valid() else {}
    return render(request, "rules/phrase_review.html", {"form": form} | review)


@role_required(Role.TEAM_LEAD)
@require_POST
def add(request: DeskRequest) -> HttpResponse:
    """Adds at once if there is no warning. Otherwise the user must confirm the same warnings."""
    form = AddPhrasesForm(request.POST, request.FILES)
    review = _review(form.reader) if form.is_valid() else {}
    seen = request.POST.get("confirm") or request.POST.get("harmless", "")
    if not review.get("new") or review["warnings"] not in ("", seen):
        return render(request, "rules/phrase_review.html", {"form": form, "sent": True} | review)
    outcome = add_phrases(review["harmless" if "harmless" in request.POST else "new"], request.user)
    message = _("Added: %(added)d. Listed already: %(listed)d. Left out: %(left)d.") % {
        "added": len(outcome.new),
        "listed": review["listed"],
        "left": len(review["refused"]) + len(review["new"]) - len(outcome.new),
    }
    level = messages.SUCCESS if outcome.new else messages.INFO
    return report(request, message, list_url(form.reader.kind), outcome.change, level)


def _review(reader: PhraseReader) -> dict[str, Any]:
    outcome = check_phrases(reader.phrases)
    phrase_preview = PhrasePreview(outcome.new)
    refused = [*reader.skipped, *outcome.refused]
    risky = [
        (phrase, leads) for phrase in outcome.new if (leads := phrase_preview.leads_hit(phrase))
    ]
    warned_of = "\n".join(str(what) for what, _why in (*refused, *risky))
    return {
        "new": outcome.new,
        "first": [(phrase, phrase_preview.condition(phrase)) for phrase in outcome.new[:MAX_SHOWN]],
        "listed": len(outcome.listed),
        "refused": refused,
        "risky": risky,
        "warnings": sha256(warned_of.encode()).hexdigest() if refused or risky else "",
        "harmless": [phrase for phrase in outcome.new if not phrase_preview.leads_hit(phrase)],
    }
