"""What a page repeats by the dozen, such as cards, is a Jinja macro in `templates/macros/`.

Django's own engine takes five times as long over them. `makemessages` finds a macro's text only
where it begins a `{{ _("…") }}`, so texts with a plural or a context are here.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.safestring import SafeString
from django.utils.text import Truncator
from django.utils.translation import get_language, gettext, ngettext_lazy, pgettext
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.ext import Extension
from markupsafe import escape

from newsroom.accounts.models import User
from newsroom.desk.cards import Card
from newsroom.desk.templatetags import triage
from newsroom.posts.choices import VERDICTS
from newsroom.web.templatetags.icons import icon

PLURALS = {
    "copies": ngettext_lazy("%(number)s copy", "%(number)s copies", "count"),
    "reposts": ngettext_lazy("%(number)s repost", "%(number)s reposts", "count"),
    "witnesses": ngettext_lazy("%(number)s witness", "%(number)s witnesses", "count"),
    "denials": ngettext_lazy(
        "%(count)s denies or doubts it", "%(count)s deny or doubt it", "count"
    ),
}
_ANY_ID = 1234567890

register = template.Library()


@register.simple_tag
def macro(name: str, *arguments: object) -> SafeString:
    """As `{% macro "cards.media" post user %}`."""
    file, _dot, function = name.partition(".")
    module = _environment(get_language()).get_template(f"{file}.html").module
    return SafeString(getattr(module, function)(*arguments))


@register.simple_tag
def card_html(card: Card, user: User, column: object = None) -> SafeString:
    return macro("cards.card", card, user, bool(column))


@register.simple_tag
def rows_html(rows: Iterable[tuple[int, Card | None]], user: User, column: object) -> SafeString:
    """A row without a card becomes a placeholder for a card that is sent on its own."""
    return SafeString(
        "".join(
            card_html(card, user, column) if card else f'<template data-post="{id}"></template>'
            for id, card in rows
        )
    )


class _Constants(Extension):
    """Writes `_("…")` and `icon("…")` as filters, which Jinja applies once, when it compiles."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"""\b(_|icon)\(("[^"]*"|'[^']*')\)""", r"(\2|\1)", source)


@cache
def _environment(language: str) -> Environment:
    """One for each language, so that each text is translated once."""
    environment = Environment(
        loader=FileSystemLoader(settings.ASSETS / "templates" / "macros"),
        autoescape=True,
        auto_reload=settings.DEBUG,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        extensions=[_Constants],
    )
    environment.globals |= {
        "icon": icon,
        "url": _url,
        "verdicts": [(name, str(label)) for name, label in VERDICTS.items()],
        "unseen_label": pgettext("not yet seen", "New"),
    }
    environment.filters |= triage.register.filters | {
        "_": lambda text: escape(gettext(text)),
        "icon": icon,
        "counted": lru_cache(1_000)(_counted),
        "intcomma": "{:,}".format,
        "truncatechars": _truncated,
    }
    return environment


def _url(view: str, id: int | None = None) -> str:
    """`reverse` would take as long as all the rest of a card."""
    return _any_url(view, id is not None).replace(str(_ANY_ID), str(id))


@cache
def _any_url(view: str, has_id: bool) -> str:
    return reverse(view, args=[_ANY_ID] if has_id else [])


def _counted(count: int, what: str) -> Any:
    return PLURALS[what] % {"count": count, "number": f"{count:,}"}


def _truncated(text: str, length: int) -> str:
    return text if len(text) <= length else Truncator(text).chars(length)
