"""Every new person in danger is heard by the desk of that place. A flood is heard once."""

import random

import pytest

from classifier.signals.places.finding import find_places
from newsroom.alerts.checking import raise_alerts
from newsroom.alerts.messages import message_for
from newsroom.alerts.models import Alert, Delivery, Destination
from newsroom.incidents import editing
from newsroom.incidents.merging import merge, split
from newsroom.incidents.models import Incident
from newsroom.incidents.region import set_desk_prefectures
from tests.incident_posts import IN_DANGER, PLEA, arrive, group, incident_of, tell

pytestmark = [pytest.mark.both_setups, pytest.mark.django_db]

PLACES = [
    *("輪島市河井町", "輪島市鳳至町", "輪島市門前町", "輪島市町野町", "珠洲市", "七尾市"),
    *("高知市", "南国市", "厚木市", "横須賀市", "気仙沼市", "石巻市"),
]
OWN_WORDS = [
    "{}の自宅が倒壊、父が柱に挟まれている",
    "{}です。二階まで水が来て屋根の上にいます",
    "祖母が{}のアパートで生き埋めに",
    "{}、車ごと流されて出られない",
    "{}の工場で同僚が機械の下に。意識がない",
    "煙で階段を降りられない。{}の団地",
    "{}で土砂が入ってきて妻の声がしない",
    "子どもと押し入れに閉じ込められた、{}",
    "{}の施設、入所者が取り残されています",
    "{}の海沿い、木につかまって耐えてる",
    "足を挟まれて血が止まらない {}",
    "{}のお隣、瓦礫の中から叩く音がする",
]


def check():
    group()
    while raise_alerts():
        pass


def plead(text, **options):
    post = tell(text, "quake", **IN_DANGER | options)
    check()
    return post


def heard(**by):
    """The posts that urgent messages of their own now quote."""
    sent = Delivery.objects.filter(urgent=True, form="single", **by).order_by("id")
    return [each.alerts.get().post for each in sent if message_for(each)]


@pytest.mark.parametrize("seed", range(2))
def test_each_is_heard_at_once_by_its_own_desk_whatever_it_joins(seed, make_rule, editor):
    chance, desks = random.Random(seed), {}
    for prefecture in ("石川県", "高知県", "神奈川県", "宮城県"):
        desks[prefecture] = Destination.objects.create(kind="slack", name=prefecture)
        make_rule(desks[prefecture], reach="chosen", prefectures=[prefecture], min_witnesses=3)
    make_rule()
    arrive([f"{place}で停電、電話もつながらない" for place in PLACES], "outage")  # a surge
    check()
    outages = list(Incident.objects.listed())

    texts = map(str.format, OWN_WORDS, chance.sample(PLACES, len(PLACES)))
    pleas = arrive(list(texts), "quake", **IN_DANGER)
    group()
    for plea in chance.sample(pleas, 6):
        if incident_of(plea) != (other := editing.locked(chance.choice(outages))):
            merge(other, editor, incident_of(plea))
    check()
    assert sorted(heard(destination__kind="browser"), key=lambda post: post.pk) == pleas
    for prefecture, desk in desks.items():
        local = {plea for plea in pleas if find_places(plea.text)[0].prefecture == prefecture}
        assert set(heard(destination=desk)) == local


def test_a_plea_is_named_by_its_own_place_and_reopens_a_dismissed_incident(make_rule, editor):
    make_rule()
    first = plead(OWN_WORDS[0].format("輪島市河井町"))
    editing.dismiss(incident_of(first), editor)
    second = plead(OWN_WORDS[11].format("輪島市河井町"))
    assert second in heard()
    assert message_for(Delivery.objects.last()).title == "Life at risk: 輪島市河井町"


def test_an_author_is_heard_again_only_from_a_more_exact_or_another_place(make_rule):
    make_rule()
    places = ["輪島市", "輪島市河井町", "輪島市", "家", "珠洲市"]
    posts = [
        plead(words.format(at), author="ann") for words, at in zip(OWN_WORDS, places, strict=False)
    ]
    assert heard() == [posts[0], posts[1], posts[4]]


def test_bystanders_of_one_casualty_are_heard_once(make_rule, witness):
    make_rule()
    for text in ("札幌市で火事、倒れて意識がない人がいる", "札幌市の火事、心臓マッサージしてる"):
        witness(text, life_at_risk=True, harm="hurt")
    assert (Incident.objects.count(), len(heard())) == (1, 1)


def test_a_plea_in_anothers_words_is_a_possible_copy(make_rule, time_passes, client_for, editor):
    kanagawa = Destination.objects.create(kind="slack", name="Kanagawa")
    make_rule(kanagawa, reach="chosen", prefectures=["神奈川県"])
    make_rule()
    kochi, atsugi = plead(PLEA.format("高知市")), plead(PLEA.format("厚木市"))
    assert incident_of(atsugi).prefectures == ["神奈川県"]
    assert heard(destination=kanagawa) == [atsugi]
    time_passes(seconds=20)
    assert heard(destination__kind="browser") == [kochi, atsugi]
    message = message_for(kanagawa.deliveries.get())
    assert message.title == "Life at risk (possible copy): 厚木市"
    assert "Possible copy" in client_for(editor).get(message.path).text


def test_four_neighbourhoods_in_like_words_are_four_alerts(make_rule, time_passes):
    make_rule()
    pleas = [plead(PLEA.format(place)) for place in PLACES[:4]]
    time_passes(seconds=20)
    assert heard() == pleas


@pytest.mark.parametrize(
    ("author", "at_once", "ours"),
    [(None, 1, []), (None, 12, []), (None, 4, ["神奈川県"]), ("spammer", 2, [])],
)
def test_a_flood_is_one_alert_for_each_desk(make_rule, time_passes, author, at_once, ours):
    make_rule()
    set_desk_prefectures(ours)
    texts = [PLEA.format(f"{place}1-{number}") for number, place in enumerate(PLACES)]
    for start in range(0, len(texts), at_once):
        arrive(texts[start : start + at_once], "quake", author=author)
        check()
    time_passes(minutes=2)
    assert (Alert.objects.count(), len(heard())) == (1, 1)
    assert Incident.objects.listed().get().witnesses == 1


def test_passing_a_plea_on_alerts_nobody(make_rule, time_passes):
    make_rule()
    plea = plead(PLEA.format("珠洲市宝立町1-2"))
    for text in (plea.text, f"【拡散希望】誰か！{plea.text}", PLEA.format("知人")):
        plead(text)
    time_passes(minutes=2)
    assert heard() == [plea]


def test_copies_of_a_plea_that_was_split_off_follow_it(editor):
    first, *_, real = arrive([PLEA.format(place) for place in PLACES[:6]], "quake")
    group()
    own = split(incident_of(first), editor, [real.pk])
    copy = tell(f"【拡散希望】誰か！{real.text}", "quake")
    assert (incident_of(copy), copy.report.standing) == (own, "copy")
