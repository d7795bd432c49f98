"""Alerting on strong shaking and tsunami warnings, before any post."""

from django.utils import timezone
from django.utils.functional import lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from classifier.labels import Category
from newsroom.alerts.notices import raise_notice
from newsroom.official.in_force import grouped, with_bulletins
from newsroom.official.intensities import strongest_areas
from newsroom.official.models import Bulletin, Intensity, Level, OfficialEvent

PLACES_NAMED = 8
CREDIT = gettext_lazy("Source: Japan Meteorological Agency")
INVENTED = gettext_lazy("Invented for the demo")


def alert_on(bulletin: Bulletin, event: OfficialEvent) -> None:
    """When it rises or reaches another prefecture, and when what was alerted is withdrawn."""
    intensity = event.intensity if (event.intensity or 0) >= Intensity.FIVE_LOWER else 0
    level = event.level if (event.level or 0) >= Level.DANGER else 0
    shaken, warned = event.shaken_area(Intensity.FIVE_LOWER), event.warned_area(Level.DANGER)
    now = {"intensity": intensity or 0, "level": level or 0, "shaken": shaken, "warned": warned}
    was = event.alerted or dict.fromkeys(now, 0)

    rose = any(now[name] > was[name] for name in ("intensity", "level"))
    reached = shaken & ~was["shaken"] | warned & ~was["warned"]
    withdrawn = any(was[name] and not now[name] for name in ("intensity", "level"))
    if not (rose or reached or withdrawn):
        return
    told = was["shaken"] | was["warned"]
    raise_notice(
        key=f"jma:{bulletin.file}",
        title=lazy(_title, str)(event, bool(rose or reached)),
        lines=[
            lazy(_places, str)(event),
            bulletin.headline,
            INVENTED if event.invented else CREDIT,
        ],
        path=(event.disaster or event).get_absolute_url(),
        category=Category.QUAKE,
        area=shaken | warned | told if rose or withdrawn else reached,
        urgent=bool(rose or reached),
    )
    event.alerted = now
    event.save(update_fields=["alerted"])


def _title(event: OfficialEvent, is_worse: bool) -> str:
    if event.cancelled:
        return _("Cancelled by JMA: %s") % event.name
    return event.name if is_worse else _("Lowered by JMA: %s") % event.name


def _places(event: OfficialEvent) -> str:
    warnings = grouped(with_bulletins(event.warned_areas().filter(level__gte=Level.DANGER)))
    parts = [f"{each.name}: {'、'.join(each.places[:PLACES_NAMED])}" for each in warnings]
    strongest = list(strongest_areas([event]).values())[:PLACES_NAMED]
    parts.append("、".join(f"{area.place} {area.get_intensity_display()}" for area in strongest))
    at = f"{timezone.localtime(event.occurred_at):%m/%d %H:%M}"
    return " · ".join(filter(None, [at, *parts]))
