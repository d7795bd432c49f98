"""Alerts from bulletins, with no post."""

import pytest

from newsroom.alerts.checking import raise_alerts
from newsroom.alerts.models import AlertRule, Delivery, Destination
from tests import jma_bulletins as jma
from tests.incident_posts import tell
from tests.jma_bulletins import KURE, YAIZU, ago, deliver

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def rule(db):
    AlertRule.objects.all().delete()
    browser = Destination.objects.get_or_create(kind="browser", defaults={"name": "Browser"})[0]
    rule = AlertRule.objects.create(name="News", min_importance="news", min_witnesses=1)
    rule.destinations.set([browser])
    return rule


def sent():
    return [each.wordings["en"]["lines"] for each in Delivery.objects.order_by("id")]


@pytest.mark.both_setups
def test_it_alerts_from_5_lower_and_again_only_when_it_rises():
    at = ago(3)
    deliver(jma.first_intensities(at, "4"))
    deliver(jma.first_intensities(at, "5-"), jma.quake(at, {YAIZU: "5-"}))
    deliver(jma.tsunami(at, {"静岡県": "津波注意報"}))
    event = deliver(jma.tsunami(at, {"静岡県": "津波警報"}))

    first, second = sent()
    assert first[0] == "Earthquake, intensity 5-lower"
    assert second[0] == "Earthquake, 駿河湾, intensity 5-lower, M5.9, tsunami warning"
    assert second[1].endswith("津波警報: 静岡県（３ｍ） · 焼津市 5-lower")
    assert second[3] == "Source: Japan Meteorological Agency"
    assert Delivery.objects.last().wordings["en"]["path"] == event.disaster.get_absolute_url()


def test_a_regional_desk_is_alerted_when_the_warning_reaches_it_and_when_it_is_lifted(rule):
    AlertRule.objects.update(reach="chosen", prefectures=["愛知県"])
    at = ago(3)
    deliver(jma.tsunami(at, {"静岡県": "津波警報"}))
    assert not sent()
    deliver(jma.tsunami(at, {"静岡県": "津波警報", "伊勢・三河湾": "津波警報"}))
    deliver(jma.tsunami(at, {"静岡県": "警報解除", "伊勢・三河湾": "警報解除"}))
    assert [lines[0][:10] for lines in sent()] == ["Earthquake", "Lowered by"]


def test_those_who_were_alerted_hear_of_a_cancellation():
    deliver(jma.first_intensities(ago(3), "6-"), jma.bulletin("VXSE51", id="Q1", info="取消"))
    assert sent()[1][0] == "Cancelled by JMA: Earthquake"


def test_an_eruption_alerts_once():
    deliver(jma.eruption(ago(3)), jma.eruption(ago(3)))
    assert [lines[0] for lines in sent()] == ["Eruption, 試作岳"]


def test_a_weather_warning_alerts_at_level_5_and_when_it_is_lowered():
    for name in ("４大雨危険警報", "５大雨特別警報", "５大雨特別警報", "３大雨警報"):
        deliver(jma.warning({KURE: f"レベル{name}"}))
    titles = [lines[0] for lines in sent()]
    assert titles == ["レベル５大雨特別警報, 広島県", "Lowered by JMA: Weather warning, 広島県"]


def test_a_drill_and_an_old_bulletin_alert_nobody():
    deliver(jma.quake(ago(3), {YAIZU: "7"}, status="訓練"))
    deliver(jma.quake(ago(300), {KURE: "7"}, id="Q2"), live=False)
    assert not sent()


@pytest.mark.parametrize(("intensity", "alerts"), [("3", 0), ("4", 1)])
def test_an_alarmed_post_about_a_small_quake_is_no_news(intensity, alerts):
    deliver(jma.quake(ago(3), {YAIZU: intensity}))
    tell("焼津市でものすごい揺れ", "quake", subject="quake", importance="news")
    raise_alerts()
    assert Delivery.objects.count() == alerts
