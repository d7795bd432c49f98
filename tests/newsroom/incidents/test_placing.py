"""Which incident a post may never join, and what surrounds a post."""

from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from newsroom.incidents import editing, merging
from newsroom.incidents.briefing import brief
from newsroom.incidents.following import follow_witness
from newsroom.incidents.models import FollowedWitness, Incident, Offer, PlaceHint, Report
from newsroom.incidents.offers import accept_offer, offers_on
from newsroom.incidents.suggestions import suggestions_for
from newsroom.posts.erasing import erase_posts
from newsroom.posts.incoming import Media
from newsroom.posts.models import Post
from newsroom.posts.verdicts import give_verdict
from tests.incident_posts import IN_DANGER, arrive, group, incident_of, judge, tell

pytestmark = pytest.mark.django_db

NOISE = {"verdict": "noise", "score": 0.01}
PICTURE = "https://example.com/a.jpg"


def aside(text, **options):
    return tell(text, "other", **NOISE | options)


def video(text, **sent):
    [post] = arrive([text], "other", sent=sent, **NOISE)
    media = Media("video", "https://example.com/a.mp4")
    Post.objects.filter(pk=post.pk).update(media=[{"kind": media.kind, "url": media.url}])
    judge([post], "other", **NOISE)
    group()
    return post


def is_grouped(post):
    return Report.objects.filter(post=post).exclude(standing="withdrawn").exists()


def reply_to(post):
    return {"reply_to": post.external_id}


@pytest.mark.parametrize(
    ("one", "other", "bridge"),
    [
        ("川口市", "熊谷市", "熊谷市の自宅の近くで火事…川口市の職場から帰ってきたら"),
        ("東京都府中市", "広島県府中市", "府中で火事"),
        ("横浜市中区", "横浜市港北区", "横浜で火事"),
        ("名古屋市中区", "名古屋市港区", "名古屋市で火事"),
        ("中野駅", "杉並区", "東京で火事"),
    ],
)
def test_a_post_does_not_bridge_two_places(one, other, bridge):
    words = ("{}で火事", "{}で家が燃えてる")
    posts = [tell(each.format(place)) for place in (one, other) for each in words]
    tell(bridge)
    posts += [tell(f"{place}の火事、煙がすごい") for place in (one, other)]
    a, b = incident_of(posts[0]), incident_of(posts[2])
    assert a != b
    assert list(map(incident_of, posts)) == [a, a, b, b, a, b]


@pytest.mark.parametrize(
    ("what", "category", "elsewhere"), [("火事", "fire", "沼津市"), ("停電", "outage", "磐田市")]
)
def test_a_confirmed_incident_attracts_no_other_places_posts(editor, what, category, elsewhere):
    confirmed = incident_of(tell(f"浜松市で{what}", category))
    editing.set_status(confirmed, editor, "confirmed")
    for text in ("浜松から来たら{}で{}", "{}で{}だ", "{}で{}。浜松市の実家に電話した"):
        assert incident_of(tell(text.format(elsewhere, what), category)) != confirmed
    assert incident_of(tell(f"浜松市の{what}、まだ続いてる", category)) == confirmed


def test_an_incident_is_matched_by_its_corrected_place(editor):
    incident = incident_of(tell("中野区で火事"))
    editing.set_pin(incident, editor, "杉並区", "東京都", None)
    assert incident_of(tell("杉並区で家が燃えてる")) == incident
    assert incident_of(tell("中野区で家が燃えてる")) != incident


def test_each_rescue_is_its_own_incident():
    outage = arrive(["輪島市、停電してる", "輪島市も停電", "輪島市で圏外"], "outage", ago=5)
    pleas = [
        tell("輪島市河井町1-2 家がつぶれて父が出られない", "quake", **IN_DANGER),
        tell("輪島市河井町5-8 祖母がはさまれています 助けて", "quake", **IN_DANGER),
        tell("輪島市鳳至町です。停電の中、一階に閉じ込められた", "outage", **IN_DANGER),
        tell("輪島市です 足が抜けません 誰か来て", "other", **IN_DANGER),
        tell("天井が落ちてきて動けない", "other", **IN_DANGER),
    ]
    homes = set(map(incident_of, pleas))
    assert len(homes) == len(pleas)
    assert homes.isdisjoint(map(incident_of, outage))


@pytest.mark.both_setups
def test_what_follows_a_split_off_plea_goes_with_it(editor):
    fire = incident_of(tell("中野区で火事", author="ann", ago=9))
    plea = tell("中野区の火事、母がまだ中にいます", author="ann", ago=8, **IN_DANGER)
    apart = merging.split(fire, editor, [plea.pk])
    later = [
        tell("中野区の火事、母はまだ出てこない", author="ann", ago=3),
        aside("続き", author="ann", sent=reply_to(plea)),
    ]
    assert list(map(incident_of, later)) == [apart, apart]


@pytest.mark.both_setups
def test_a_witnesss_next_posts_join_however_little_they_say():
    first = tell("八潮市で道路が陥没", "other", author="ann", ago=200)
    joining = [
        aside("続き。まだ出てきてない", author="ann", ago=190),
        tell("動きがない", "rail", author="ann", ago=185),
        aside("", author="ann", ago=100, picture=PICTURE),
        aside("終わったみたい", author="ann", sent=reply_to(first)),
    ]
    others = [aside("お昼はカレー", author="ann", ago=60), aside("大丈夫？", sent=reply_to(first))]
    incident = incident_of(first)
    assert set(map(incident_of, joining)) == {incident}
    assert not any(map(is_grouped, others))
    assert (incident.witnesses, incident.with_pictures, incident.subject) == (1, 1, "collapse")
    assert [post.text in brief(incident) for post in joining if post.text] == [False, True, True]


def test_small_talk_after_a_tremor_stays_out():
    tell("揺れた", "quake", author="ann", ago=5, importance="routine")
    assert not is_grouped(aside("お昼はカレー", author="ann"))


def test_a_next_post_that_was_judged_first_joins_and_leaves_with_the_report(editor):
    sequel = aside("", author="ann", picture=PICTURE)
    first = tell("中野区で火事", author="ann", ago=5)
    assert incident_of(sequel) == incident_of(first)
    give_verdict(first, editor, "noise")
    group()
    assert not Incident.objects.listed()


def test_a_denial_goes_with_the_post_that_it_answers():
    post = tell("中野区で火事", ago=5)
    denial = aside("これは去年の写真です", denies=True, sent=reply_to(post))
    assert incident_of(denial) == incident_of(post)


@pytest.mark.both_setups
def test_all_posts_of_a_followed_witness_join_for_a_while(editor, client_for):
    first = tell("中野区で火事", author="ann", ago=120)
    earlier = aside("寒くなってきた", author="ann", ago=60)
    assert not is_grouped(earlier)
    client, address = client_for(editor), f"/incidents/posts/{first.pk}/follow/"
    assert "Follow this witness" in client.get(f"/posts/{first.pk}/").text
    assert "Stop following" in client.post(address).text
    later = [aside("家に戻った", author="ann"), tell("電車も止まった", "rail", author="ann")]
    assert set(map(incident_of, [earlier, *later])) == {incident_of(first)}
    assert "Follow this witness" in client.post(address, {"stop": "on"}).text
    assert incident_of(tell("那覇市で停電", "outage", author="ann")) != incident_of(first)
    with pytest.raises(ValidationError):
        follow_witness(aside("こんにちは"), editor)


def test_following_ends_by_itself(editor):
    follow_witness(tell("中野区で火事", author="ann", ago=120), editor)
    FollowedWitness.objects.update(until=timezone.now() - timedelta(minutes=1))
    assert not is_grouped(aside("家に戻った", author="ann"))


@pytest.mark.both_setups
def test_bare_footage_near_an_incident_is_offered(editor, client_for):
    incident = incident_of(tell("川崎市で工場が燃えてる", ago=30, importance="news"))
    named, by_profile = video("川崎 やば"), video("うわ", author_location="神奈川県川崎市")
    for text in (
        "札幌 やば",
        "やば",
        "川崎の水族館でイルカのショーを見てきました。とても楽しかった",
    ):
        video(text)
    offered = [(offer.post, offer.from_profile) for offer in offers_on(incident)]
    assert offered == [(named, False), (by_profile, True)]

    client = client_for(editor)
    for _ in range(2):
        assert "profile says" in client.post(f"/incidents/{incident.pk}/offers/{named.pk}/").text
    client.post(f"/incidents/{incident.pk}/offers/{by_profile.pk}/", {"decline": "on"})
    judge([named, by_profile], "other", **NOISE)
    group()
    incident = incident_of(named)
    assert (incident.witnesses, incident.subject, offers_on(incident)) == (2, "fire", [])


def test_an_unplaced_video_is_offered_on_the_news_of_that_moment_until_it_is_deleted(editor):
    incident = incident_of(tell("川崎市で工場が燃えてる", ago=2, importance="news"))
    post = video("やば")
    assert [offer.post for offer in offers_on(incident)] == [post]
    erase_posts(Post.objects.filter(pk=post.pk))
    assert not Offer.objects.exists()
    with pytest.raises(ValidationError):
        accept_offer(incident, editor, post.pk)


@pytest.mark.both_setups
def test_a_profile_and_an_earlier_post_hint_at_a_place_and_set_none(editor, client_for):
    earlier = aside("川崎駅で買い物", author="ann", ago=90)
    post = tell("すごい煙", author="ann", sent={"author_location": "川崎市"})
    incident = incident_of(post)
    assert (incident.place, incident.area, incident.lat) == ("", 0, None)
    assert incident.likely_place.startswith("川崎")
    page = client_for(editor).get(f"/posts/{post.pk}/").text
    assert "author’s profile" in page
    assert "author’s earlier post" in page
    erase_posts(Post.objects.filter(pk=earlier.pk))
    group()
    assert list(map(str, PlaceHint.objects.all())) == [incident_of(post).likely_place] == ["川崎市"]


def test_a_profile_tells_between_two_incidents():
    fires = [tell(f"{town}で火事、黒い煙", ago=4) for town in ("札幌市", "那覇市")]
    post = tell("黒い煙がすごい", sent={"author_location": "札幌市"})
    assert incident_of(post) == incident_of(fires[0])


@pytest.mark.both_setups
def test_a_doubt_becomes_a_suggestion_until_an_editor_or_a_place_settles_it(editor):
    fires = [incident_of(tell(f"{town}で火事、黒い煙", ago=4)) for town in ("札幌市", "那覇市")]
    unsure = incident_of(tell("黒い煙がすごい", author="ann", ago=2))
    assert {each.other for each in suggestions_for([unsure])[unsure.pk]} == set(fires)
    merging.keep_apart(unsure, editor, fires[0])
    assert [each.other for each in suggestions_for([unsure])[unsure.pk]] == fires[1:]
    tell("金沢市です。煙がひどくなってきた", author="ann")
    assert not suggestions_for([unsure])
