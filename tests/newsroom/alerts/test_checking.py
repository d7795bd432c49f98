import pytest
from django.utils.translation import gettext_lazy

from classifier.signals.places.areas import area_of
from newsroom.alerts import checking
from newsroom.alerts.messages import Message, message_for
from newsroom.alerts.models import Alert, Delivery, Destination
from newsroom.alerts.notices import raise_notice
from newsroom.incidents import editing, merging
from newsroom.incidents.grouping import group_next_batch
from newsroom.incidents.merging import merge
from newsroom.incidents.models import Incident
from newsroom.incidents.queue import request_alert_check
from newsroom.incidents.region import set_desk_prefectures
from newsroom.posts.choices import damage_bits
from newsroom.posts.corrections import correct_posts
from newsroom.rules.models import Mute

pytestmark = pytest.mark.both_setups


def raised():
    return list(Alert.objects.order_by("id").values_list("reason", "witnesses"))


def test_an_incident_alerts_once_and_again_each_time_it_triples(make_rule, witness):
    make_rule()
    for _ in range(16):
        witness()
    assert raised() == [("new", 1), ("grown", 5), ("grown", 15)]


def test_only_the_newest_reports_of_a_large_incident_are_read(make_rule, witness, monkeypatch):
    monkeypatch.setattr(checking, "MAX_REPORTS", 2)
    for minutes_ago in range(3, 0, -1):
        witness(minutes_ago=minutes_ago, importance="news" if minutes_ago == 3 else "notable")
    make_rule(min_importance="news")
    witness(importance="notable")
    assert not raised()
    witness(importance="news")
    assert raised() == [("new", 5)]


def test_a_trickle_of_witnesses_is_not_sharp_growth(make_rule, witness):
    make_rule()
    for minutes_ago in range(60, 0, -10):
        witness(minutes_ago=minutes_ago)
    assert Incident.objects.get().witnesses == 6
    assert raised() == [("new", 1)]


def test_each_destination_hears_once_when_its_first_rule_is_met(make_rule, witness, in_browser):
    chat = Destination.objects.create(kind="slack", name="Chat")
    make_rule()
    make_rule(in_browser, chat, min_witnesses=3)
    make_rule(chat, enabled=False)
    for _ in range(4):
        witness()
    heard = Alert.objects.order_by("id").values_list("destination", "witnesses")
    assert list(heard) == [(in_browser.pk, 1), (chat.pk, 3)]


@pytest.mark.parametrize(
    ("rule", "fires"),
    [
        ({"categories": ["fire", "rail"]}, True),
        ({"categories": ["rail"]}, False),
        ({"reach": "chosen", "prefectures": ["北海道"]}, True),
        ({"reach": "chosen", "prefectures": ["東京都"], "unplaced": True}, False),
        ({"query": "こうじょう OR ビル"}, True),
        ({"query": "火事 -ビル"}, False),
        ({"min_score": 58}, True),
        ({"min_score": 59}, False),
        ({"min_witnesses": 2}, False),
        ({"min_importance": "notable"}, True),
        ({"min_importance": "urgent"}, False),
        ({"harms": ["in_danger", "hurt"]}, True),
        ({"harms": ["in_danger"]}, False),
        ({"damages": ["fire", "flood"]}, True),
        ({"damages": ["flood"]}, False),
    ],
)
def test_a_rule_asks_for_all_its_conditions(make_rule, witness, rule, fires):
    make_rule(**rule)
    marks = {"importance": "news", "harm": "hurt", "damage": damage_bits(["fire", "gas"])}
    witness("札幌市のﾋﾞﾙで火事", score=0.58, **marks)
    assert Alert.objects.exists() == fires


@pytest.mark.parametrize(
    ("rule", "text", "life_at_risk", "fires"),
    [
        ({}, "札幌市で火事", False, True),
        ({}, "那覇市で火事", False, False),
        ({}, "那覇市で火事", True, False),
        ({}, "近所で火事", False, False),
        ({}, "近所で火事", True, True),
        ({"unplaced": True}, "近所で火事", False, True),
        ({"reach": "anywhere"}, "那覇市で火事", False, True),
        ({"min_witnesses": 5, "min_score": 99}, "札幌市で火事", True, True),
        ({"min_importance": "urgent"}, "札幌市で火事", True, True),
        ({"min_witnesses": 5, "any_life_at_risk": False}, "札幌市で火事", True, False),
    ],
)
def test_a_regional_desk(make_rule, witness, rule, text, life_at_risk, fires):
    make_rule(**rule)
    set_desk_prefectures(["北海道"])
    witness(text, life_at_risk=life_at_risk)
    assert Alert.objects.exists() == fires


def test_a_witnesss_second_post_can_meet_a_rule_but_is_no_second_witness(make_rule, witness):
    make_rule(query="爆発")
    witness(author="ann")
    assert not raised()
    for _ in range(6):
        witness("札幌市の火事、爆発した", author="ann")
    assert raised() == [("new", 1)]


@pytest.mark.parametrize("by", ["relay", "pin"])
def test_an_incident_alerts_once_it_is_put_in_our_area(make_rule, witness, editor, by):
    make_rule()
    set_desk_prefectures(["北海道"])
    incident = witness("工場で火事、黒煙がすごい", author="ann").report.incident
    assert not raised()
    if by == "relay":
        relay = witness("札幌市の工場で火事、黒煙 消防が消火中", verdict="relay")
        if relay.report.incident != incident:
            merge(incident, editor, relay.report.incident)
    else:
        editing.set_pin(incident, editor, "札幌市", "北海道", None)
    checking.raise_alerts()
    assert raised() == [("new", 1)]


def test_a_follow_up_alerts_and_more_of_them_wait_for_a_digest(make_rule, witness, editor):
    make_rule(min_importance="news", min_witnesses=5)
    editing.set_status(witness(importance="notable").report.incident, editor, "reported")
    witness(importance="notable")
    assert not raised()
    spread = witness("札幌市の火事、隣に燃え移った", importance="news")
    alert = Alert.objects.get()
    assert (alert.reason, alert.post) == ("follow_up", spread)
    assert message_for(alert.delivery).title.startswith("Follow-up: Fire, 札幌市")
    witness(media=[{"kind": "image", "url": "https://example.test/1.jpg"}])
    assert Alert.objects.get(delivery=None).reason == "follow_up"


def test_a_digest_names_the_most_important_first(make_rule, witness, surge, time_passes):
    make_rule()
    surge(importance="notable")
    witness("鹿児島市で火事", importance="news", minutes_ago=30)
    for _ in range(3):
        witness("松江市で火事", importance="notable")
    time_passes(minutes=2)
    first, second, *_ = message_for(Delivery.objects.get(form="digest")).lines
    assert ("鹿児島市" in first, "松江市" in second) == (True, True)


def test_a_notice_needs_no_post_and_goes_once_to_the_rules_that_cover_it(make_rule, in_browser):
    others = [Destination.objects.create(kind="slack", name=name) for name in "abc"]
    make_rule(min_importance="news", min_witnesses=3)
    make_rule(others[0], reach="chosen", prefectures=["沖縄県"])
    make_rule(others[1], categories=["rail"])
    make_rule(others[2], query="爆発")
    words = {"title": gettext_lazy("Alerts"), "lines": ["震度6弱"], "path": "/"}
    for _ in range(2):
        raise_notice(key="1", category="quake", area=area_of(["宮城県"]), urgent=True, **words)
    delivery = Delivery.objects.get(destination=in_browser, emergency__isnull=False)
    assert Delivery.objects.count() == 1
    assert message_for(delivery) == Message("Alerts", ["震度6弱"], "/")
    assert delivery.wordings["ja"]["lines"][0] != "Alerts"


def test_imports_alert_nobody_and_bring_no_alert_nearer(make_rule, witness):
    make_rule(min_witnesses=2)
    for _ in range(5):
        witness(live=False, life_at_risk=True)
    witness()
    assert Incident.objects.get().witnesses == 6
    assert not raised()
    witness()
    assert raised() == [("new", 2)]


def test_old_news_relays_and_muted_authors_alert_nobody(make_rule, witness):
    make_rule()
    Mute.objects.create(author="bot")
    witness(minutes_ago=180)
    witness("那覇市で火事", verdict="relay")
    witness("仙台市で火事", author="bot")
    assert not raised()


def test_a_merge_is_neither_new_nor_growth(make_rule, witness, editor):
    make_rule(min_witnesses=4)
    for _ in range(3):
        kept = witness().report.incident
    for _ in range(4):
        gone = witness("那覇市で火事").report.incident
    merging.merge(kept, editor, gone)
    witness()
    assert Incident.objects.listed().get().witnesses == 8
    assert raised() == [("new", 4)]


def test_of_two_processes_that_race_only_one_alerts(make_rule, witness, monkeypatch):
    make_rule()
    findings = checking._rule_matches

    def overtaken(ids):
        found = list(findings(ids))
        monkeypatch.undo()
        request_alert_check(ids)
        assert checking.raise_alerts()
        return found

    monkeypatch.setattr(checking, "_rule_matches", overtaken)
    witness()
    assert raised() == [("new", 1)]


def test_a_surge_is_rolled_into_a_digest_but_a_life_at_risk_is_not(
    make_rule, witness, surge, time_passes
):
    make_rule()
    surge()
    for _ in range(4):
        witness("盛岡市で火事")
    assert Delivery.objects.count() == 5

    witness("松江市で火事、逃げ遅れた人がいる", life_at_risk=True)
    assert Delivery.objects.filter(urgent=True).count() == 1
    time_passes(minutes=1)
    assert Delivery.objects.count() == 6
    time_passes(minutes=1)
    digest = message_for(Delivery.objects.get(form="digest"))
    assert digest.title.startswith("Digest: 6 incidents")
    assert "盛岡市" in digest.lines[0]
    assert "5 witnesses" in digest.lines[0]

    time_passes(minutes=5)
    witness("鹿児島市で火事")
    assert not Alert.objects.filter(delivery=None).exists()


def test_a_new_desk_alerts_for_news_and_not_for_a_late_train(witness):
    for text in ("山手線が遅れてる", "山手線、5分遅延"):
        witness(text, category="rail", importance="routine")
    assert (Incident.objects.get().witnesses, raised()) == (2, [])
    witness("札幌市の工場が爆発した", importance="urgent")
    assert raised() == [("new", 1)]


def test_grading_a_post_up_raises_its_alert_and_quotes_it(make_rule, witness, editor):
    make_rule(min_importance="news")
    post = witness(score=0.6, importance="notable")
    witness(score=0.99, importance="notable")
    assert raised() == []
    correct_posts([post.pk], editor, "importance", "news")
    while group_next_batch() or checking.raise_alerts():
        pass
    assert Alert.objects.get().post == post
