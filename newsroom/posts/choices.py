"""Translated display names for the classifier's labels."""

from collections.abc import Callable, Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from classifier.judgement import PhraseKind
from classifier.labels import Category, Reason, Stance, Verdict

VERDICTS = {
    Verdict.LEAD.value: pgettext_lazy("verdict", "Lead"),
    Verdict.RELAY.value: pgettext_lazy("verdict", "Relay"),
    Verdict.NOISE.value: pgettext_lazy("verdict", "Noise"),
}
CATEGORIES = {
    Category.FIRE.value: _("Fire"),
    Category.TRAFFIC.value: _("Traffic"),
    Category.RAIL.value: _("Rail"),
    Category.CRIME.value: _("Crime"),
    Category.WEATHER.value: _("Weather"),
    Category.QUAKE.value: _("Quake"),
    Category.OUTAGE.value: _("Outage"),
    Category.OTHER.value: _("Other"),
}
REASONS = {
    Reason.FICTION.value: _("Fiction"),
    Reason.FIGURATIVE.value: _("Figurative"),
    Reason.HYPOTHETICAL.value: _("Hypothetical"),
    Reason.PAST.value: _("Past"),
    Reason.COMMENT.value: _("Comment"),
    Reason.UNRELATED.value: _("Unrelated"),
}
PHRASE_KINDS = {
    PhraseKind.TV.value: _("TV programme"),
    PhraseKind.VIRTUAL.value: _("Anime, film or game"),
    PhraseKind.IDIOM.value: _("Idiom"),
}
VERIFICATIONS = {
    "": pgettext_lazy("verification", "Unchecked"),
    "verified": pgettext_lazy("verification", "Verified"),
    "false": pgettext_lazy("verification", "False"),
}
STANCES = {
    Stance.CAUGHT.value: _("Caught in it"),
    Stance.SEES.value: _("Sees it"),
    Stance.SECOND_HAND.value: _("Second-hand"),
}


def display_method(field: str, labels: Mapping[str, Any]) -> Callable[[object], str]:
    """A `get_…_display` for lists. Django's own translates every choice in order to give one."""
    return lambda row: str(labels.get(value := getattr(row, field), value))
