"""Reading a card once, when every open page is about to ask for it."""

from collections.abc import Mapping
from functools import partial

from django.db.models import Max

from newsroom.accounts.access import DeskRequest
from newsroom.db.bulk import in_values
from newsroom.desk.cards import Card, cards_by_id
from newsroom.posts.models import Annotation
from newsroom.web.polling import is_poll, shared

SHARED_SECONDS = 2  # in which every page polls
MOST_SHARED = 6  # more are read faster together


def cards_asked_for(
    request: DeskRequest, stamps: Mapping[int, str], search: str = ""
) -> dict[int, Card]:
    """`stamps` has each post's latest stamp, or nothing where that is not known.

    A poll may get a card that is a moment old, but never one with outdated verdicts.
    """
    if not is_poll(request) or not 0 < len(stamps) <= MOST_SHARED:
        return cards_by_id(list(stamps), request.user, search)
    annotations = Annotation.objects.filter(in_values("post", stamps.keys()))
    latest = dict(annotations.values_list("post").annotate(Max("id")))
    cards: dict[int, Card] = {}
    for id, stamp in stamps.items():
        read = partial(cards_by_id, [id], request.user, search)
        cards |= shared(request, ("card", id, stamp, latest.get(id), search), read, SHARED_SECONDS)
    return {id: card.seen_by(request.user) for id, card in cards.items()}
