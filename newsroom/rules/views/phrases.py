"""Listing, editing, removing and exporting phrases."""

from urllib.parse import unquote

from django import forms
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
from newsroom.rules.changes import remove_rules
from newsroom.rules.forms import AddPhrasesForm, PhraseForm
from newsroom.rules.models import LISTS, Phrase, phrases_containing
from newsroom.rules.phrase_files import export_chunks
from newsroom.rules.phrase_preview import PhrasePreview
from newsroom.rules.views.outcomes import refuse, report

PAGE_SIZE = 50


@role_required(Role.TEAM_LEAD)
@require_safe
def index(request: DeskRequest) -> HttpResponse:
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
def export(request: DeskRequest, format: str) -> StreamingHttpResponse:
    if format not in TABLE_FORMATS:
        raise Http404
    name = f"phrases-{_chosen_list(request) or 'all'}"
    record(AuditAction.EXPORTED, unquote(request.get_full_path()))
    return download(name, format, export_chunks(_chosen(request), format))


@role_required(Role.TEAM_LEAD)
@require_http_methods(["GET", "POST"])
def edit(request: DeskRequest, phrase_id: int) -> HttpResponse:
    phrase = get_object_or_404(Phrase, pk=phrase_id)
    form = PhraseForm(request.POST or None, instance=phrase)
    is_valid = form.is_valid()  # which writes the form's values to `phrase`
    phrase_preview = PhrasePreview([phrase])
    leads = phrase_preview.leads_hit(phrase)
    must_confirm = bool(leads) and is_valid and not {"text", "kind"}.isdisjoint(form.changed_data)
    if is_valid and (not must_confirm or request.POST.get("confirm") == phrase.text):
        form.save_as(request.user)
        if not form.errors:
            return report(request, _("Saved “%s”.") % phrase, list_url(phrase.kind))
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
def remove(request: DeskRequest) -> HttpResponse:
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


def list_url(kind: str) -> str:
    return reverse("rules:phrases", query={"list": kind})


def _chosen_list(request: DeskRequest) -> str:
    kind = request.GET.get("list", "")
    return kind if kind in LISTS else ""


def _searched(request: DeskRequest) -> QuerySet[Phrase]:
    return phrases_containing(request.GET.get("q", ""))


def _chosen(request: DeskRequest) -> QuerySet[Phrase]:
    kind = _chosen_list(request)
    return _searched(request).filter(kind=kind) if kind else _searched(request)
