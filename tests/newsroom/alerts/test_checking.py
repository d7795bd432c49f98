import pytest

from newsroom.alerts import checking
from newsroom.alerts.messages import message_for
from newsroom.alerts.models import Alert, Delivery, Destination
from newsroom.incidents import merging
from newsroom.incidents.grouping import group_next_batch
from newsroom.incidents.models import Incident
from newsroom.incidents.queue import request_alert_check
from newsroom.incidents.region import set_desk_prefectures
from newsroom.posts.choices import damage_bits
from newsroom.posts.corrections import correct_posts
from newsroom.rules.models import Mute

pytestmark = pytest.mark.both_setups

PLEA = "{}1-2-3 家が潰れて家族が下敷きになっています。助けてください"


def raised():
    return list(Alert.objects.order_by("id").values_list("reason", "witnesses"))


def test_an_incident_alerts_once_and_again_each_time_it_triples(make_rule, witness):
    make_rule()
    for _ in range(16):
        witness()
    assert raised() == [("new", 1), ("grown", 5), ("grown", 15)]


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


def test_a_life_at_risk_alerts_again_once(make_rule, witness):
    make_rule()
    witness()
    plea = witness("札幌市で火事、逃げ遅れた人がいる", life_at_risk=True, score=0.6)
    witness(life_at_risk=True)
    assert raised() == [("new", 1), ("life", 2)]
    assert Alert.objects.last().post == plea


def test_copies_never_alert_again_even_with_another_address(make_rule, witness):
    make_rule()
    for town in ["輪島市河井町", "珠洲市宝立町", "七尾市和倉町", "仙台市青葉区"] * 5:
        witness(PLEA.format(town), life_at_risk=True, category="quake")
    assert raised() == [("life", 1)]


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
