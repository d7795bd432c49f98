"""The pages that are one list. Each address also serves its list alone, for the page to watch."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.desk.filters import EVERYTHING, TO_REVIEW, SelectionForm
from newsroom.desk.forms import PAGE
from newsroom.desk.pagination import folded_page, why_empty
from newsroom.desk.pushed_cards import feed_response, feed_rows
from newsroom.desk.selection import Selection, Show
from newsroom.incidents.region import desk_prefectures
from newsroom.training.teach_queue import teach_queue
from newsroom.web.pushing import Topic, pushed

PAGE_SIZE = 50
MAX_COUNTED = 1_000  # each is read, to leave out the muted
DISPUTED = Selection(show=Show.DISPUTED, with_muted=True)
TABS = [  # the label, `show` and `uncaught`
    (Show.OPEN.label, Show.OPEN, False),
    (_("Missed by queries"), Show.OPEN, True),
    (Show.REVIEWED.label, Show.REVIEWED, False),
    (Show.ALL.label, Show.ALL, False),
]


@role_required(Role.EDITOR)
@require_safe
@pushed(Topic.POSTS, Topic.INCIDENTS, shared=True)
def ranked(request: DeskRequest) -> HttpResponse:
    return _list(request, "desk/ranked.html", request.GET, TO_REVIEW)


@role_required(Role.EDITOR)
@require_safe
@pushed(Topic.POSTS, Topic.INCIDENTS, shared=True)
def search(request: DeskRequest) -> HttpResponse:
    if not request.GET:
        return render(request, "desk/search.html", {"form": SelectionForm({}, EVERYTHING)})
    return _list(request, "desk/search.html", request.GET, EVERYTHING, counted=True)


@role_required(Role.TEAM_LEAD)
@require_safe
@pushed(Topic.POSTS, shared=True)
def disagreements(request: DeskRequest) -> HttpResponse:
    return _list(request, "desk/disagreements.html", QueryDict(), DISPUTED)


@role_required(Role.TEAM_LEAD)
@require_safe
@never_cache
@pushed(shared=True, every=10)
def count_disagreements(request: DeskRequest) -> HttpResponse:
    return HttpResponse(str(DISPUTED.posts().count() or ""))


@never_cache
@vary_on_headers("HX-Request")
def _list(
    request: DeskRequest,
    template: str,
    filters: QueryDict,
    defaults: Selection,
    *,
    counted: bool = False,
) -> HttpResponse:
    context = feed_context(request, filters, defaults, PAGE_SIZE)
    if request.htmx:
        return feed_response(request, context)
    context |= {"form": SelectionForm(filters, defaults), "tabs": TABS, "ours": desk_prefectures()}
    if counted and "selection" in context:
        is_empty = context["page"].number == 1 and not context["page"].ids
        count = 0 if is_empty else context["selection"].plan().count(MAX_COUNTED + 1)
        context |= {"count": min(count, MAX_COUNTED), "has_more": count > MAX_COUNTED}
    return render(request, template, context)


def feed_context(
    request: DeskRequest, filters: QueryDict, defaults: Selection, size: int
) -> dict[str, Any]:
    """For `desk/feed_content.html`."""
    try:
        number = PAGE.clean(request.GET.get("page")) or 1
        selection = SelectionForm(filters, defaults).selection()
        page = folded_page(selection, number, size)
    except ValidationError as error:
        return {"errors": error.messages}
    cause = None if page.ids else why_empty(selection, number)
    rows = feed_rows(request, page.ids, selection.q)
    return {"selection": selection, "page": page, "cause": cause, **rows}


@role_required(Role.EDITOR)
@require_safe
@never_cache
@vary_on_headers("HX-Request")
@pushed(Topic.POSTS, shared=True)
def teach(request: DeskRequest) -> HttpResponse:
    ids = teach_queue()
    context = feed_rows(request, ids) | {"cause": not ids and "nothing_to_teach"}
    if request.htmx:
        return feed_response(request, context)
    return render(request, "desk/teach.html", context)
