"""Listing, editing, previewing and removing queries."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from classifier.text.query import QuerySyntaxError
from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.rules.changes import remove_rules
from newsroom.rules.forms import QueryForm
from newsroom.rules.models import (
    Query,
    explain,
)
from newsroom.rules.query_preview import preview_query
from newsroom.rules.samples import MatchedPost, Sample
from newsroom.rules.views.responses import refuse, report
from newsroom.web.confirming import confirmation_page
from newsroom.web.repeats import safe_to_repeat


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
        return report(request, message % form.instance, "rules:queries")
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
        return report(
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
        return refuse(request, error.messages, "rules:queries")
    return report(request, _("Removed “%s”. History can bring it back.") % query, "rules:queries")
