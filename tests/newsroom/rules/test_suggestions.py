import re
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from newsroom.posts.models import Annotation
from newsroom.rules.changes import decline, remove_expired, remove_rules, revert_change, save_rule
from newsroom.rules.models import DeclinedPhrase, Phrase
from newsroom.rules.suggestions import suggest_phrases


@pytest.fixture
def chatter(reviewed):
    def post(text, reason="fiction", authors="abc"):
        for author in authors:
            reviewed(text, "noise", reason, author=author)

    return post


def suggested():
    return {each.phrase.text: each.phrase.kind for each in suggest_phrases()}


def test_it_finds_hashtags_titles_names_and_expressions(chatter):
    chatter("爆発シーンすごい #櫓の番人")
    chatter("アニメ『半鐘ノ夜』で渋谷が燃えてた")
    chatter("山田太郎が撃たれた")
    chatter("今日も眠気が爆発してる", "figurative")
    assert suggested() == {
        "櫓の番人": "tv",
        "半鐘ノ夜": "virtual",
        "山田太郎": "tv",
        "眠気が爆発": "idiom",
    }


def test_it_leaves_out_what_would_not_help(chatter):
    chatter("爆発 #櫓の番人", authors="aaa")
    chatter("爆発 #半鐘の夜", reason="past")
    chatter("『ひよっこ』の火事")  # listed already
    chatter("すごい #火事 #新宿")
    assert suggested() == {}


def test_a_steady_phrase_is_not_surging(chatter, make_post, editor):
    for _ in range(4):
        Annotation.objects.create(
            post=make_post("#櫓の番人"),
            editor=editor,
            verdict="noise",
            reason="fiction",
            created_at=timezone.now() - timedelta(days=3),
        )
    chatter("爆発 #櫓の番人")
    assert suggested() == {}
    chatter("爆発 #櫓の番人", authors="defg")
    assert suggested() == {"櫓の番人": "tv"}


def test_accepting_and_declining_clear_the_page(chatter, lead_client):
    chatter("爆発 #櫓の番人 #半鐘の夜")
    lead_client.post(
        "/rules/suggestions/accept/", {"text": "櫓の番人", "kind": "tv", "tonight": ""}
    )
    lead_client.post("/rules/suggestions/decline/", {"text": "半鐘の夜"})
    expiry = timezone.localtime(Phrase.objects.get(text="櫓の番人").expires_at)
    assert (expiry.hour, expiry.minute) == (5, 0)
    assert suggested() == {}


def test_a_phrase_is_suggested_again_after_its_changed_expiry(chatter, team_lead):
    chatter("爆発 #櫓の番人")
    save_rule(phrase := Phrase(kind="tv", text="櫓の番人"), team_lead)
    revert_change(remove_rules([phrase], team_lead), team_lead)
    phrase = Phrase.objects.get(pk=phrase.pk)
    phrase.expires_at = timezone.now() + timedelta(hours=1)
    save_rule(phrase, team_lead)
    Phrase.objects.filter(pk=phrase.pk).update(expires_at=timezone.now())
    remove_expired()
    assert "櫓の番人" in suggested()


def test_an_upgrade_lifts_the_bans_on_phrases_that_are_still_listed(db):
    Phrase.objects.create(kind="tv", text="櫓の番人")
    decline(["櫓の番人", "半鐘の夜"])
    import_module("newsroom.rules.migrations.0006_lift_bans_on_listed_phrases").lift_bans(
        apps, None
    )
    assert [str(phrase) for phrase in DeclinedPhrase.objects.all()] == ["半鐘の夜"]


def test_undoing_an_addition_does_not_decline_it(chatter, team_lead):
    chatter("爆発 #櫓の番人")
    revert_change(save_rule(Phrase(kind="tv", text="櫓の番人"), team_lead), team_lead)
    assert "櫓の番人" in suggested()


def test_declined_phrases_are_listed_and_can_be_allowed_again(chatter, lead_client, team_lead):
    chatter("爆発 #櫓の番人 #半鐘の夜")
    lead_client.post("/rules/suggestions/decline/", {"text": "半鐘の夜"})
    remove_rules([Phrase.objects.create(kind="tv", text="櫓の番人")], team_lead)
    [declined] = lead_client.get("/rules/suggestions/declined/?q=番人").context["page"]
    page = lead_client.post(f"/rules/suggestions/declined/{declined.pk}/allow/", follow=True)
    assert [str(phrase) for phrase in page.context["page"]] == ["半鐘の夜"]
    assert list(suggested()) == ["櫓の番人"]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"kind": "tv"}, r"Not added: .* Expires: [-\d]+ 05:00"),
        ({"kind": "virtual", "tonight": ""}, "Not added: .* List: TV programme"),
        ({"kind": "tv", "tonight": ""}, "is listed already"),
    ],
)
def test_accepting_what_a_colleague_has_added_says_how_it_is_listed(lead_client, choice, message):
    address, form = "/rules/suggestions/accept/", {"text": "櫓の番人"}
    lead_client.post(address, form | {"kind": "tv", "tonight": ""}, follow=True)
    [shown] = lead_client.post(address, form | choice, follow=True).context["messages"]
    assert re.search(message, str(shown))
    assert Phrase.objects.get(text="櫓の番人").expires_at


def test_one_that_hits_a_lead_needs_a_confirmation(chatter, reviewed, lead_client):
    chatter("爆発 #櫓の番人")
    reviewed("見てたら本当に停電した #櫓の番人")
    assert "hits 1 confirmed lead" in lead_client.get("/rules/suggestions/").text
    lead_client.post("/rules/suggestions/accept/", {"text": "櫓の番人", "kind": "tv"})
    assert "櫓の番人" in suggested()
