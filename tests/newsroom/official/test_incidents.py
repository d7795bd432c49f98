"""What bulletins and feed items do to incidents and disasters."""

import pytest
from django.template import Context, Template

from newsroom.dashboard.figures import lead_time, period_of
from newsroom.incidents import editing, merging
from newsroom.incidents.models import Disaster, Incident, Status
from newsroom.official import invented
from newsroom.official.in_force import warnings_on
from newsroom.official.intensities import by_municipality, silent_areas
from newsroom.official.models import Intensity
from newsroom.official.placing import warnings_that_may_place
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Post
from newsroom.posts.storing import store_posts
from newsroom.scoring.batches import judge_next_batch
from tests import jma_bulletins as jma
from tests.incident_posts import group, incident_of, judge, tell
from tests.jma_bulletins import AOI, FUCHU, KURE, SHIMADA, YAIZU, ago, deliver

pytestmark = pytest.mark.django_db

RAIN = "レベル４大雨危険警報"


def shook(text="今すごく揺れた", ago=1, **heads):
    return tell(text, "quake", ago=ago, **{"subject": "quake", "importance": "news"} | heads)


def flooded(text):
    return incident_of(tell(text, "weather", subject="flood"))


def shown(tag, subject):
    return Template(f"{{% load official %}}{{% {tag} it %}}").render(Context({"it": subject}))


def published(text, network, minutes_ago):
    item = IncomingPost(text, network=network, author="発表元", created_at=ago(minutes_ago))
    store_posts([item], source="feed", live=True)
    judge([post := Post.objects.get(text=text)], verdict="relay", score=0.1)
    group()
    return post


@pytest.mark.both_setups
def test_a_small_quake_names_gathers_and_settles_the_posts_before_and_after_its_bulletin():
    at, first = ago(5), shook("焼津市で揺れた", ago=4)
    begun = incident_of(first)
    deliver(jma.quake(at, {YAIZU: "3"}))
    later = shook("うわ地震だ")

    incident = Incident.objects.listed().get()
    assert incident == begun == incident_of(later)
    assert incident.headline == "Earthquake, 駿河湾, intensity 3, M5.9"
    assert (incident.first_at, incident.lat, incident.witnesses) == (at, 34.8, 2)
    assert (incident.importance, incident.prefectures) == ("routine", ["静岡県"])
    assert not Disaster.objects.exists()


def test_a_small_quake_that_nobody_posts_about_opens_nothing():
    deliver(jma.quake(ago(5), {YAIZU: "3"}))
    assert not Incident.objects.exists()


def test_harm_is_never_settled_as_routine():
    deliver(jma.quake(ago(5), {YAIZU: "2"}))
    shook()
    hurt = shook("地震で棚が倒れて母がけがをした", harm="hurt")
    assert incident_of(hurt).importance == "news"


def test_a_quake_keeps_its_name_when_someone_is_hurt():
    incident = deliver(jma.quake(ago(5), {YAIZU: "4"})).incident
    incident.refresh_from_db()
    incident.harm = "hurt"
    assert incident.headline == "Earthquake, 駿河湾, intensity 4, M5.9: someone hurt"


def test_each_quake_takes_the_posts_of_its_own_prefectures():
    deliver(jma.quake(ago(9), {YAIZU: "2"}))
    far, near = shook("呉市で強い揺れ", ago=2), shook("焼津市でゆれた", ago=8)
    deliver(jma.quake(ago(3), {KURE: "4"}, id="Q2", epicentre="安芸灘"))
    assert [incident_of(post).place for post in (far, near)] == ["安芸灘", "駿河湾"]
    assert [incident_of(post).importance for post in (far, near)] == ["news", "routine"]


def test_a_post_that_an_editor_split_off_stays_apart(editor):
    at, one, other = ago(5), shook(), shook("ゆれた、地震だ")
    deliver(jma.first_intensities(at, "3"))
    apart = merging.split(incident_of(one), editor, [other.pk])
    deliver(jma.quake(at, {YAIZU: "3"}))
    assert incident_of(other) == apart != incident_of(one)


@pytest.mark.both_setups
def test_strong_shaking_opens_a_disaster_before_any_post_and_shows_where_it_is_silent():
    at = ago(5)
    deliver(jma.first_intensities(at, "5-"))
    assert [area.name for area in silent_areas(Disaster.objects.open().get())] == ["静岡県中部"]
    event = deliver(jma.quake(at, {YAIZU: "6+", AOI: "5-", SHIMADA: "4"}))
    disaster = Disaster.objects.open().get()
    assert (disaster.name, disaster.main_incident) == ("駿河湾の地震", event.incident)
    assert Incident.objects.queued().get().importance == "urgent"
    assert by_municipality(disaster)["静岡県", "静岡市"] == Intensity.FIVE_LOWER

    tell("静岡市葵区で停電してる", "outage", subject="blackout")
    assert [area.place for area in silent_areas(disaster)] == ["焼津市"]
    assert "焼津市" in shown("silent_municipalities", disaster)
    assert "6-upper" in shown("disaster_bulletins", disaster)


def test_a_quake_with_no_post_has_its_pages_and_can_be_sent(editor, client_for):
    event, browser = deliver(jma.quake(ago(5), {YAIZU: "6+"})), client_for(editor)
    story = event.incident.get_absolute_url()
    for address in ("/", story, "/incidents/handover/", "/export/incidents.jsonl"):
        assert "intensity 6-upper" in b"".join(browser.get(address)).decode()
    assert "Strong shaking, no posts" in browser.get(event.disaster.get_absolute_url()).text
    preview = browser.get(f"/alerts/send/{event.incident_id}/").text
    assert "intensity 6-upper" in preview
    assert "Source: Japan Meteorological Agency" in preview


def test_an_aftershock_joins_the_disaster_and_does_not_rename_it():
    main = deliver(jma.quake(ago(90), {YAIZU: "6+"}))
    deliver(jma.quake(ago(5), {YAIZU: "5-"}, id="Q2", epicentre="遠州灘"))
    shook()
    disaster = Disaster.objects.get()
    assert (disaster.name, disaster.main_incident) == ("駿河湾の地震", main.incident)


def test_a_cancelled_quake_leaves_no_disaster_and_no_story():
    deliver(jma.first_intensities(ago(5), "6-"), jma.bulletin("VXSE51", id="Q1", info="取消"))
    assert not Disaster.objects.listed().exists()
    assert not Incident.objects.listed().exists()


def test_a_tsunami_warning_brings_back_a_dismissed_quake_and_its_disaster_outlasts_it(editor):
    at = ago(5)
    deliver(jma.quake(at, {YAIZU: "3"}))
    editing.dismiss(incident_of(post := shook()), editor)
    deliver(jma.tsunami(at, {"静岡県": "津波警報"}))
    assert (incident_of(post).status, incident_of(post).importance) == (Status.NEW, "urgent")
    deliver(jma.tsunami(at, {"静岡県": "津波警報解除"}))
    assert Disaster.objects.open().exists()
    assert not warnings_on(incident_of(post))


def test_an_eruption_is_a_story_and_gathers_its_posts():
    event = deliver(jma.eruption(ago(5)))
    assert incident_of(tell("噴煙が上がってる", "quake", subject="eruption")) == event.incident
    assert Incident.objects.listed().get().headline == "Eruption, 試作岳"


def test_a_warning_shows_on_the_incidents_in_its_municipalities():
    deliver(jma.warning({KURE: RAIN, ("広島市", "3410000"): "レベル３大雨警報"}))
    inside, ward, outside = map(flooded, ["呉市で冠水", "広島市安佐南区で浸水", "福山市で冠水"])
    assert RAIN in shown("official_word", inside)
    assert [warning.level for warning in warnings_on(ward)] == [3]
    assert not shown("official_word", outside).strip()


@pytest.mark.parametrize("warned_first", [True, False])
def test_a_warning_settles_which_of_two_namesakes_is_flooded(warned_first):
    bulletin = jma.warning({FUCHU: RAIN})
    if warned_first:
        deliver(bulletin)
    flood = flooded("府中市で道路が冠水してる")
    assert flood.prefectures == ["東京都", "広島県"][warned_first:]
    deliver(bulletin)
    flood.refresh_from_db()
    assert (flood.prefectures, round(flood.lon)) == (["広島県"], 133)


def test_a_warning_only_suggests_where_a_flood_with_no_place_is():
    deliver(jma.warning({KURE: RAIN}), jma.warning({YAIZU: "暴風警報"}, code="VPWW58"))
    incident = flooded("家の前が冠水してる")
    assert [warning.places for warning in warnings_that_may_place(incident)] == [["呉市"]]
    assert not incident.area


def test_feed_items_join_their_incident_and_give_its_lead_time():
    tell("川口市で火事、黒煙が見える", ago=30)
    published("川口市で建物火災 消防車が出動", "official-feed", 18)
    item = published("埼玉・川口市の住宅で火災", "news-feed", 5)
    published("浜松市で倉庫火災", "news-feed", 20)
    late = tell("浜松市で火事だ、倉庫が燃えてる", ago=13)

    incident = incident_of(item)
    assert (incident.witnesses, incident.official_relays, incident.news_relays) == (1, 1, 1)
    pane = shown("official_word", incident)
    assert "We were 12 minutes ahead" in pane
    assert "We were 25 minutes ahead" in pane
    assert "We were 7 minutes behind" in shown("official_word", incident_of(late))
    series = lead_time(period_of(7)).series
    assert [list(filter(None, each.values)) for each in series] == [[12], [7]]


def test_a_feed_item_is_never_a_lead_however_it_is_worded(tiny_starter):
    text = "駅前のビルが火事、煙がすごい"
    networks = ("x", "news-feed")
    store_posts([IncomingPost(text, network=name) for name in networks], source="-", live=True)
    judge_next_batch()
    assert list(Post.objects.order_by("id").values_list("lead", "verdict")) == [
        (True, "lead"),
        (False, "relay"),
    ]


def test_the_demos_bulletins_are_marked_and_are_not_credited_to_jma():
    at, town = ago(2), ("静岡県", "焼津市")
    for _ in range(2):
        invented.quake(
            at, epicentre="駿河湾", point=(34.8, 138.5), magnitude=6.4, intensities={town: "6-"}
        )
        invented.tsunami_warning(at, ["静岡県"])
        invented.warning(at, RAIN, [town])
    incident = Incident.objects.listed().get()
    assert incident.headline.endswith("tsunami warning (invented)")
    pane = shown("official_word", incident)
    assert pane.count("Invented for the demo") == 3
    assert "Source:" not in pane
