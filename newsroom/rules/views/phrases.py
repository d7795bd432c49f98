"""Listing, adding, editing, exporting and removing phrases."""

from hashlib import sha256
from typing import Any
from urllib.parse import unquote

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.audit.log import record
from newsroom.audit.models import AuditAction
from newsroom.formats.tables import TABLE_FORMATS, download
from newsroom.rules.adding import add_phrases, check_phrases
from newsroom.rules.changes import remove_rules
from newsroom.rules.forms import AddPhrasesForm, PhraseForm
from newsroom.rules.models import (
    LISTS,
    Phrase,
    phrases_containing,
)
from newsroom.rules.phrase_files import PhraseReader, export_chunks
from newsroom.rules.phrase_preview import PhrasePreview
from newsroom.rules.views.responses import PAGE_SIZE, refuse, report
from newsroom.web.repeats import safe_to_repeat

MAX_SHOWN = 20


@role_required(Role.TEAM_LEAD)
@require_safe
def phrases(request: DeskRequest) -> HttpResponse:
    kind = _chosen_list(request)
    counts = dict(_searched(request).values_list("kind").annotate(Count("id")))
    page = Paginator(_chosen(request).order_by("-id"), PAGE_SIZE).get_page(request.GET.get("page"))
    phrase_preview = PhrasePreview([])
    context = {
        "kind": kind,
        "lists": [(code, name, counts.get(code, 0)) for code, name in LISTS.items()],
        "total": sum(counts.values()),
        "page": page,
        "rows": [(phrase, phrase_preview.condition(phrase)) for phrase in page],
        "form": AddPhrasesForm(initial={"kind": kind}),
        "formats": TABLE_FORMATS,
    }
    return render(request, "rules/phrases.html", context)


@role_required(Role.TEAM_LEAD)
@require_safe
def export_phrases(request: DeskRequest, format: str) -> StreamingHttpResponse:
    if format not in TABLE_FORMATS:
        raise Http404
    name = f"phrases-{_chosen_list(request) or 'all'}"
    record(AuditAction.EXPORTED, unquote(request.get_full_path()))
    return download(name, format, export_chunks(_chosen(request), format))


@role_required(Role.TEAM_LEAD)
@require_http_methods(["GET", "POST"])
def edit_phrase(request: DeskRequest, phrase_id: int) -> HttpResponse:
    phrase = get_object_or_404(Phrase, pk=phrase_id)
    form = PhraseForm(request.POST or None, instance=phrase)
    is_valid = form.is_valid()  # which writes the form's values to `phrase`
    phrase_preview = PhrasePreview([phrase])
    leads = phrase_preview.leads_hit(phrase)
    may_hit_more = {"text", "kind", "always"} if phrase.always else {"text", "kind"}
    must_confirm = bool(leads) and is_valid and not may_hit_more.isdisjoint(form.changed_data)
    is_confirmed = not must_confirm or request.POST.get("confirm") == phrase.text
    if is_confirmed and form.save_as(request.user):
        return report(request, _("Saved “%s”.") % phrase, _list_url(phrase.kind))
    context = {
        "form": form,
        "condition": phrase_preview.condition(phrase),
        "leads": leads,
        "must_confirm": must_confirm,
    }
    return render(request, "rules/phrase.html", context)


class _SelectedPhrasesForm(forms.Form):
    phrase = forms.ModelMultipleChoiceField(Phrase.objects.all())


@role_required(Role.TEAM_LEAD)
@require_POST
def remove_phrases(request: DeskRequest) -> HttpResponse:
    back = f"{reverse('rules:phrases')}?{request.GET.urlencode()}"
    form = _SelectedPhrasesForm(request.POST)
    change = form.is_valid() and remove_rules(list(form.cleaned_data["phrase"]), request.user)
    if not change:
        return refuse(request, [_("Tick the phrases to remove. Some may be gone already.")], back)
    message = ngettext(
        "Removed %d phrase. History can bring it back.",
        "Removed %d phrases. History can bring them back.",
        change.count,
    )
    return report(request, message % change.count, back)


def _list_url(kind: str) -> str:
    return reverse("rules:phrases", query={"list": kind})


def _chosen_list(request: DeskRequest) -> str:
    kind = request.GET.get("list", "")
    return kind if kind in LISTS else ""


def _searched(request: DeskRequest) -> QuerySet[Phrase]:
    return phrases_containing(request.GET.get("q", ""))


def _chosen(request: DeskRequest) -> QuerySet[Phrase]:
    kind = _chosen_list(request)
    return _searched(request).filter(kind=kind) if kind else _searched(request)


@role_required(Role.TEAM_LEAD)
@require_safe
def phrase_dialog(request: DeskRequest) -> HttpResponse:
    selected = " ".join(request.GET.get("text", "").split())
    form = AddPhrasesForm(initial={"lines": selected}, auto_id="dialog_%s")
    del form.fields["file"]
    return render(request, "rules/dialog_phrase.html", {"form": form})


@safe_to_repeat
@role_required(Role.TEAM_LEAD)
@require_POST
def preview_phrases(request: DeskRequest) -> HttpResponse:
    form = AddPhrasesForm(request.POST, request.FILES)
    review = _review(form.reader) if form.is_valid() else {}
    return render(request, "rules/phrase_review.html", {"form": form} | review)


@role_required(Role.TEAM_LEAD)
@require_POST
def add_new_phrases(request: DeskRequest) -> HttpResponse:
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
    return report(request, message, _list_url(form.reader.kind), outcome.change, level)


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
