"""Cards and their lists as parts of a pushed answer, each rendered once for all editors."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from django.template.loader import render_to_string

from newsroom.accounts.access import DeskRequest
from newsroom.accounts.models import User
from newsroom.desk.cards import Card, cards_by_id
from newsroom.desk.templatetags.macros import card_html
from newsroom.web.pushing import Part, PartsResponse, previous_parts

MAX_DEPARTED = 25  # cards that have left a list, but may still be on a page


def feed_rows(request: DeskRequest, ids: Sequence[int], search: str = "") -> dict[str, Any]:
    """The cards for `desk/feed_content.html` and `feed_response`."""
    earlier = (int(key) for key in previous_parts(request) if key.isdecimal())
    departed = [id for id in earlier if id not in ids][:MAX_DEPARTED]
    cards = cards_by_id([*ids, *departed], request.user, search)
    return {
        "rows": [(id, cards[id]) for id in ids if id in cards],
        "departed": [cards[id] for id in departed if id in cards],
    }


def feed_response(request: DeskRequest, context: dict[str, Any]) -> PartsResponse:
    """Its `list` is the feed's content with a placeholder for each card."""
    rows = context.get("rows", [])
    placeholders = {"rows": [(id, None) for id, _ in rows]}
    content = render_to_string("desk/feed_content.html", context | placeholders, request)
    cards = [*(card for _, card in rows), *context.get("departed", [])]
    parts = card_parts(cards, request.user, in_column="column" in context)
    return PartsResponse({"list": Part(content, lambda: content), **parts})


def card_parts(cards: Iterable[Card], user: User, *, in_column: bool = False) -> dict[str, Part]:
    return {
        str(card.post.pk): Part(card.stamp, partial(_html_by_editor, card, user, in_column))
        for card in cards
    }


def _html_by_editor(card: Card, user: User, in_column: bool) -> dict[str, str]:
    """A card differs only for the editors who have a verdict or a correction on it."""
    ids = {each.editor_id for each in card.verdicts} | {each.editor_id for each in card.corrections}
    viewers = {"others": User()} | {str(id): User(pk=id) for id in ids}
    return {name: card_html(card.seen_by(each), user, in_column) for name, each in viewers.items()}
