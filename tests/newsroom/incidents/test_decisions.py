"""What an editor decided stays, comes back when it should, and can be undone."""

import random
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from classifier.signals.places.finding import find_places
from classifier.signals.places.prefectures import PREFECTURES
from newsroom.incidents import editing, merging
from newsroom.incidents.handover import handover
from newsroom.incidents.models import KIND, PLACE, Incident, Report
from newsroom.incidents.undoing import undo
from newsroom.incidents.verification import record_contact, verify
from tests.incident_posts import IN_DANGER, arrive, group, incident_of, queued_for_alerts, tell

pytestmark = pytest.mark.both_setups

TOWNS = ["浜松市", "沼津市", "川口市", "熊谷市", "札幌市", "那覇市"]
NEWS = {"importance": "news"}


def description(incident):
    return [getattr(incident, name) for name in (*KIND, *PLACE)]


def add(incident, texts, category="fire", **options):
    """Puts the posts in the incident, wherever the grouping would have."""
    posts = arrive(texts, category, **options)
    group()
    merging.move_reports(Report.objects.filter(post__in=posts), incident)
    return posts


@pytest.mark.parametrize("seed", range(4))
def test_a_confirmed_kind_and_place_stay_whatever_joins(seed, editor):
    chance = random.Random(seed)
    home, *others = chance.sample(TOWNS, 4)
    post = tell(f"{home}で火事")
    incident = editing.set_status(
        incident_of(post), editor, chance.choice(["confirmed", "reported"])
    )
    confirmed = description(incident)
    for town in others:
        category, words = chance.choice([("fire", "火事"), ("crime", "強盗"), ("traffic", "事故")])
        add(incident, [f"{town}で{words}", f"{home}から来たら{town}で{words}だ"], category)
        assert description(incident_of(post)) == confirmed
    unconfirmed = incident_of(tell("金沢市で停電", "outage"))
    merging.merge(unconfirmed, editor, incident)
    assert description(incident_of(post)) == confirmed
    assert description(editing.set_status(incident, editor, "checking")) != confirmed


def test_a_place_that_was_unknown_when_confirmed_can_still_be_learnt(editor):
    incident = editing.set_status(incident_of(tell("向かいの家が火事")), editor, "confirmed")
    add(incident, ["中野区で火事"])
    assert incident.place == "中野区"


@pytest.mark.parametrize("seed", range(3))
def test_a_false_post_sets_neither_headline_nor_pin(seed, editor):
    chance = random.Random(seed)
    true_town, false_town = chance.sample(TOWNS, 2)
    true = tell(f"{true_town}で火事")
    before = incident_of(true)
    texts = [f"{false_town}で刺された人が{n}人いる" for n in range(chance.randint(2, 4))]
    for post in add(incident_of(true), texts, "crime", **IN_DANGER):
        verify(post, editor, state="false")
    after = incident_of(true)
    assert description(after) == description(before)
    assert (after.headline, after.best_post) == (before.headline, true)
    verify(true, editor, state="false")
    after = incident_of(true)
    assert (after.headline, after.lat, after.best_post) == ("Found false", None, None)


@pytest.mark.parametrize("town", TOWNS[1:])
def test_a_place_corrected_by_name_moves_the_point_and_the_prefecture(town, editor):
    incident, [place] = incident_of(tell("浜松市で火事")), find_places(town)
    moved = editing.set_pin(incident, editor, town, "静岡県", (incident.lat, incident.lon))
    assert ((moved.lat, moved.lon), moved.prefectures) == (place.point, [place.prefecture])
    assert moved.precision in ("municipality", "prefecture")


def test_a_corrected_place_is_exact_only_with_a_point_of_its_own(editor):
    incident = incident_of(tell("浜松市で火事"))
    unknown = editing.set_pin(incident, editor, "ひまわり荘の裏", "静岡県", None)
    assert (unknown.precision, (unknown.lat, unknown.lon)) == ("prefecture", PREFECTURES["静岡県"])
    assert editing.set_pin(incident, editor, "ひまわり荘", "静岡県", (35, 138)).precision == "exact"
    with pytest.raises(ValidationError, match="那覇市 is in 沖縄県"):
        editing.set_pin(incident, editor, "那覇市", "千葉県", None)


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        (NEWS, ""),
        ({"importance": "urgent"}, "importance"),
        (NEWS | {"harm": "hurt"}, "harm"),
        (NEWS | {"damage": ("building",)}, "damage"),
        (NEWS | {"picture": "https://example.com/a.jpg"}, "footage"),
        ({"importance": "urgent", "verdict": "relay"}, ""),
        (NEWS | {"harm": "hurt", "verdict": "relay"}, "harm"),
    ],
)
def test_a_reported_story_comes_back_when_there_is_more_to_say(more, reason, editor):
    post = tell("中野区で工場が燃えてる", ago=9, **NEWS)
    editing.set_status(incident_of(post), editor, "reported")
    queued_for_alerts()
    tell("中野区の工場の火事、隣のタンクに燃え移った", **more)
    incident = incident_of(post)
    assert (incident.status, incident.follow_up) == ("reported", reason)
    assert queued_for_alerts() == {incident}
    assert list(Incident.objects.queued()) == handover().follow_ups == [incident] * bool(reason)
    editing.dismiss(incident, editor)
    assert (list(Incident.objects.queued()), handover().reported) == ([], [incident])


def test_a_story_that_was_reported_before_an_upgrade_is_watched_too(editor):
    post = tell("中野区で火事", ago=5, **NEWS)
    editing.set_status(incident_of(post), editor, "reported")
    Incident.objects.update(counts={})
    tell("中野区の火事、けが人が出てる", harm="hurt", **NEWS)
    assert incident_of(post).follow_up == "harm"


def test_a_snooze_ends_with_its_time_or_with_new_harm(editor):
    post = tell("中野区で火事", ago=5)
    editing.snooze(incident_of(post), editor, 30)
    assert (Incident.objects.queued().count(), Incident.objects.snoozed().count()) == (0, 1)
    Incident.objects.update(snoozed_until=timezone.now() - timedelta(seconds=1))
    assert Incident.objects.queued().get().is_queued
    editing.snooze(incident_of(post), editor, 30)
    tell("中野区の火事、けが人が出てる", harm="hurt", **NEWS)
    assert Incident.objects.queued().get().follow_up == "harm"


@pytest.mark.parametrize(
    "act", [editing.take, editing.dismiss, lambda *given: editing.snooze(*given, 5)]
)
def test_a_story_that_left_the_queue_returns_by_one_undo(act, editor):
    incident = incident_of(tell("中野区で火事"))
    note = act(incident, editor)
    assert not Incident.objects.queued()
    undo(note, editor)
    assert handover().untouched == list(Incident.objects.queued()) == [incident]
    with pytest.raises(ValidationError, match="undone already"):
        undo(note, editor)


def test_neither_a_key_nor_an_undo_overrides_a_colleague(editor, team_lead):
    incident = incident_of(tell("中野区で火事"))
    note = editing.take(incident, editor)
    for act in (editing.take, editing.dismiss, lambda *given: editing.snooze(*given, 5)):
        with pytest.raises(ValidationError, match="editor has taken this"):
            act(incident, team_lead)
    editing.set_status(incident, team_lead, "confirmed")
    with pytest.raises(ValidationError, match="changed since"):
        undo(note, editor)


def test_an_undone_merge_restores_both_and_keeps_them_apart(editor):
    one, other = tell("中野区で火事"), tell("札幌市で強盗", "crime")
    editing.add_note(incident_of(other), editor, "道警に確認")
    editing.set_status(incident_of(other), editor, "confirmed")

    def both():
        return [
            (each.pk, each.status, each.witnesses, each.rank, *description(each))
            for each in map(incident_of, (one, other))
        ]

    before = both()
    undo(merging.merge(incident_of(one), editor, incident_of(other)), editor)
    assert both() == before
    assert incident_of(other).notes.filter(text="道警に確認").exists()
    assert incident_of(one).apart_from == [incident_of(other).pk]


def test_merges_are_undone_from_the_last(editor):
    one, two, three = (incident_of(tell(f"{town}で火事")) for town in TOWNS[3:])
    first, second = merging.merge(two, editor, three), merging.merge(one, editor, two)
    with pytest.raises(ValidationError, match="later merge first"):
        undo(first, editor)
    for note in (second, first):
        undo(note, editor)
    assert [each.place for each in Incident.objects.listed().order_by("id")] == TOWNS[3:]


def test_the_handover_has_what_was_aired_awaited_and_checked(editor):
    aired, checked, unseen = (tell(f"{town}で火事", author=town) for town in TOWNS[3:])
    editing.set_status(incident_of(aired), editor, "reported")
    verify(checked, editor, state="verified", permission="asked")
    record_contact(checked, editor)
    left = handover()
    assert [left.reported, left.worked_on, left.untouched] == [
        [incident_of(post)] for post in (aired, checked, unseen)
    ]
    assert "editor: Reported" in left.text
    assert left.text.count(f"editor → 札幌市 (#{incident_of(checked).pk})") == 2
    verify(checked, editor, permission="refused")
    assert not handover().awaited
