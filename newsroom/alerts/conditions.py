"""What a rule asks of an incident."""

from dataclasses import dataclass

from django.db.models import QuerySet

from classifier.signals.places.areas import area_of
from classifier.text.query import parse
from newsroom.alerts.models import AlertRule, Reach
from newsroom.alerts.policy import FirstHandReport, IncidentState
from newsroom.incidents.models import Report
from newsroom.incidents.region import desk_prefectures
from newsroom.posts.models import Post
from newsroom.posts.search import matches


@dataclass(frozen=True, slots=True)
class Conditions:
    rule: AlertRule
    area: int  # 0 is anywhere
    matching: frozenset[int] | None  # the posts that match its query, if it has one

    @classmethod
    def of(cls, rule: AlertRule, reports: QuerySet[Report]) -> "Conditions":
        """Valid for the posts of `reports`."""
        ours = desk_prefectures() if rule.reach == Reach.OURS else []
        area = area_of(rule.prefectures if rule.reach == Reach.CHOSEN else ours)
        if not rule.query:
            return cls(rule, area, None)
        posts = Post.objects.filter(matches(parse(rule.query)), id__in=reports.values("post"))
        return cls(rule, area, frozenset(posts.values_list("id", flat=True)))

    def wants(self, report: FirstHandReport) -> bool:
        return self.matching is None or report.post in self.matching

    def are_met(self, state: IncidentState) -> bool:
        """All but the query, for which the caller needs one report that it `wants`."""
        rule = self.rule
        if rule.categories and state.category not in rule.categories:
            return False
        # A life at risk that could be here must alert even without an address.
        may_be_here = not state.area and (rule.unplaced or state.life_at_risk)
        if self.area and not (self.area & state.area or may_be_here):
            return False
        if state.life_at_risk and rule.any_life_at_risk:
            return True
        score = round(100 * state.score, 6)  # or 0.29 would fall short of 29
        return score >= rule.min_score and len(state.witnesses) >= rule.min_witnesses
