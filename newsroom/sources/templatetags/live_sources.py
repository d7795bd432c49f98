"""What other pages show of the live sources."""

from typing import Any

from django import template

from newsroom.sources.live.control import LIFT_HOURS
from newsroom.sources.live.x.meter import read_meter
from newsroom.sources.models import SOCIAL_KINDS, Source, SourceKind

register = template.Library()


@register.inclusion_tag("live/offer.html", takes_context=True)
def bluesky_offer(context: template.Context) -> dict[str, Any]:
    reading = Source.objects.filter(enabled=True, kind__in=SOCIAL_KINDS).exists()
    return {"reading": reading, "user": context["user"]}


@register.inclusion_tag("live/cap_warnings.html")
def cap_warnings() -> dict[str, Any]:
    paid = Source.objects.filter(enabled=True, kind__in=(SourceKind.X_STREAM, SourceKind.X_SEARCH))
    meters = [(source, read_meter(source)) for source in paid.defer("token", "cursor")]
    return {"meters": [row for row in meters if row[1].warns], "lift_hours": LIFT_HOURS}
