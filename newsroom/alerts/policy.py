"""Deciding whether an incident needs an alert. Shared by live checking and the preview."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import NamedTuple

from django.db.models import QuerySet

from classifier.labels import Importance
from classifier.signals.places.areas import area_of
from classifier.text.query import parse
from newsroom.alerts.models import AlertReason, AlertRule, Reach
from newsroom.alerts.pleas import Plea
from newsroom.incidents.models import Report
from newsroom.incidents.region import desk_prefectures
from newsroom.incidents.tally import FIRST_HAND, Standing
from newsroom.posts.choices import damage_bits, importances_from
from newsroom.posts.models import Post
from newsroom.posts.search import matches

# Alert again once the witnesses have tripled, if the latest few of them came in a burst.
GROWTH_FACTOR = 3
BURST_WITNESSES = 4
BURST_SECONDS = 15 * 60

# A surge: after this many alerts to a destination in the window, the rest wait for a digest.
SURGE_ALERTS = 5
SURGE_WINDOW = timedelta(minutes=5)
DIGEST_AFTER = timedelta(minutes=2)
FOLLOW_UP_SECONDS = 10 * 60  # a story's further follow-ups within this wait for a digest too


class FirstHandReport(NamedTuple):
    """The columns of a `Report` that the rules need."""

    id: int  # rises in the order of arrival
    incident: int
    post: int
    at: float
    standing: str
    score: float
    life_at_risk: bool
    importance: str
    harm: str
    damage: int

    @property
    def weight(self) -> tuple[int, float]:
        """So that an alert quotes the post whose grade raised it."""
        return Importance(self.importance or Importance.ROUTINE).grade, self.score


class LastAlert(NamedTuple):
    """What a destination was last sent about an incident."""

    last_report: int
    at: float = 0
    reason: str = ""


def first_hand_reports() -> QuerySet[Report]:
    """No copies, relays, denials, false or withdrawn posts, nor those marked not for us."""
    return Report.objects.filter(standing__in=FIRST_HAND, score__gt=0)


@dataclass(slots=True)
class IncidentState:
    """An incident as it stood after the reports added so far."""

    category: str
    area: int
    follow_up_at: float = 0  # of a reported story, while no editor has seen it
    all_witnesses: int = 0  # if it is too large for all its reports to be added
    reports: list[FirstHandReport] = field(default_factory=list)
    witnesses: list[FirstHandReport] = field(default_factory=list)
    score: float = 0
    life_at_risk: bool = False
    importances: set[str] = field(default_factory=set)
    harms: set[str] = field(default_factory=set)
    damage: int = 0

    def add(self, report: FirstHandReport) -> None:
        self.reports.append(report)
        if report.standing == Standing.WITNESS:
            self.witnesses.append(report)
        self.score = max(self.score, report.score)
        self.life_at_risk |= report.life_at_risk
        self.importances.add(report.importance)
        self.harms.add(report.harm)
        self.damage |= report.damage

    def reason_to_alert(self, last: LastAlert | None) -> AlertReason | None:
        if self.follow_up_at > (last.at if last else 0):
            return AlertReason.FOLLOW_UP
        if not last:
            # Pleas raise their own alerts.
            return None if all(each.life_at_risk for each in self.reports) else AlertReason.NEW
        witnesses = self.witnesses
        # Counted again, so that an editor's merge does not look like growth.
        known = bisect_right(witnesses, last.last_report, key=lambda report: report.id)
        if len(witnesses) < max(GROWTH_FACTOR * known, known + BURST_WITNESSES):
            return None
        in_a_burst = witnesses[-1].at - witnesses[-BURST_WITNESSES].at <= BURST_SECONDS
        return AlertReason.GROWN if in_a_burst else None

    def is_held(self, last: LastAlert | None, recent_alerts: int) -> bool:
        """For an alert that is not urgent."""
        since = self.follow_up_at - last.at if last and last.reason == AlertReason.FOLLOW_UP else 0
        return 0 < since < FOLLOW_UP_SECONDS or recent_alerts >= SURGE_ALERTS


def is_urgent(reason: AlertReason, quoted: FirstHandReport) -> bool:
    return reason != AlertReason.GROWN and quoted.importance == Importance.URGENT


def area_covered(rule: AlertRule) -> int:
    """0 is anywhere."""
    ours = desk_prefectures() if rule.reach == Reach.OURS else []
    return area_of(rule.prefectures if rule.reach == Reach.CHOSEN else ours)


@dataclass(frozen=True, slots=True)
class Conditions:
    rule: AlertRule
    area: int
    matching: frozenset[int] | None  # the posts that match its query, if it has one

    @classmethod
    def of(cls, rule: AlertRule, reports: QuerySet[Report]) -> "Conditions":
        """Valid for the posts of `reports`."""
        area = area_covered(rule)
        if not rule.query:
            return cls(rule, area, None)
        posts = Post.objects.filter(matches(parse(rule.query)), id__in=reports.values("post"))
        return cls(rule, area, frozenset(posts.values_list("id", flat=True)))

    def matches_query(self, report: FirstHandReport | Plea) -> bool:
        return self.matching is None or report.post in self.matching

    def hear(self, plea: Plea, state: IncidentState) -> bool:
        """By the plea's own place, and by its own kind as well as its incident's."""
        own = replace(
            state,
            category=plea.category if plea.category in self.rule.categories else state.category,
            area=plea.area,
            follow_up_at=0,
            life_at_risk=True,
            harms={*state.harms, plea.harm},
        )
        matches = self.matches_query(plea) or any(map(self.matches_query, state.reports))
        return matches and self.are_met(own)

    def hold_for(self, state: IncidentState) -> bool:
        return self.are_met(state) and any(map(self.matches_query, state.reports))

    def are_met(self, state: IncidentState) -> bool:
        """Checks all but the query, for which the caller uses `matches_query`."""
        rule = self.rule
        if rule.categories and state.category not in rule.categories:
            return False
        if rule.harms and state.harms.isdisjoint(rule.harms):
            return False
        if rule.damages and not state.damage & damage_bits(rule.damages):
            return False
        # A life at risk that could be here must alert even without an address.
        may_be_here = not state.area and (rule.unplaced or state.life_at_risk)
        if self.area and not (self.area & state.area or may_be_here):
            return False
        if state.follow_up_at or (state.life_at_risk and rule.any_life_at_risk):
            return True
        lowest = rule.min_importance
        if lowest and state.importances.isdisjoint(importances_from(lowest)):
            return False
        score = round(100 * state.score, 6)  # or 0.29 would fall short of 29
        return score >= rule.min_score and len(state.witnesses) >= rule.min_witnesses
