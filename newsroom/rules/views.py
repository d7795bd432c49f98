"""The pages on which a team lead edits queries, phrases and mutes, and reverts changes."""

from hashlib import sha256
from typing import Any
from urllib.parse import unquote

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Count, F, QuerySet
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect, retarget

from classifier.labels import Verdict
from classifier.text.normalise import searchable
from classifier.text.query import QuerySyntaxError
from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.audit.log import record
from newsroom.audit.models import AuditAction
from newsroom.formats.tables import TABLE_FORMATS, download
from newsroom.posts.choices import PHRASE_KINDS
from newsroom.posts.models import Annotation, Post
from newsroom.rules.adding import add_phrases, add_unless_listed, check_phrases
from newsroom.rules.changes import decline, remove_rules, revert_change
from newsroom.rules.edits import describe, expiry_notes
from newsroom.rules.forms import AddPhrasesForm, MuteForm, PhraseForm, QueryForm, expiry_after
from newsroom.rules.models import (
    LISTS,
    MAX_LENGTH,
    Change,
    DeclinedPhrase,
    Mute,
    Phrase,
    Query,
    RuleKind,
    explain,
    phrases_containing,
)
from newsroom.rules.phrase_files import PhraseReader, export_chunks
from newsroom.rules.phrase_preview import PhrasePreview
from newsroom.rules.query_preview import preview_query
from newsroom.rules.samples import MatchedPost, Sample
from newsroom.rules.suggestions import MIN_AUTHORS, suggest_phrases
from newsroom.web.confirming import confirmation_page
from newsroom.web.repeats import safe_to_repeat

PAGE_SIZE = 50
MAX_SHOWN = 20
SUGGESTIONS_PAGE = "rules:suggestions"
HISTORY_PAGE_SIZE = 30


@role_required(Role.TEAM_LEAD)
@require_safe
def queries(request: DeskRequest) -> HttpResponse:
    return render(request, "rules/queries.html", {"queries": Query.objects.all()})


@role_required(Role.TEAM_LEAD)
@require_http_methods(["GET", "POST"])
def edit_query(request: DeskRequest, query_id: int | None = None) -> HttpResponse:
    query = None if query_id is None else get_object_or_404(Query, pk=query_id)
    form = QueryForm(request.POST or None, instance=query)
    if form.save_as(request.user):
        message = _("Saved “%s”.") if form.change else _("“%s” is unchanged.")
        return _report(request, message % form.instance, "rules:queries")
    return render(request, "rules/query.html", {"form": form, "query_id": query_id})


@safe_to_repeat
@role_required(Role.TEAM_LEAD)
@require_POST
def query_preview(request: DeskRequest, query_id: int | None = None) -> HttpResponse:
    saved = None if query_id is None else Query.objects.filter(pk=query_id).first()
    context: dict[str, object] = {"saved": saved}
    if source := request.POST.get("source", "").replace("\r\n", "\n").strip():
        try:
            context["preview"] = preview_query(source, saved, enabled="enabled" in request.POST)
        except QuerySyntaxError as error:
            fault = MatchedPost(Sample(0, source), ((error.position, error.position + 1),))
            context |= {"error": explain(error), "fault": fault}
    return render(request, "rules/query_preview.html", context)


@role_required(Role.TEAM_LEAD)
@require_http_methods(["GET", "POST"])
def remove_query(request: DeskRequest, query_id: int) -> HttpResponse:
    if not (query := Query.objects.filter(pk=query_id).first()):
        return _report(
            request, _("That query has been removed already."), "rules:queries", level=messages.INFO
        )
    if request.method != "POST":
        return confirmation_page(
            request,
            question=_("Remove “%s”?") % query,
            consequence=_(
                "Posts that it matches: %s. History can bring it back with its matches, but "
                "retention may meanwhile remove old posts that only this query kept."
            )
            % f"{query.matches.count():,}",
            button=_("Remove"),
            back=reverse("rules:query", args=[query_id]),
        )
    try:
        remove_rules([query], request.user)
    except ValidationError as error:
        return _refuse(request, error.messages, "rules:queries")
    return _report(request, _("Removed “%s”. History can bring it back.") % query, "rules:queries")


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
        return _report(request, _("Saved “%s”.") % phrase, _list_url(phrase.kind))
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
        return _refuse(request, [_("Tick the phrases to remove. Some may be gone already.")], back)
    message = ngettext(
        "Removed %d phrase. History can bring it back.",
        "Removed %d phrases. History can bring them back.",
        change.count,
    )
    return _report(request, message % change.count, back)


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
    return _report(request, message, _list_url(form.reader.kind), outcome.change, level)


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
        return _refuse(request, [cause for _phrase, cause in refused], SUGGESTIONS_PAGE)
    if "confirm" not in request.POST and PhrasePreview([phrase]).leads_hit(phrase):
        return _refuse(
            request,
            [_("“%s” hits confirmed leads, so it was not added.") % phrase],
            SUGGESTIONS_PAGE,
        )
    if not (listed := add_unless_listed(phrase, request.user)):
        return _report(request, _("Added “%s”.") % phrase, SUGGESTIONS_PAGE)
    if (listed.kind, listed.expires_at) == (phrase.kind, phrase.expires_at):
        return _report(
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
    return _refuse(request, [cause], reverse("rules:phrase", args=[listed.pk]))


@role_required(Role.TEAM_LEAD)
@require_POST
def decline_suggestion(request: DeskRequest) -> HttpResponse:
    text = request.POST.get("text", "")[:MAX_LENGTH]
    decline([text])
    return _report(request, _("“%s” will not be suggested again.") % text, SUGGESTIONS_PAGE)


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
    return _report(request, _("It may be suggested again."), back)


@role_required(Role.TEAM_LEAD)
@require_http_methods(["GET", "POST"])
def mutes(request: DeskRequest) -> HttpResponse:
    form = MuteForm(request.POST or None)
    if form.save_as(request.user):
        message = _("Muted %s.") % form.instance
        if not Post.objects.filter(author=form.instance.author).exists():
            message += " " + _("No stored post has exactly this handle, so check its spelling.")
        return _report(request, message, "rules:mutes", form.change)
    if _in_dialog(request):
        return render(request, "rules/dialog_mute.html", {"form": form})
    page = Paginator(Mute.objects.order_by("-id"), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "rules/mutes.html", {"form": form, "page": page})


@role_required(Role.TEAM_LEAD)
@require_safe
def mute_dialog(request: DeskRequest, post_id: int) -> HttpResponse:
    post = get_object_or_404(Post.objects.exclude(author=""), pk=post_id)
    author = {"author": post.author, "network": post.network}
    leads = Annotation.objects.settled().filter(
        verdict=Verdict.LEAD, post__in=Post.objects.filter(**author)
    )
    form = MuteForm(initial=author, auto_id="dialog_%s")
    return render(request, "rules/dialog_mute.html", {"form": form, "leads": leads.count()})


@role_required(Role.TEAM_LEAD)
@require_POST
def unmute(request: DeskRequest, mute_id: int) -> HttpResponse:
    if not (mute := Mute.objects.filter(pk=mute_id).first()):
        return _report(
            request, _("That mute has ended already."), "rules:mutes", level=messages.INFO
        )
    remove_rules([mute], request.user)
    return _report(request, _("%s is no longer muted.") % mute, "rules:mutes")


@role_required(Role.TEAM_LEAD)
@require_safe
def history(request: DeskRequest) -> HttpResponse:
    changes = (
        Change.objects.defer("edits", "removed_matches").select_related("user").order_by("-id")
    )
    if (subject := request.GET.get("subject")) in RuleKind.values:
        changes = changes.filter(subject=subject)
    reverted = changes.annotate(reverted_in=F("reverted_by"))
    page = Paginator(reverted, HISTORY_PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "rows": [(change, describe(change), change.count - len(change.sample)) for change in page],
        "subjects": RuleKind,
        "subject": subject,
    }
    return render(request, "rules/history.html", context)


@role_required(Role.TEAM_LEAD)
@require_POST
def revert(request: DeskRequest, change_id: int) -> HttpResponse:
    change = get_object_or_404(Change, pk=change_id)
    try:
        reverting = revert_change(change, request.user)
    except ValidationError as error:
        return _refuse(request, error.messages, "rules:history")
    message = " ".join([_("Reverted."), *expiry_notes(change, reverting)])
    if left := change.count - reverting.count:
        message += " " + _("Left as they are, because of later changes: %d.") % left
    return _report(request, message, "rules:history")


def _in_dialog(request: DeskRequest) -> bool:
    """Whether the request comes from the dialog that a card opens."""
    return "Rule-Dialog" in request.headers


def _report(
    request: DeskRequest,
    message: str,
    next_page: str,
    change: Change | None = None,
    level: int = messages.SUCCESS,
) -> HttpResponse:
    """Show the message in the dialog, with an undo for `change`, or else on `next_page`."""
    if _in_dialog(request):
        context = {"message": message, "level": messages.DEFAULT_TAGS[level], "change": change}
        return retarget(render(request, "rules/dialog_outcome.html", context), "#rule-dialog")
    messages.add_message(request, level, message)
    response = redirect(next_page)
    return HttpResponseClientRedirect(response.url) if request.htmx else response


def _refuse(request: DeskRequest, causes: list[str], next_page: str) -> HttpResponse:
    return _report(request, " ".join(causes), next_page, level=messages.ERROR)
