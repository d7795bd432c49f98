"""The pages that are one list. Each address also serves its list alone, for the page to poll."""

from typing import Any

from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.desk.cards import cards_by_id
from newsroom.desk.filters import EVERYTHING, TO_REVIEW, SelectionForm
from newsroom.desk.forms import PAGE, IdsField
from newsroom.desk.pagination import EmptyReason, Page, folded_page, why_empty
from newsroom.desk.polled_cards import cards_asked_for
from newsroom.desk.selection import Selection, Show
from newsroom.incidents.region import desk_prefectures
from newsroom.training.teach_queue import teach_queue
from newsroom.web.polling import FRESH_SECONDS, same_for_everyone, shared

PAGE_SIZE = 50
MAX_COUNTED = 10_000
DISPUTED = Selection(show=Show.DISPUTED, with_muted=True)
TABS = [  # the label, `show` and `uncaught`
    (Show.OPEN.label, Show.OPEN, False),
    (_("Missed by queries"), Show.OPEN, True),
    (Show.REVIEWED.label, Show.REVIEWED, False),
    (Show.ALL.label, Show.ALL, False),
]


@role_required(Role.EDITOR)
@require_safe
def ranked(request: DeskRequest) -> HttpResponse:
    return _list(request, "desk/ranked.html", request.GET, TO_REVIEW)


@role_required(Role.EDITOR)
@require_safe
def search(request: DeskRequest) -> HttpResponse:
    if not request.GET:
        return render(request, "desk/search.html", {"form": SelectionForm({}, EVERYTHING)})
    return _list(request, "desk/search.html", request.GET, EVERYTHING, counted=True)


@role_required(Role.TEAM_LEAD)
@require_safe
def disagreements(request: DeskRequest) -> HttpResponse:
    return _list(request, "desk/disagreements.html", QueryDict(), DISPUTED)


@role_required(Role.TEAM_LEAD)
@require_safe
@never_cache
@same_for_everyone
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
        return render(request, "desk/feed_content.html", context)
    context |= {"form": SelectionForm(filters, defaults), "tabs": TABS, "ours": desk_prefectures()}
    if counted and "selection" in context:
        count = context["selection"].count(MAX_COUNTED + 1)
        context |= {"count": min(count, MAX_COUNTED), "has_more": count > MAX_COUNTED}
    return render(request, template, context)


def feed_context(
    request: DeskRequest,
    filters: QueryDict,
    defaults: Selection,
    size: int,
    shared_seconds: float = FRESH_SECONDS,
) -> dict[str, Any]:
    """For `desk/feed_content.html`. Cards that the browser already has are sent as ids only."""

    def read_page() -> tuple[Selection, Page, EmptyReason | None]:
        selection = SelectionForm(filters, defaults).selection()
        page = folded_page(selection, number, size)
        return selection, page, None if page.ids else why_empty(selection, number)

    try:
        number = PAGE.clean(request.GET.get("page")) or 1
        held = set(IdsField(required=False).clean(request.headers.get("Held-Posts")))
        key = (filters.urlencode(), defaults, number, size)
        selection, page, cause = shared(request, key, read_page, shared_seconds)
    except ValidationError as error:
        return {"errors": error.messages}
    cards = cards_asked_for(request, {id: "" for id in page.ids if id not in held}, selection.q)
    return {
        "selection": selection,
        "page": page,
        "rows": [(id, cards.get(id)) for id in page.ids],
        "cause": cause,
    }


@role_required(Role.EDITOR)
@require_safe
@never_cache
@vary_on_headers("HX-Request")
def teach(request: DeskRequest) -> HttpResponse:
    try:
        held = set(IdsField(required=False).clean(request.headers.get("Held-Posts")))
    except ValidationError as error:
        raise BadRequest from error
    ids = teach_queue()
    cards = cards_by_id([id for id in ids if id not in held], request.user)
    context = {"rows": [(id, cards.get(id)) for id in ids], "cause": not ids and "nothing_to_teach"}
    return render(request, "desk/feed_content.html" if request.htmx else "desk/teach.html", context)
