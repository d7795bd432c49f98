"""Listing, editing, previewing and removing queries."""

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from classifier.text.query import QuerySyntaxError
from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.rules.changes import remove_rules
from newsroom.rules.forms import QueryForm
from newsroom.rules.models import Query, explain
from newsroom.rules.query_preview import preview_query
from newsroom.rules.samples import MatchedPost, Sample
from newsroom.rules.views.outcomes import refuse, report


@role_required(Role.TEAM_LEAD)
@require_safe
def index(request: DeskRequest) -> HttpResponse:
    return render(request, "rules/queries.html", {"queries": Query.objects.all()})


@role_required(Role.TEAM_LEAD)
@require_http_methods(["GET", "POST"])
def edit(request: DeskRequest, query_id: int | None = None) -> HttpResponse:
    query = None if query_id is None else get_object_or_404(Query, pk=query_id)
    form = QueryForm(request.POST or None, instance=query)
    if form.is_bound:
        change = form.save_as(request.user)
        if not form.errors:
            message = _("Saved “%s”.") if change else _("“%s” is unchanged.")
            return report(request, message % form.instance, "rules:queries")
    return render(request, "rules/query.html", {"form": form, "query_id": query_id})


@role_required(Role.TEAM_LEAD)
@require_POST
def preview(request: DeskRequest, query_id: int | None = None) -> HttpResponse:
    saved = None if query_id is None else get_object_or_404(Query, pk=query_id)
    context: dict[str, object] = {"saved": saved}
    if source := request.POST.get("source", "").replace("\r\n", "\n").strip():
        try:
            context["preview"] = preview_query(source, saved, enabled="enabled" in request.POST)
        except QuerySyntaxError as error:
            fault = MatchedPost(Sample(0, source), ((error.position, error.position + 1),))
            context |= {"error": explain(error), "fault": fault}
    return render(request, "rules/query_preview.html", context)


@role_required(Role.TEAM_LEAD)
@require_POST
def remove(request: DeskRequest, query_id: int) -> HttpResponse:
    query = get_object_or_404(Query, pk=query_id)
    try:
        remove_rules([query], request.user)
    except ValidationError as error:
        return refuse(request, error.messages, "rules:queries")
    return report(request, _("Removed “%s”. History can bring it back.") % query, "rules:queries")
