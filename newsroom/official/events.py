"""Storing a bulletin, and bringing its event up to date. Bulletins may come in any order."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import Max

from classifier.signals.places.areas import area_of
from newsroom.db.bulk import in_values
from newsroom.incidents.models import GroupingLock, Incident, Report
from newsroom.official.alerting import alert_on
from newsroom.official.event_incidents import describe_incident, is_news_by_itself, update_disaster
from newsroom.official.gathering import gather, gather_around
from newsroom.official.in_force import AFTER_LAST_POST
from newsroom.official.models import Area, Bulletin, EventKind, InfoType, OfficialEvent
from newsroom.official.parsing import (
    TSUNAMI_CODE,
    FileName,
    ParsedBulletin,
    parse_bulletin,
)
from newsroom.official.placing import settle_places
from newsroom.web.pushing import Topic, announce

SAME_QUAKE = timedelta(minutes=1)  # JMA gives a quake's time to the minute
_NO_FACTS = {"place": "", "lat": None, "lon": None, "depth_km": None, "magnitude": ""}


def receive(file: FileName, xml: bytes, *, live: bool) -> OfficialEvent | None:
    """Raises `UnreadableXml`. Of a drill only the file's name is kept."""
    if parsed := parse_bulletin(file, xml):
        return store(parsed, live=live)
    skip(file)
    return None


def skip(file: FileName) -> None:
    """So that it is not fetched again."""
    Bulletin.objects.get_or_create(file=file.name)


@transaction.atomic
def store(parsed: ParsedBulletin, *, live: bool, invented: bool = False) -> OfficialEvent | None:
    """None if its file is stored already. Only a `live` bulletin can alert."""
    GroupingLock.acquire()
    bulletin = parsed.bulletin
    if Bulletin.objects.filter(file=bulletin.file).exists():
        return None
    event = _event_of(parsed) or OfficialEvent.objects.create(
        kind=parsed.kind, invented=invented, occurred_at=bulletin.issued_at
    )
    bulletin.event = event
    bulletin.level = max((area.level or 0 for area in parsed.areas), default=0)
    bulletin.save()
    same_code = event.bulletins.filter(code=bulletin.code)
    if same_code.first() == bulletin:
        Area.objects.filter(bulletin__in=same_code.filter(current=True)).delete()
        same_code.filter(current=True).update(current=False)
        same_code.filter(pk=bulletin.pk).update(current=True)
        if bulletin.info_type != InfoType.CANCELLATION:
            for area in parsed.areas:
                area.bulletin = bulletin
            Area.objects.bulk_create(parsed.areas)
    _update(event)
    if event.is_occurrence:
        _apply_occurrence(event)
    else:
        settle_places(Incident.objects.filter(last_at__gte=bulletin.issued_at - AFTER_LAST_POST))
    if live:
        alert_on(bulletin, event)
    announce(Topic.BULLETINS)
    return event


def apply_to_posts(post_ids: Collection[int]) -> None:
    """The bulletins that came before these posts, which have just been grouped."""
    if OfficialEvent.objects.exists():
        reports = Report.objects.filter(in_values("post", post_ids))
        gather(reports)
        settle_places(Incident.objects.filter(id__in=reports.values("incident")))


def _apply_occurrence(event: OfficialEvent) -> None:
    gather_around(event)  # first, so that it may take the incident that its posts have begun
    event.refresh_from_db()
    if event.incident_id or is_news_by_itself(event):
        describe_incident(event)
    update_disaster(event)


def _event_of(parsed: ParsedBulletin) -> OfficialEvent | None:
    named = Bulletin.objects.filter(event_key__in=parsed.keys)
    # A tsunami warning that names several quakes goes on with the one that it began with.
    if known := named.filter(code=TSUNAMI_CODE).first() or named.first():
        return known.event
    return _renumbered_quake(parsed) if parsed.kind == EventKind.QUAKE else None


def _renumbered_quake(parsed: ParsedBulletin) -> OfficialEvent | None:
    """JMA may give a quake a new id once it has found the epicentre."""
    if not (at := parsed.bulletin.occurred_at):
        return None
    area = area_of(area.prefecture for area in parsed.areas)
    epicentre = parsed.bulletin.facts.get("place")
    nearby = OfficialEvent.objects.filter(
        kind=EventKind.QUAKE, cancelled=False, occurred_at__range=(at - SAME_QUAKE, at + SAME_QUAKE)
    )
    for event in nearby:
        # Two quakes in one minute each get their own list of municipalities.
        both_final = parsed.bulletin.code == "VXSE53" and event.bulletins.filter(code="VXSE53")
        if epicentre and event.place:
            elsewhere = epicentre != event.place
        else:
            elsewhere = bool(area and event.area and not area & event.area)
        if not (both_final or elsewhere):
            return event
    return None


def _update(event: OfficialEvent) -> None:
    # By code, so that the fullest account of a quake, VXSE53, has the last word.
    standing = list(event.standing_bulletins().order_by("code"))
    event.cancelled = not standing
    if standing:
        facts = dict(_NO_FACTS)
        for bulletin in standing:
            facts |= bulletin.facts
            event.occurred_at = bulletin.occurred_at or event.occurred_at
        for name, value in facts.items():
            setattr(event, name, value)
    shaken, warned = event.shaken_areas(), event.warned_areas()
    event.intensity = shaken.aggregate(most=Max("intensity"))["most"]
    event.level = warned.aggregate(most=Max("level"))["most"]
    event.highest_level = _highest_level(event)
    # A tsunami's coasts stay its area after the warning is lifted.
    event.area = area_of((shaken | warned).values_list("prefecture", flat=True)) or event.area
    event.save()


def _highest_level(event: OfficialEvent) -> int:
    if event.kind != EventKind.QUAKE:
        return event.level or 0
    highest = 0
    tsunami = event.bulletins.filter(code=TSUNAMI_CODE).reverse()
    for info_type, level in tsunami.values_list("info_type", "level"):
        highest = max(highest, level) if info_type == InfoType.ISSUED else level
    return highest
