"""Alerting on strong shaking, tsunami warnings, eruptions and level 5 warnings, before any post."""

from django.utils import timezone
from django.utils.functional import lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from classifier.labels import Category
from classifier.signals.places.areas import prefectures_in, region_name
from newsroom.alerts.notices import raise_notice
from newsroom.official.in_force import WarningInForce, grouped, with_bulletins
from newsroom.official.intensities import strongest_areas
from newsroom.official.models import Bulletin, Intensity, Level, OfficialEvent

PLACES_NAMED = 8
CREDIT = gettext_lazy("Source: Japan Meteorological Agency")
INVENTED = gettext_lazy("Invented for the demo")


def alert_on(bulletin: Bulletin, event: OfficialEvent) -> None:
    """When it rises or reaches another prefecture, and when what was alerted is withdrawn."""
    intensity = event.intensity if (event.intensity or 0) >= Intensity.FIVE_LOWER else 0
    least = _least_level(event)
    level = event.level if (event.level or 0) >= least else 0
    shaken, warned = event.shaken_area(Intensity.FIVE_LOWER), event.warned_area(least)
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
        title=lazy(_title, str)(event, bool(rose or reached), warned or told),
        lines=[
            lazy(_places, str)(event),
            bulletin.headline,
            INVENTED if event.invented else CREDIT,
        ],
        path=(event.disaster or event).get_absolute_url(),
        category=Category.QUAKE if event.is_occurrence else Category.WEATHER,
        area=shaken | warned | told if rose or withdrawn else reached,
        urgent=bool(rose or reached),
    )
    event.alerted = now
    event.save(update_fields=["alerted"])


def _least_level(event: OfficialEvent) -> Level:
    """Every storm brings weather warnings of level 4."""
    return Level.DANGER if event.is_occurrence else Level.EMERGENCY


def _warnings(event: OfficialEvent) -> list[WarningInForce]:
    return grouped(with_bulletins(event.warned_areas().filter(level__gte=_least_level(event))))


def _title(event: OfficialEvent, is_worse: bool, area: int) -> str:
    name = event.name
    if not event.is_occurrence:
        what = "、".join(each.name for each in _warnings(event)) or name
        name = _("%(what)s, %(where)s") % {"what": what, "where": region_name(prefectures_in(area))}
    if event.cancelled:
        return _("Cancelled by JMA: %s") % name
    return name if is_worse else _("Lowered by JMA: %s") % name


def _places(event: OfficialEvent) -> str:
    warnings = _warnings(event)
    parts = [f"{each.name}: {'、'.join(each.places[:PLACES_NAMED])}" for each in warnings]
    strongest = list(strongest_areas([event]).values())[:PLACES_NAMED]
    parts.append("、".join(f"{area.place} {area.get_intensity_display()}" for area in strongest))
    at = f"{timezone.localtime(event.occurred_at):%m/%d %H:%M}"
    return " · ".join(filter(None, [at, *parts]))
