"""A great disaster: opening it, from a bulletin or a surge of posts, and gathering incidents."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet

from classifier.labels import Category, Importance
from classifier.signals.places.areas import area_of
from classifier.signals.places.place import Point
from newsroom.db.bulk import in_values
from newsroom.incidents.counting import snapshot
from newsroom.incidents.models import (
    DISASTER_QUIET,
    STRUCK,
    Disaster,
    GroupingLock,
    Incident,
    Report,
)
from newsroom.incidents.recounting import recount
from newsroom.incidents.region import overlaps
from newsroom.incidents.tally import Standing
from newsroom.posts.choices import importances_from

# A surge: this many witnesses of damage or harm from one cause, in so many towns, in the window.
SURGE_WITNESSES, SURGE_MUNICIPALITIES = 20, 3
SURGE_WINDOW = timedelta(hours=3)
SURGE_SAMPLE = 200  # the latest of them are read
CAUSES = (Category.QUAKE, Category.WEATHER)
EARLY = timedelta(minutes=10)  # a post can come before the bulletin, and clocks differ
_GRAVE = importances_from(Importance.NEWS)  # stopped trains alone are no disaster
_UNRELATED = Q(category=Category.CRIME) | Q(subject="animal")


@transaction.atomic
def open_disaster(
    category: str, started_at: datetime, area: int, *, name: str = "", point: Point | None = None
) -> Disaster:
    """Open one on an authority's word, or widen and rename the one that is going on there."""
    GroupingLock.acquire()
    disaster = _going_on(category, started_at, area)
    # A strong aftershock is a part of the disaster, and gives it neither its name nor its point.
    if not disaster.official or started_at <= disaster.started_at + EARLY:
        disaster.name = name or disaster.name
        disaster.lat, disaster.lon = point or (disaster.lat, disaster.lon)
        disaster.started_at = started_at
    disaster.official = True
    return _widen(disaster, area, started_at)


@transaction.atomic
def withdraw_disaster(disaster: Disaster) -> None:
    """Its incidents stay, each on its own."""
    GroupingLock.acquire()
    main = Disaster.objects.get(pk=disaster.pk).main_incident_id
    Disaster.objects.filter(pk=disaster.pk).update(withdrawn=True, main_incident=None)
    disaster.incidents.update(disaster=None)
    recount([main] if main else [], changed=snapshot([]))


def follow_disasters(incident_ids: Collection[int], post_ids: Collection[int] = ()) -> None:
    """After a recount, under the lock. The posts may show a surge, and the incidents join one."""
    struck = Report.objects.filter(STRUCK, standing=Standing.WITNESS, importance__in=_GRAVE)
    arrived = struck.filter(in_values("post", post_ids)).order_by("at")
    window = SURGE_WINDOW.total_seconds()
    # An import's round can span days, so each window of it is looked at.
    ends = {(cause, at // window): at for cause, at in arrived.values_list("category", "at")}
    for (cause, _), end in ends.items():
        if cause in CAUSES:
            _note_surge(cause, struck.filter(category=cause, at__range=(end - window, end)))

    changed = Incident.objects.filter(in_values("id", incident_ids))
    if times := list(changed.values_list("last_at", flat=True)):
        during = Q(started_at__lte=max(times) + EARLY, last_at__gte=min(times) - DISASTER_QUIET)
        for disaster in Disaster.objects.listed().filter(during):
            _gather(disaster, changed)


def _note_surge(cause: str, witnesses: QuerySet[Report]) -> None:
    rows = list(
        witnesses.order_by("-at").values_list("at", "prefecture", "municipality")[:SURGE_SAMPLE]
    )
    towns = {(prefecture, town) for _, prefecture, town in rows if town}
    if len(rows) < SURGE_WITNESSES or len(towns) < SURGE_MUNICIPALITIES:
        return
    # One witness is enough for a prefecture, since the worst hit post the least.
    area = area_of(prefecture for _, prefecture, _ in rows)
    first, last = (datetime.fromtimestamp(rows[index][0], UTC) for index in (-1, 0))
    disaster = _going_on(cause, first, area)
    if not disaster.official:
        disaster.started_at = min(first, disaster.started_at)
    _widen(disaster, area, last)


def _going_on(category: str, at: datetime, area: int) -> Disaster:
    """The disaster of that cause, time and area, or else a new one that is not yet saved."""
    found = _overlapping(category, at, at, area).first()
    return found or Disaster(category=category, started_at=at, last_at=at)


def _overlapping(category: str, start: datetime, end: datetime, area: int) -> QuerySet[Disaster]:
    """Those that a bulletin announced come first, and then the first opened."""
    during = Q(started_at__lte=end + DISASTER_QUIET, last_at__gte=start - DISASTER_QUIET)
    found = Disaster.objects.listed().filter(during, category=category).order_by("-official", "id")
    return found.filter(overlaps(area) | Q(area=0)) if area else found


def _widen(disaster: Disaster, area: int, until: datetime) -> Disaster:
    stored = Disaster.objects.filter(pk=disaster.pk).values_list("area", "started_at").first()
    disaster.area |= area
    disaster.last_at = max(disaster.last_at, until)
    disaster.save()
    if stored != (disaster.area, disaster.started_at):
        _gather(disaster, Incident.objects.filter(merged_into=None))
    return _join_overlapping(disaster)


def _join_overlapping(disaster: Disaster) -> Disaster:
    """An import is not read in time order, so its surges can open apart and then meet."""
    kept, *others = _overlapping(
        disaster.category, disaster.started_at, disaster.last_at, disaster.area
    )
    if not (gone := next((each for each in others if not each.official), None)):
        return disaster
    withdraw_disaster(gone)
    if not kept.official:
        kept.started_at = min(kept.started_at, gone.started_at)
    kept = _widen(kept, gone.area, gone.last_at)
    _gather(kept, Incident.objects.filter(merged_into=None))
    return disaster if disaster.official and disaster != kept else kept


def _gather(disaster: Disaster, incidents: QuerySet[Incident]) -> None:
    """An incident with no place belongs if it could be the disaster's doing."""
    during = Q(
        last_at__gte=disaster.started_at - EARLY, first_at__lte=disaster.last_at + DISASTER_QUIET
    )
    likely = Q(category__in=[disaster.category, Category.OUTAGE]) | Q(life_at_risk=True)
    there = overlaps(disaster.area) | (Q(area=0) & (likely | Q(damage__gt=0)))
    if disaster.category == Category.QUAKE:  # it is felt far beyond where it does damage
        there |= Q(category=Category.QUAKE, official__isnull=True)
        during &= likely | Q(first_at__gte=disaster.started_at - EARLY)  # not an earlier fire
    belongs = during & there & ~_UNRELATED
    incidents.filter(disaster=disaster).exclude(belongs).update(disaster=None)
    incidents.filter(belongs, disaster=None).update(disaster=disaster)
    if disaster.category == Category.QUAKE:
        _choose_main_incident(disaster, incidents)


def _choose_main_incident(disaster: Disaster, incidents: QuerySet[Incident]) -> None:
    """The shaking itself, which the most people tell of. A storm has no one incident of its own."""
    former = disaster.main_incident_id
    rivals = [*incidents.filter(disaster=disaster, subject="quake").values_list("id", flat=True)]
    quakes = Incident.objects.filter(in_values("id", [*rivals, former or 0]), merged_into=None)
    # Of those that bulletins name the most severe, whatever has been posted.
    named = quakes.filter(official__severity__gt=0).order_by("-official__severity", "id")
    candidates = named if named.exists() else quakes.order_by("-witnesses", "id")
    main = candidates.values_list("id", flat=True).first()
    if main != former:
        disaster.main_incident_id = main
        disaster.save(update_fields=["main_incident"])
        recount([id for id in (former, main) if id], changed=snapshot([]))
