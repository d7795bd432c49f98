"""Template tags and filters for the pages of cards and stories."""

from datetime import datetime

from django import template
from django.utils.safestring import SafeString
from django.utils.timezone import get_default_timezone, now
from django.utils.translation import gettext as _

from newsroom.incidents.models import Incident
from newsroom.posts.choices import CATEGORIES, CORRECTABLE, REASONS

SUBJECT_ICONS = {  # other subjects have their category's
    "aircraft": "aircraft",
    "collapse": "building",
    "flood": "flood",
    "rescue": "rescue",
}

register = template.Library()
register.simple_tag(lambda: REASONS, name="reasons")
register.simple_tag(lambda: CATEGORIES, name="categories")


@register.simple_tag
def correction_keys() -> list[dict[str, object]]:
    """The scripts read the keys from the dialog that this fills."""
    keys = [
        ("5", "importance", "routine", _("Shaking with no damage, a delay, a jam")),
        ("6", "importance", "notable", _("A line suspended, an outage, things fallen indoors")),
        ("7", "importance", "news", _("A fire, a crash with injuries, flooded streets")),
        ("8", "importance", "urgent", _("Someone trapped or dead, an attack, a building down")),
        ("D", "harm", "in_danger", _("Trapped, missing, under attack or in need of rescue now")),
        ("I", "harm", "hurt", _("Injured or dead")),
        ("S", "harm", "none", _("Everyone is safe, or it was a near miss")),
    ]
    return [
        {
            "key": key,
            "field": field,
            "value": value,
            "label": CORRECTABLE[field][value],
            "meaning": meaning,
        }
        for key, field, value, meaning in keys
    ]


@register.filter
def icon_name(incident: Incident) -> str:
    return SUBJECT_ICONS.get(incident.subject, incident.category or "other")


@register.filter
def state_of(incident: Incident) -> str:
    """Its id, its grade and what was decided. A one-key action sends this back to be checked."""
    decisions = f"{incident.status}:{incident.assignee_id or ''}:{incident.follow_up}"
    return f"{incident.id}:{incident.importance}:{incident.harm}.{decisions}"


@register.filter
def as_clock(moment: datetime) -> SafeString:
    """With its date unless that is today's. The `date` filter would be many times slower."""
    zone = get_default_timezone()
    time, today = moment.astimezone(zone), now().astimezone(zone).date()
    year = "" if time.year == today.year else f"{time.year}/"
    day = "" if time.date() == today else f"{year}{time.month}/{time.day} "
    written = time.isoformat()
    title = f"{written[:10]} {written[11:19]} {time.tzname()}"
    return SafeString(f'<time datetime="{written}" title="{title}">{day}{written[11:16]}</time>')
