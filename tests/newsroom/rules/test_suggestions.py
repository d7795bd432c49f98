from datetime import timedelta

import pytest
from django.utils import timezone

from newsroom.posts.models import Annotation
from newsroom.rules.models import Phrase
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


def test_one_that_hits_a_lead_needs_a_confirmation(chatter, reviewed, lead_client):
    chatter("爆発 #櫓の番人")
    reviewed("見てたら本当に停電した #櫓の番人")
    assert "hits 1 confirmed lead" in lead_client.get("/rules/suggestions/").text
    lead_client.post("/rules/suggestions/accept/", {"text": "櫓の番人", "kind": "tv"})
    assert "櫓の番人" in suggested()
