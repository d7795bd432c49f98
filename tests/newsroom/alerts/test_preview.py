import pytest

from newsroom.alerts import preview
from newsroom.alerts.models import Alert, AlertRule


@pytest.mark.parametrize("fields", [{}, {"min_witnesses": 2}, {"query": "札幌 OR 那覇"}])
def test_it_agrees_with_what_happened(make_rule, witness, surge, fields):
    rule = make_rule(**fields)
    surge()
    for _ in range(6):
        witness()
    witness("仙台市で火事、逃げ遅れた", life_at_risk=True)
    firings = preview.History().preview(rule).firings
    happened = Alert.objects.order_by("id")
    assert len(firings) > 1
    assert [(each.incident, each.reason, each.witnesses, each.held) for each in firings] == [
        (each.incident_id, each.reason, each.witnesses, not each.delivery) for each in happened
    ]


def test_imports_count_for_a_week(in_browser, witness, surge):
    surge(live=False, minutes_ago=24 * 60)
    witness("鹿児島市で火事", live=False, minutes_ago=8 * 24 * 60)
    found = preview.History().preview(AlertRule(min_witnesses=1))
    assert (found.incidents, found.held, found.digests) == (12, 7, 1)
    assert sum(count for _, count in found.days) == 12


def test_past_its_limit_it_covers_less_time_and_says_so(in_browser, witness, monkeypatch):
    monkeypatch.setattr(preview, "MAX_REPORTS", 1)
    witness("那覇市で火事", minutes_ago=60)
    latest = witness(minutes_ago=5)
    found = preview.History().preview(AlertRule(min_witnesses=1))
    assert (found.incidents, found.since) == (1, latest.created_at)
