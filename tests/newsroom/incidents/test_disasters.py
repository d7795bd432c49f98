import json
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from classifier.signals.places.areas import area_of
from newsroom.incidents.disaster_counts import municipality_counts, rescues
from newsroom.incidents.disasters import open_disaster, withdraw_disaster
from newsroom.incidents.models import Disaster
from newsroom.incidents.selection import IncidentSelection
from tests.incident_posts import PLEA, arrive, group, incident_of, tell

pytestmark = [pytest.mark.both_setups, pytest.mark.django_db]

ISHIKAWA = area_of(["石川県"])


def surge(category="quake", **options):
    towns = ["輪島市"] * 12 + ["珠洲市"] * 6 + ["七尾市"] * 3
    texts = [f"{town}、地震で壁が{number}枚落ちた" for number, town in enumerate(towns)]
    posts = arrive(texts, category, importance="news", damage=("building",), **options)
    group()
    return posts


def test_a_surge_of_posts_opens_one_with_the_earthquake_first():
    plea = tell(PLEA.format("珠洲市"), "other", ago=9)
    far, robbery = tell("那覇市で火事"), tell("金沢市で強盗", "crime")
    assert not Disaster.objects.exists()
    quake, *_ = surge(ago=10)
    outage = tell("七尾市で停電", "outage", damage=("power",))
    [disaster] = Disaster.objects.open()
    assert disaster.headline == "Major earthquake, 石川県"
    under = IncidentSelection(disaster=disaster.pk).incidents()
    assert list(under) == [incident_of(post) for post in (quake, plea, outage)]
    assert incident_of(far).disaster is incident_of(robbery).disaster is None
    assert list(rescues(disaster)) == [incident_of(plea)]
    assert [
        (town.municipality, town.reports, town.harm, town.damage)
        for town in municipality_counts(disaster)
    ] == [
        ("珠洲市", 7, {"in_danger": 1}, {"building": 6}),
        ("輪島市", 12, {}, {"building": 12}),
        ("七尾市", 4, {}, {"building": 3, "power": 1}),
    ]


def test_disasters_that_grow_to_meet_become_the_one_that_a_bulletin_announced():
    now = timezone.now()
    announced = open_disaster("quake", now - timedelta(hours=40), ISHIKAWA)
    quake, *_ = surge(ago=10)
    assert Disaster.objects.listed().count() == 2
    open_disaster("quake", now - timedelta(hours=20), ISHIKAWA)
    assert Disaster.objects.listed().get() == announced == incident_of(quake).disaster


def test_many_tremors_and_stopped_trains_open_none():
    texts = [
        f"{town}、揺れて{n}分停車" for n, town in enumerate(("輪島市", "珠洲市", "七尾市") * 9)
    ]
    arrive(texts, "quake", importance="notable", damage=("transport",))
    group()
    assert not Disaster.objects.exists()


def test_a_bulletin_opens_one_before_any_post_and_a_cancellation_frees_its_incidents():
    at = timezone.now() - timedelta(minutes=20)
    disaster = open_disaster("quake", at, ISHIKAWA, name="能登半島沖の地震")
    quake, *_ = surge()
    aftershock = open_disaster("quake", timezone.now(), area_of(["石川県", "富山県"]), name="余震")
    assert aftershock == disaster == Disaster.objects.get() == incident_of(quake).disaster
    assert (aftershock.headline, len(aftershock.prefectures)) == ("能登半島沖の地震", 2)
    assert incident_of(quake).importance == "urgent"
    withdraw_disaster(disaster)
    assert (incident_of(quake).disaster, incident_of(quake).importance) == (None, "news")


def test_an_imported_one_is_over_and_its_counts_are_exported(tmp_path):
    surge(ago=10 * 1440, live=False)
    assert (Disaster.objects.open().count(), Disaster.objects.listed().count()) == (0, 1)
    call_command("export", file := tmp_path / "towns.jsonl", municipalities=True)
    worst = json.loads(file.read_text().splitlines()[0])
    assert worst.items() > {"municipality": "輪島市", "building": 12, "hurt": 0}.items()


def test_a_fire_that_began_before_the_earthquake_is_no_part_of_it():
    earlier = tell("金沢市の倉庫で火事", ago=60, author="ann")
    tell("金沢市の倉庫、まだ火事が続いてる", ago=5, author="ann")
    later = tell("輪島市で火事", ago=5)
    disaster = open_disaster("quake", timezone.now() - timedelta(minutes=20), ISHIKAWA)
    assert incident_of(earlier).posts == 2
    assert list(disaster.incidents.all()) == [incident_of(later)]


def test_a_town_named_in_passing_is_not_counted_as_damaged():
    surge(ago=10)
    tell("金沢市から帰ってきたら、地震で塀が倒れていた", "quake", damage=("building",))
    towns = municipality_counts(Disaster.objects.open().get())
    assert {town.municipality: town.reports for town in towns} == {
        "輪島市": 12,
        "珠洲市": 6,
        "七尾市": 3,
        "": 1,
    }
