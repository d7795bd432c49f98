import re
from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from newsroom.desk.models import Column
from newsroom.desk.views.lists import PAGE_SIZE
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Annotation, Post
from newsroom.posts.storing import store_posts
from newsroom.posts.verdicts import give_verdict, undo_verdict
from newsroom.rules.models import Mute, Query, QueryMatch
from tests.running_desk import eventually
from tests.watching import column_html

pytestmark = pytest.mark.both_setups

PASTED = "拡散希望、動物園からライオンが逃げて街を歩いています"
PICTURE = {"kind": "image", "url": "https://pictures.example/a.jpg", "preview_url": ""}


@pytest.fixture
def client(client_for, editor):
    return client_for(editor)


def shown(response):
    return [int(id) for id in re.findall(r'<article[^>]* data-post="(\d+)"', response.text)]


def ago(**time):
    return timezone.now() - timedelta(**time)


def test_it_ranks_scored_posts_that_are_neither_deleted_nor_muted(client, make_post):
    low, high = make_post(score=0.1), make_post(score=0.9)
    make_post()
    make_post(score=1, deleted_at=timezone.now())
    muted = make_post(score=1, author="Bot")
    Mute.objects.create(author="bot")
    assert shown(client.get("/posts/")) == [high.pk, low.pk]
    assert shown(client.get("/posts/?with_muted=on")) == [muted.pk, high.pk, low.pk]


def test_the_filter_suggests_the_sources_that_last_brought_posts(client, make_post, monkeypatch):
    monkeypatch.setattr("newsroom.posts.fetching.MAX_SOURCES", 3)
    for source in ("Night", "bygone", "速報.csv", "archive", "Night"):
        make_post(source=source)
    suggested = re.search('<datalist id="sources">(.*)</datalist>', client.get("/posts/").text)[1]
    assert re.findall('value="(.*?)"', suggested) == ["Night", "archive", "速報.csv"]


def test_a_mute_holds_on_its_own_network_and_until_it_runs_out(client, make_post):
    post = make_post(score=1, author="Bot")
    Mute.objects.create(author="bot", network="elsewhere")
    assert shown(client.get("/posts/")) == [post.pk]
    Mute.objects.update(network=post.network, expires_at=timezone.now() + timedelta(hours=1))
    assert shown(client.get("/posts/")) == []
    Mute.objects.update(expires_at=timezone.now())  # later than the list's query was built
    assert eventually(lambda: shown(client.get("/posts/")), patience=1) == [post.pk]


@pytest.mark.parametrize("few", [1, 5_000])
def test_the_period_counts_from_when_a_post_was_received(client, make_post, monkeypatch, few):
    monkeypatch.setattr("newsroom.desk.query_planner.FEW_POSTS", few)
    imported = [make_post(score=score, created_at=ago(days=900)).pk for score in (0.8, 0.7)]
    stale = make_post(score=0.9, received_at=ago(days=30))
    assert shown(client.get("/posts/")) == imported
    assert shown(client.get("/posts/?hours=0")) == [*imported, stale.pk]


def test_a_bluesky_handle_finds_all_the_posts_of_its_account(client, make_post):
    named = make_post(score=0.9, author="did:plc:ann", author_handle="ann.example")
    not_yet_named = make_post(score=0.8, author="did:plc:ann")
    from_a_sheet = make_post(score=0.7, author="ann.example")
    make_post(score=0.6, author="did:plc:bob", author_handle="bob.example")
    own = [named.pk, not_yet_named.pk]
    assert shown(client.get("/posts/?author=@ann.example")) == [*own, from_a_sheet.pk]
    assert shown(client.get("/posts/?author=did:plc:ann")) == own


def test_each_filter_narrows_the_list(client, make_post, editor):
    fire = make_post("隣が火事", score=0.9, media=[PICTURE], author="ann")
    rail = make_post("電車が止まった", score=0.57, category="rail", source="stream")
    noise = make_post("家計が火の車", score=0.2)
    reviewed = make_post(score=0.1)
    give_verdict(reviewed, editor, "noise")
    query = Query.objects.create(name="fires", source="火事")
    QueryMatch.objects.create(query=query, post=fire)
    for filters, expected in {
        "": [fire, rail, noise],
        f"query={query.pk}": [fire],
        "q=火": [fire, noise],
        "category=fire": [fire],
        "source=stream": [rail],
        "author=@ann": [fire],
        "score=57": [fire, rail],
        "media=on": [fire],
        "leads=on": [fire, rail],
        "uncaught=on": [rail],
        "show=reviewed": [reviewed],
        "show=all&order=newest": [reviewed, noise, rail, fire],
    }.items():
        assert shown(client.get(f"/posts/?{filters}")) == [post.pk for post in expected], filters


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("/posts/?hours=x", "Received within: Enter a whole number"),
        ("/posts/?page=0", "pages 1 to 200"),
        ("/posts/?query=999999999999999999999", "no longer exists"),
        ("/search/?q=火事 (煙", "This bracket is never closed (at character 4)"),
    ],
)
def test_a_faulty_filter_is_named_and_shows_nothing(client, make_post, address, message):
    make_post("火事", score=0.9)
    page = client.get(address)
    assert message in page.text
    assert not shown(page)


def test_an_empty_list_says_why(client, make_post, editor):
    assert "Set up your desk" in client.get("/posts/").text
    make_post(score=0.9, received_at=ago(days=2))
    assert "Nothing was received in this period" in client.get("/posts/").text
    post = make_post()
    assert "waiting to be scored" in client.get("/posts/").text
    Post.objects.update(score=0.9, lane=None)
    assert "Nothing reviewed" in client.get("/posts/?show=reviewed").text
    give_verdict(post, editor, "lead")
    assert "All reviewed" in client.get("/posts/").text
    assert "No post matches" in client.get("/posts/?media=on").text
    assert "ends before this page" in client.get("/posts/?page=2").text


def test_search_covers_old_reviewed_and_unscored_posts_and_marks_its_words(
    client, make_post, editor
):
    old = make_post("隣が火事", score=0.9, received_at=ago(days=400))
    give_verdict(old, editor, "lead")
    unscored = make_post("火が見える")
    make_post("地震だ")
    page = client.get("/search/?q=火")
    assert shown(page) == [unscored.pk, old.pk]
    assert '<span class="queried">火</span>が見える' in page.text
    assert shown(client.get("/search/?q=火事")) == [old.pk]


def test_copies_fold_into_the_earliest(client, make_post):
    make_post(f"RT @a: {PASTED}", score=0.9)
    earliest = make_post(PASTED, score=0.7, created_at=ago(hours=1), repost_count=1200)
    other = make_post(score=0.8)
    make_post(f"{PASTED}！！", score=0.6)
    page = client.get("/posts/")
    assert shown(page) == [earliest.pk, other.pk]
    assert "3 copies" in page.text
    assert "1,200 reposts" in page.text


def test_a_flood_of_copies_hides_no_other_post(client, make_post):
    flood = [IncomingPost(PASTED, id=str(number)) for number in range(130)]
    store_posts(flood, source="test", live=False)
    Post.objects.update(score=0.9, lead=True, rank=1e9)
    other = make_post(score=0.5)
    assert shown(client.get("/posts/"))[1:] == [other.pk]


def test_a_verdict_covers_copies_for_a_day(client, make_post, editor):
    first, _ = make_post(PASTED, score=0.9), make_post(PASTED, score=0.9)
    verdict = give_verdict(first, editor, "noise")
    assert not shown(client.get("/posts/"))
    undo_verdict(verdict, editor)
    assert shown(client.get("/posts/")) == [first.pk]
    last_week = make_post(PASTED, score=0.9, received_at=ago(days=7))
    Annotation.objects.create(post=last_week, editor=editor, verdict="lead", created_at=ago(days=7))
    assert shown(client.get("/posts/")) == [first.pk]


def test_times_are_shown_in_the_desks_zone(client, make_post, settings):
    make_post(score=0.9, created_at="2026-03-01T15:30Z")
    assert "2026-03-02 00:30:00 JST" in client.get("/posts/").text
    settings.TIME_ZONE = "UTC"
    assert "2026-03-01 15:30:00 UTC" in client.get("/posts/").text


def test_what_users_write_stays_text(client, make_post):
    make_post("<b>火事</b>", author="<i>", source='"><i>', score=0.9)
    html = client.get("/posts/").text + client.get('/search/?q="<i>火"').text
    assert "&lt;b&gt;火事" in html
    assert "<i>" not in html


def test_pictures_are_blurred_if_sensitive_or_if_the_editor_prefers(client, make_post, editor):
    make_post(score=0.9, media=[PICTURE], sensitive=True)
    make_post(score=0.8, media=[PICTURE])
    assert client.get("/posts/").text.count("media blurred") == 1
    client.post("/preferences/", {"always_blur": "on"})
    assert client.get("/posts/").text.count("media blurred") == 2


def test_the_rest_is_on_the_next_page(client, make_post):
    ids = [make_post(score=0.9).pk for _ in range(PAGE_SIZE + 1)]
    assert shown(client.get("/posts/")) + shown(client.get("/posts/?page=2")) == ids[::-1]


def test_a_disagreement_waits_for_a_ruling(client_for, make_post, make_user, editor, team_lead):
    disputed, agreed = make_post(score=0.9), make_post(score=0.8)
    colleague, lead = make_user("colleague"), client_for(team_lead)
    for post, theirs in ((disputed, "noise"), (agreed, "lead")):
        give_verdict(post, editor, "lead")
        give_verdict(post, colleague, theirs)
    assert shown(lead.get("/disagreements/")) == [disputed.pk]
    assert lead.get("/disagreements/count/").text == "1"

    lead.post("/verdicts/", {"posts": disputed.pk, "verdict": "relay", "ruling": "on"})
    assert "No disagreements" in lead.get("/disagreements/").text
    assert lead.get("/disagreements/count/").text == ""
    assert disputed.annotations.settled().get().verdict == "relay"
    assert disputed.annotations.standing().count() == 3


SMOKE = "駅前のビルから黒い煙が出ていて消防車が来てる"
TAGS = ["#渋谷 #火事", "#札幌", "＃珠洲", "", "#拡散希望 #渋谷 https://example.com/#top"]


def test_texts_with_different_place_hashtags_are_different_cards(client, make_post, editor):
    shibuya, *others, _copy = (make_post(f"{SMOKE} {tags}", score=0.9) for tags in TAGS)
    assert sorted(shown(client.get("/posts/"))) == [post.pk for post in (shibuya, *others)]
    give_verdict(shibuya, editor, "noise")
    assert sorted(shown(client.get("/posts/"))) == [post.pk for post in others]


def test_the_upgrade_gives_stored_posts_the_copy_keys_of_new_ones(make_post, monkeypatch):
    keys = [make_post(f"{SMOKE} {tags}").copy_key for tags in TAGS]
    Post.objects.update(copy_key=keys[TAGS.index("")])
    migration = import_module("newsroom.posts.migrations.0014_hashtags_in_copy_keys")
    monkeypatch.setattr(migration, "BATCH_SIZE", 2)
    migration.add_hashtags(apps, SimpleNamespace(connection=connection))
    assert list(Post.objects.order_by("id").values_list("copy_key", flat=True)) == keys


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("火事OR火災", "put spaces around OR"),
        ("火事、火災", "write OR for either word"),
        ("火事-ゲーム", "put a space before the minus"),
        ("(火事", 'role="alert">Words: '),
    ],
)
def test_lists_and_columns_explain_a_mistyped_query(client, editor, make_post, words, advice):
    make_post("火事だ", score=0.9)
    column = Column.objects.create(
        editor=editor, position=0, name="Mine", filters=urlencode({"q": words})
    )
    assert advice in column_html(client, column)
    for path in ("/posts/", "/search/"):
        assert advice in client.get(path, {"q": words}).text, path
