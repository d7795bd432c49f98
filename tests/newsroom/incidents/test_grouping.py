from datetime import UTC, datetime
from itertools import pairwise

import pytest
from django.db import OperationalError

from classifier.grouping.subjects import GROUPED_AS, SUBJECTS
from classifier.labels import Subject
from newsroom.incidents import candidates, grouping
from newsroom.incidents.models import Fingerprint, Incident, Report, Ungrouped
from newsroom.incidents.selection import IncidentSelection
from newsroom.ops.management.commands.status import current_status
from newsroom.posts.corrections import correct_posts, undo_correction
from newsroom.posts.erasing import erase_posts
from newsroom.posts.models import Post
from newsroom.posts.verdicts import give_verdict, undo_verdict
from newsroom.rules.models import Mark, Mute, WatchedAccount
from tests.incident_posts import (
    IN_DANGER,
    PLEA,
    TOWNS,
    arrive,
    group,
    incident_of,
    judge,
    queued_for_alerts,
    tell,
)

pytestmark = [pytest.mark.both_setups, pytest.mark.django_db]


def listed():
    return list(IncidentSelection().incidents())


def test_a_scored_lead_becomes_an_incident(make_post, tiny_starter, score_waiting):
    make_post("中野区で火事")
    make_post("お昼はカレー")
    score_waiting()
    group()
    assert [incident.place for incident in listed()] == ["中野区"]
    assert current_status().incidents == 1


@pytest.mark.parametrize(
    "towns", [("中野区", "札幌市"), ("中野区", "杉並区"), ("府中市", "那覇市")]
)
def test_fires_in_different_towns_stay_apart(towns):
    for words in ("{}で火事。黒い煙がすごくて消防車が何台も来てる", "{}のアパートが燃えてる"):
        for town in towns:
            tell(words.format(town))
    assert [incident.witnesses for incident in listed()] == [2, 2]


def test_one_stoppage_told_in_many_ways_comes_together():
    arrive(
        ["中央線止まった", "吉祥寺駅で人身事故、中央線", "中央線動かない、遅刻だ"], "rail", ago=30
    )
    arrive(["吉祥寺駅の改札、人であふれてる", "立川で中央線待ち", "大阪環状線止まってる"], "rail")
    group()
    assert [incident.witnesses for incident in listed()] == [5, 1]


def test_the_same_place_a_day_later_is_another_incident():
    assert incident_of(tell("中野区で火事", ago=1440)) != incident_of(tell("中野区でまた火事"))


def test_a_quake_is_one_incident_and_its_fire_and_plea_are_others():
    arrive(
        ["揺れた", "地震だ", "仙台市すごい揺れ", "盛岡市も揺れてる", "福島市、地震長い"] * 60,
        "quake",
    )
    fire = tell("地震のあと仙台市の工場から火が出てる", "quake", damage=("fire",))
    plea = tell(PLEA.format("石巻市"), "quake")
    assert [(each.subject, each.witnesses) for each in listed()] == [
        ("rescue", 1),
        ("quake", 300),
        ("fire", 1),
    ]
    assert incident_of(fire).category == "fire"
    assert Post.objects.ranked().first() == plea


def test_a_corrected_harm_sets_and_clears_an_incidents_life_at_risk(editor):
    lead = tell("中野区で火事")
    missed = tell("石巻市 水がもう首まで", "other", verdict="noise", score=0.01)
    correction = correct_posts([missed.pk], editor, "harm", "in_danger")[missed.pk]
    group()
    assert list(Post.objects.ranked()) == [missed, lead]
    assert [incident.life_at_risk for incident in listed()] == [True, False]
    undo_correction(correction, editor)
    group()
    assert listed() == [incident_of(lead)]

    plea = tell(PLEA.format("珠洲市"), "other")
    correct_posts([plea.pk], editor, "harm", "none")
    group()
    assert not incident_of(plea).life_at_risk


def test_an_outage_does_not_creep_from_town_to_town():
    towns = ["横浜市", "大田区", "江戸川区", "松戸市", "取手市", "つくば市", "石岡市", "水戸市"]
    posts = arrive([f"{a}と{b}、停電してる" for a, b in pairwise(towns)], "outage")
    group()
    assert incident_of(posts[0]) != incident_of(posts[-1])


def test_among_many_outages_one_from_nowhere_is_credited_to_none():
    arrive(["札幌市で停電", "仙台市で停電", "那覇市で停電"], "outage")
    assert incident_of(tell("停電した", "outage")).place == ""


@pytest.mark.parametrize(
    ("witness", "category", "relay", "place"),
    [
        ("熊本市、揺れた", "quake", "熊本県で地震 東京都の気象庁で会見", "熊本市"),
        ("山梨県で火事", "fire", "山梨県甲府市で住宅火災", "甲府市"),
    ],
)
def test_a_relay_may_only_narrow_the_headline(witness, category, relay, place):
    tell(witness, category)
    incident = incident_of(tell(relay, category, verdict="relay"))
    assert (incident.witnesses, incident.place) == (1, place)


def test_a_post_that_names_both_shows_two_incidents_to_be_one():
    line, station = tell("中央線止まった", "rail"), tell("三鷹駅で電車が動かない", "rail")
    before = {incident_of(line), incident_of(station)}
    tell("中央線、三鷹駅で人身事故", "rail")
    [incident] = listed()
    assert incident.witnesses == 3
    assert {Incident.objects.get(pk=old.pk).merged_into or old for old in before} == {incident}


def test_repeats_relays_and_denials_are_no_witnesses():
    first = tell("中野区で火事", author="Ann", ago=9)
    tell("中野区の火事、まだ燃えてる", author="ann", picture="https://example.com/a.jpg")
    tell("ニュースで見た、中野区で住宅火災", verdict="relay")
    for author, mark in (("tfd", Mark.OFFICIAL), ("nhk", Mark.OUTLET)):
        WatchedAccount.objects.create(author=author, mark=mark)
    tell("【火災情報】中野区で建物火災が発生", verdict="relay", author="東京消防庁まとめ")
    tell("中野区で火災、ポンプ車が出ています", author="tfd")
    tell("中野区で住宅が燃える", verdict="relay", author="nhk")
    tell("中野区の火事はデマです", verdict="noise", score=0.01, denies=True)
    tell("那覇市の火事はデマです", verdict="noise", score=0.01, denies=True)
    [incident] = listed()
    assert incident == incident_of(first)
    assert (incident.witnesses, incident.with_pictures, incident.denials) == (1, 1, 1)
    assert (incident.relays, incident.news_relays, incident.official_relays) == (2, 1, 1)


def test_500_copies_with_other_addresses_add_no_rank():
    before = incident_of(tell(PLEA.format("珠洲市宝立町1-2"), "other", ago=60))
    tell("輪島市河井町で家が倒壊してる", "other", ago=60)
    openings = ["", "【拡散希望】", "SOS！", "誰かお願いします "]
    arrive([openings[n % 4] + PLEA.format(f"{TOWNS[n % 5]}{n}-3") for n in range(500)], "other")
    group()
    after, _ = listed()
    assert (after.pk, after.witnesses, after.copies) == (before.pk, 1, 500)
    assert (after.rank, after.place) == (before.rank, before.place)


def test_an_original_that_arrives_after_its_copy_is_the_witness():
    copy = tell(PLEA.format("七尾市"), "other")
    original = tell(PLEA.format("珠洲市"), "other", ago=30, author=copy.author)
    assert (original.report.standing, incident_of(copy).place) == ("witness", "珠洲市")


def test_two_pleas_in_their_own_words_stay_two():
    tell(PLEA.format("珠洲市"), "other")
    tell(
        "七尾市です。屋根が落ちて祖父が閉じ込められています、救助を呼んでください",
        "other",
        **IN_DANGER,
    )
    assert [incident.life_at_risk for incident in listed()] == [True, True]


def test_more_witnesses_and_fresher_ones_rank_higher():
    arrive(["札幌市で火事", "札幌市で家が燃えてる", "札幌市、煙すごい"], ago=20)
    arrive(["那覇市で火事"], ago=20)
    arrive(["金沢市で火事", "金沢市で家が燃えてる", "金沢市、煙すごい"], ago=600)
    group()
    assert [incident.place for incident in listed()] == ["札幌市", "那覇市", "金沢市"]


def test_only_live_posts_are_checked_for_alerts():
    imported = tell("中野区で火事", live=False)
    assert not queued_for_alerts()
    tell("中野区で家が燃えてる", author="ann")
    assert queued_for_alerts() == {incident_of(imported)}


@pytest.mark.parametrize("year", [1, 1899, 1970, 9999])
def test_a_stored_post_with_an_impossible_time_counts_from_its_arrival(year):
    [post] = arrive(["中野区で火事"])
    Post.objects.update(created_at=datetime(year, 1, 1, tzinfo=UTC))
    group()
    assert abs(incident_of(post).last_at - post.received_at).total_seconds() < 1


def test_only_one_parsed_profile_is_kept_for_an_incident():
    for number in range(5):
        tell(f"中野区で火事、{number}軒目")
    assert len(candidates._parsed_profiles) == 1


def test_it_follows_verdicts_and_their_undoing(editor):
    post = tell("中野区で火事")
    [incident] = queued_for_alerts()
    verdict = give_verdict(post, editor, "noise")
    group()
    assert not listed()
    undo_verdict(verdict, editor)
    missed = tell("中野区、焦げくさい", verdict="noise", score=0.2, live=False)
    give_verdict(missed, editor, "lead")
    group()
    assert [(each, each.witnesses) for each in listed()] == [(incident, 2)]


def test_it_follows_rescoring():
    alone, stays, leaves = arrive(["那覇市でサイレン", "中野区で火事", "中野区で騒ぎ"])
    group()
    before = incident_of(alone)
    judge([alone], "crime")
    judge([leaves], verdict="noise", score=0.1)
    group()
    after = incident_of(alone)
    assert (after, after.category) == (before, "crime")
    assert incident_of(stays).witnesses == 1


def test_a_deleted_post_leaves_no_word_behind():
    kept = tell("中野区で火事")
    gone = tell("中野区のヒマワリ荘が燃えてる。住んでいた人たちはみんな外へ逃げたみたいです")
    assert "ヒマワリ" in str(incident_of(kept).profile)
    erase_posts(Post.objects.filter(pk=gone.pk))
    group()
    incident = incident_of(kept)
    assert (incident.witnesses, incident.best_post) == (1, kept)
    assert "ヒマワリ" not in str(incident.profile)
    assert not Fingerprint.objects.filter(post=gone)


def test_a_muted_author_is_no_witness():
    tell("中野区で火事", author="Bot")
    mute = Mute.objects.create(author="bot")
    group()
    assert not listed()
    mute.delete()
    group()
    assert listed()[0].witnesses == 1


def test_a_round_that_loses_the_database_leaves_its_posts_waiting(monkeypatch):
    def refuse(*_, **__):
        raise OperationalError

    arrive(["中野区で火事", "中野区で家が燃えてる"])
    with monkeypatch.context() as patch:
        patch.setattr(grouping, "recount", refuse)
        with pytest.raises(OperationalError):
            group()
    assert (Ungrouped.objects.count(), Report.objects.count(), listed()) == (2, 0, [])
    group()
    assert listed()[0].witnesses == 2


def test_posts_that_are_years_apart_can_share_a_round():
    for days in range(0, 1500, 5):
        arrive(["揺れた"], "quake", ago=days * 1440, live=False)
    group()
    assert len(listed()) == 300


def test_the_models_subject_stands_unless_an_editor_gives_another_category(editor):
    post = tell("大田区、機体から煙が出て脱出してる", subject="aircraft")
    assert (incident_of(post).subject, incident_of(post).category) == ("aircraft", "traffic")
    give_verdict(post, editor, "lead", category="fire")
    group()
    assert incident_of(post).subject == "fire"


def test_grouping_knows_each_of_the_models_subjects():
    assert {GROUPED_AS.get(subject, subject) for subject in Subject} == {*SUBJECTS, ""}
