"""The page of a disaster: its rescues, its municipalities, and a map and list of its posts."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Count, Q
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from classifier.labels import Harm
from classifier.signals.places.prefectures import PREFECTURES
from newsroom.accounts.access import DeskRequest, View, role_required
from newsroom.accounts.models import Role
from newsroom.db.bulk import in_values
from newsroom.desk.pushed_cards import feed_response
from newsroom.incidents.disaster_counts import MunicipalityCounts, municipality_counts, rescues
from newsroom.incidents.models import Disaster, Report, Status
from newsroom.incidents.tally import FIRST_HAND
from newsroom.official.intensities import by_municipality
from newsroom.official.models import Intensity
from newsroom.posts.choices import damage_tags
from newsroom.stories.disaster_filters import KINDS, DisasterPostsForm, Kind
from newsroom.stories.incident import report_rows
from newsroom.stories.maps import MAX_PINS, frame_of, map_context
from newsroom.web.pushing import Topic, pushed

MAX_RESCUES, MAX_TOWNS = 100, 60
MAX_PLEAS = 3  # quoted for each rescue
RECOUNT_SECONDS = 3  # the table and the pins read every report, so they do not follow each post
FRAMED_SHARE = 0.03
HEAT_STEPS = (1, 3, 10, 30)  # the posts at which a cell takes each deeper colour
OTHER = Kind("", "", "", "quake", "")  # a pin for posts with neither harm nor damage


def disaster_view(view: Callable[[DeskRequest, Disaster], HttpResponse]) -> View:
    @role_required(Role.EDITOR)
    @require_safe
    @never_cache
    @wraps(view)
    def with_disaster(request: DeskRequest, disaster_id: int) -> HttpResponse:
        return view(request, get_object_or_404(Disaster, pk=disaster_id))

    return with_disaster


@disaster_view
def page(request: DeskRequest, disaster: Disaster) -> HttpResponse:
    context = _rescues(disaster) | _towns(request, disaster) | _posts(request, disaster)
    chosen = request.GET.get("place", "").partition("/")[0]
    framed = [chosen] if chosen in PREFECTURES else context["hardest_hit"] or disaster.prefectures
    context |= map_context(frame_of(framed))
    return render(request, "incidents/disaster.html", context)


@pushed(Topic.INCIDENTS, shared=True)
@disaster_view
def rescue_list(request: DeskRequest, disaster: Disaster) -> HttpResponse:
    return render(request, "incidents/disaster_rescues.html", _rescues(disaster))


def _rescues(disaster: Disaster) -> dict[str, Any]:
    """In an order that taking one does not change, so that no row moves under the next click."""
    every = rescues(disaster)
    over = Q(status__in=[Status.REPORTED, Status.DISMISSED], follow_up="")
    ordered = every.alias(over=over, in_danger=Q(harm=Harm.IN_DANGER), placed=Q(area__gt=0))
    ordered = ordered.order_by("over", "-in_danger", "-placed", "first_at", "id")
    shown = list(ordered.select_related(None).prefetch_related("assignee")[:MAX_RESCUES])
    return {
        "disaster": disaster,
        "rescues": shown,
        "pleas": _first_pleas([each.pk for each in shown]),
        "rescue_counts": every.aggregate(all=Count("id"), open=Count("id", filter=~over)),
        "statuses": [(value, str(label)) for value, label in Status.choices],
    }


def _first_pleas(incident_ids: list[int]) -> dict[int, list[str]]:
    pleas = Report.objects.filter(
        in_values("incident", incident_ids), life_at_risk=True, standing__in=FIRST_HAND
    )
    texts: dict[int, list[str]] = {id: [] for id in incident_ids}
    for id, text in pleas.order_by("at", "post").values_list("incident", "post__text"):
        if len(texts[id]) < MAX_PLEAS:
            texts[id].append(text)
    return texts


@pushed(shared=True, every=RECOUNT_SECONDS)
@disaster_view
def towns(request: DeskRequest, disaster: Disaster) -> HttpResponse:
    return render(request, "incidents/disaster_towns.html", _towns(request, disaster))


@dataclass(frozen=True, slots=True)
class Cell:
    kind: Kind
    count: int
    query: str
    is_chosen: bool

    @property
    def heat(self) -> int:
        return sum(self.count >= step for step in HEAT_STEPS)


@dataclass(frozen=True, slots=True)
class Row:
    town: MunicipalityCounts
    query: str
    is_chosen: bool
    cells: list[Cell]
    intensity: Intensity | None


def _towns(request: DeskRequest, disaster: Disaster) -> dict[str, Any]:
    """Without `felt`, a municipality is left out until it has some damage or harm."""
    every, total = municipality_counts(disaster), MunicipalityCounts("", "")
    for town in every:
        total.reports += town.reports
        total.harm += town.harm
        total.damage += town.damage
    found = [town for town in every if town.harm or town.damage or request.GET.get("felt")]
    shown = found if request.GET.get("towns") == "all" else found[:MAX_TOWNS]
    intensities = by_municipality(disaster)
    return {
        "disaster": disaster,
        "path": disaster.get_absolute_url(),
        "total": _row(request, total, ""),
        "towns": [
            _row(request, town, "/".join(names), intensities.get(names))
            for town in shown
            for names in [(town.prefecture, town.municipality)]
        ],
        "hardest_hit": _hardest_hit(every),
        "towns_left_out": len(found) - len(shown),
    }


def _hardest_hit(towns: list[MunicipalityCounts]) -> list[str]:
    """The prefectures that the map frames: those with harm, or with a fair share of the damage."""
    damage: Counter[str] = Counter()
    for town in towns:
        if town.prefecture:
            damage[town.prefecture] += town.damage.total()
    harmed = {town.prefecture for town in towns if town.harm}
    least = FRAMED_SHARE * damage.total()
    return [name for name, count in damage.items() if count > least or name in harmed]


def _row(
    request: DeskRequest, town: MunicipalityCounts, place: str, intensity: Intensity | None = None
) -> Row:
    """Its links drop the search, so that each leads to just the posts that it counts."""
    given = request.GET
    kept = {name: given[name] for name in ("felt", "towns") if given.get(name)}
    if place:
        kept["place"] = place
    here, query = given.get("place", "") == place, urlencode(kept)
    cells = [
        Cell(
            kind,
            getattr(town, kind.field)[kind.value],
            f"{query}&{kind.field}={kind.value}".lstrip("&"),
            is_chosen=here and given.get(kind.field) == kind.value,
        )
        for kind in KINDS
    ]
    return Row(town, query, bool(place) and here, cells, intensity)


@pushed(Topic.INCIDENTS, Topic.POSTS, shared=True)
@disaster_view
def posts(request: DeskRequest, disaster: Disaster) -> HttpResponse:
    return feed_response(request, _posts(request, disaster))


def _posts(request: DeskRequest, disaster: Disaster) -> dict[str, Any]:
    form = DisasterPostsForm(request.GET)
    context = {"form": form, "path": disaster.get_absolute_url()}
    try:
        reports = form.reports(disaster)
    except ValidationError as error:
        return context | {"errors": error.messages}
    order = ("-at", "-post") if request.GET.get("order") == "latest" else ("-merit", "-at", "post")
    rows = report_rows(request, reports.order_by(*order), form.cleaned_data["q"])
    return context | rows | {"count": reports.count}


@pushed(shared=True, every=RECOUNT_SECONDS)
@disaster_view
def pins(request: DeskRequest, disaster: Disaster) -> HttpResponse:
    """One for each point and kind, the gravest first."""
    form = DisasterPostsForm(request.GET)
    try:
        reports = form.reports(disaster).filter(lat__isnull=False)
    except ValidationError as error:
        return JsonResponse({"errors": error.messages}, status=400)
    kinds = form.kinds() or KINDS
    counts: Counter[tuple[Any, ...]] = Counter()
    groups = reports.values_list("lat", "lon", "prefecture", "municipality", "harm", "damage")
    for *where, harm, damage, count in groups.annotate(Count("id")):
        values = {harm, *damage_tags(damage)}
        counts[next((kind for kind in kinds if kind.value in values), OTHER), *where] += count
    gravity = {kind: rank for rank, kind in enumerate([*KINDS, OTHER])}
    gravest = sorted(counts, key=lambda key: (gravity[key[0]], -counts[key], key[1:]))[:MAX_PINS]
    path = disaster.get_absolute_url()
    return JsonResponse({"pins": [_pin(path, counts[key], *key) for key in gravest]})


def _pin(
    path: str, count: int, kind: Kind, lat: float, lon: float, prefecture: str, town: str
) -> dict[str, Any]:
    filters = {"place": f"{prefecture}/{town}"}
    filters |= {kind.field: kind.value} if kind.field else {"felt": "on"}
    where = town or prefecture or _("place unknown")
    what = kind.label if kind.field else _("Other")
    return {
        "point": [lat, lon],
        "headline": _("%(what)s, %(where)s") % {"what": what, "where": where},
        "url": f"{path}?{urlencode(filters)}",
        "category": kind.colour,
        "icon": kind.icon,
        "count": count,
        "urgent": kind.value == "in_danger",
    }
