"""Translated display names for the classifier's labels."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from classifier.judgement import PhraseKind
from classifier.labels import Absent, Category, Damage, Harm, Importance, Reason, Stance, Verdict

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
IMPORTANCES = {
    Importance.ROUTINE.value: pgettext_lazy("importance", "Routine"),
    Importance.NOTABLE.value: pgettext_lazy("importance", "Notable"),
    Importance.NEWS.value: pgettext_lazy("importance", "News"),
    Importance.URGENT.value: pgettext_lazy("importance", "Urgent"),
}
HARMS = {
    Harm.IN_DANGER.value: _("Someone in danger"),
    Harm.HURT.value: _("Someone hurt"),
}
# A tag's position here is its bit in the database, so new ones go at the end.
DAMAGES = {
    Damage.BUILDING.value: pgettext_lazy("damage", "Building damaged"),
    Damage.FIRE.value: pgettext_lazy("damage", "Fire or smoke"),
    Damage.FLOOD.value: pgettext_lazy("damage", "Flooded"),
    Damage.GROUND.value: pgettext_lazy("damage", "Ground or road broken"),
    Damage.POWER.value: pgettext_lazy("damage", "Power out"),
    Damage.WATER.value: pgettext_lazy("damage", "Water out"),
    Damage.GAS.value: pgettext_lazy("damage", "Gas out"),
    Damage.COMMS.value: pgettext_lazy("damage", "Phones or internet out"),
    Damage.TRANSPORT.value: pgettext_lazy("damage", "Line or road closed"),
    Damage.SHORTAGE.value: pgettext_lazy("damage", "Shortage"),
}
# The fields of a post that an editor can correct, each with its values.
CORRECTABLE = {
    "importance": IMPORTANCES,
    "harm": HARMS | {Absent.NONE.value: _("Nobody harmed")},
}


@cache
def importances_from(lowest: str) -> tuple[str, ...]:
    return tuple(IMPORTANCES)[Importance(lowest).grade :]


def damage_bits(tags: Iterable[str]) -> int:
    return sum(1 << list(DAMAGES).index(tag) for tag in set(tags))


def damage_tags(bits: int) -> list[str]:
    return [tag for position, tag in enumerate(DAMAGES) if bits >> position & 1]


def display_method(field: str, labels: Mapping[str, Any]) -> Callable[[object], str]:
    """A `get_…_display` for lists. Django's own translates every choice in order to give one."""
    return lambda row: str(labels.get(value := getattr(row, field), value))
