"""What `desk/triage.html` and its cards need, so that no view has to pass it."""

from collections.abc import Hashable, Iterable
from datetime import datetime
from functools import lru_cache
from hashlib import blake2b
from html import escape

from django import template
from django.core.cache.backends.locmem import LocMemCache
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.timezone import get_current_timezone_name, localtime
from django.utils.translation import get_language

from newsroom.accounts.models import User
from newsroom.desk.cards import Card
from newsroom.desk.highlighting import Segment
from newsroom.posts.choices import CATEGORIES, REASONS

_cards = LocMemCache("cards", {"TIMEOUT": 600, "OPTIONS": {"MAX_ENTRIES": 3_000}})

register = template.Library()
register.simple_tag(lambda: REASONS, name="reasons")
register.simple_tag(lambda: CATEGORIES, name="categories")


@register.simple_tag
def listed_rows(rows: Iterable[tuple[int, Card | None]], user: User, column: object) -> SafeString:
    """A row without a card stands for one that the browser holds."""
    return SafeString(
        "".join(
            listed_card(card, user, column) if card else f'<template data-post="{id}"></template>'
            for id, card in rows
        )
    )


@register.simple_tag
def listed_card(card: Card, user: User, column: object = None) -> SafeString:
    """Editors see much the same cards, so each is kept under a hash of all that it is made from."""
    reader = {"is_team_lead": user.is_team_lead, "always_blur": user.always_blur}
    context = {"user": reader, "column": bool(column)}
    made_from = (card.contents, context, get_language(), get_current_timezone_name())
    key = blake2b(repr(made_from).encode()).hexdigest()
    if (html := _cards.get(key)) is None:
        _cards.set(key, html := render_to_string("desk/card.html", context | {"card": card}))
    return html


@register.simple_tag
def fixed(name: str, **values: Hashable) -> SafeString:
    """Includes a template that sees only these values, and is rendered once in each language."""
    return _rendered(name, get_language(), **values)


@lru_cache(maxsize=256)
def _rendered(name: str, _language: str, **values: Hashable) -> SafeString:
    return render_to_string(name, values)


@register.filter
def as_age(moment: datetime) -> SafeString:
    """Scripts turn it into how long ago that was. The `date` filter takes many times as long."""
    time = localtime(moment)
    written = f"{time.date()} {time:%H:%M %Z}"
    return SafeString(f'<time class="age" datetime="{time.isoformat()}">{written}</time>')


@register.filter
def marked_up(runs: list[Segment]) -> SafeString:
    """A loop in the template would take longer than all the rest of a card."""
    pieces = ((run.classes, escape(run.text)) for run in runs)
    return SafeString(
        "".join(f'<span class="{look}">{text}</span>' if look else text for look, text in pieces)
    )
