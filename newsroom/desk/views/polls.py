"""What an open page asks for again and again."""

from collections.abc import Mapping, Sequence

from django.core.exceptions import ValidationError
from django.http import HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from newsroom.accounts.access import DeskRequest, role_required
from newsroom.accounts.models import Role
from newsroom.desk.cards import Card, cards_by_id
from newsroom.desk.forms import ID, IdsField
from newsroom.desk.polled_cards import cards_asked_for
from newsroom.desk.presence import note_open, open_posts, opened_by_colleagues
from newsroom.desk.stamps import current_stamps
from newsroom.desk.templatetags.triage import listed_card
from newsroom.web.polling import shared


@role_required(Role.EDITOR)
@require_POST
def pulse(request: DeskRequest) -> HttpResponse:
    """Takes the page's posts and their stamps. Gives the cards that changed, and who is where."""
    try:
        ids = IdsField(required=False).clean(request.POST.get("posts"))
        if opened := request.POST.get("open"):
            note_open(request.user, ID.clean(opened))
    except ValidationError as error:
        return refusal(error)
    held = dict(zip(ids, request.POST.get("stamps", "").split(","), strict=False))
    stamps: dict[int, str] = shared(request, "stamps", dict)  # pages hold much the same posts
    if unknown := held.keys() - stamps.keys():
        stamps |= current_stamps(unknown)
    outdated = {id: stamps[id] for id, stamp in held.items() if stamps.get(id, stamp) != stamp}
    return JsonResponse(
        {
            "cards": _rendered(request, cards_asked_for(request, outdated)),
            "open": opened_by_colleagues(shared(request, "presence", open_posts), request.user),
        }
    )


def rendered_cards(request: DeskRequest, ids: Sequence[int]) -> dict[int, str]:
    return _rendered(request, cards_by_id(ids, request.user))


def _rendered(request: DeskRequest, cards: Mapping[int, Card]) -> dict[int, str]:
    return {id: listed_card(card, request.user) for id, card in cards.items()}


def refusal(error: ValidationError) -> HttpResponse:
    return JsonResponse({"error": " ".join(error.messages)}, status=400)
