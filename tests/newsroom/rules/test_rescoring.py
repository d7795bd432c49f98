from datetime import timedelta

import pytest
from django.utils import timezone

from newsroom.posts.models import Post
from newsroom.posts.queue import request_rescoring
from newsroom.rules import rescoring
from newsroom.rules.adding import add_phrases
from newsroom.rules.changes import remove_expired, revert_change, save_rule
from newsroom.rules.models import Change, Phrase, Query

pytestmark = pytest.mark.both_setups


def requeued():
    while rescoring.apply_next_round():
        pass
    return set(Post.objects.exclude(lane=None))


def test_only_recent_posts_that_a_change_touches_are_judged_again(team_lead, make_post):
    make_post("熊がいた", score=0.1, received_at=timezone.now() - 2 * rescoring.RECENT)
    make_post("昼ごはん", score=0.1)
    lost, gained = make_post("熊がいた", score=0.1), make_post("ｲﾉｼｼがいた", score=0.1)
    query = Query.objects.create(name="Animals", source="熊")
    query.source = "イノシシ"
    save_rule(query, team_lead)
    assert requeued() == {lost, gained}
    assert Change.objects.get().requeued == 2


def test_it_goes_on_from_where_it_was_with_the_newest_posts_first(
    team_lead, make_post, monkeypatch
):
    monkeypatch.setattr(rescoring, "POSTS_PER_ROUND", 2)
    posts = [make_post(text, score=0.1) for text in ["熊", "猪", "熊", "猪", "熊", "猪"]]
    save_rule(Query(name="Bears", source="熊"), team_lead)
    rescoring.apply_next_round()
    save_rule(Query(name="Boars", source="猪"), team_lead)
    rescoring.apply_next_round()
    assert set(Post.objects.exclude(lane=None)) == set(posts[-2:])
    assert requeued() == set(posts)


def test_a_phrase_and_its_revert_reach_a_judged_post(team_lead, make_post, score_waiting):
    post = make_post("櫓の番人と半鐘の火事がすごかった")
    score_waiting()

    def marks():
        requeued()
        score_waiting()
        return Post.objects.get(pk=post.pk).phrases

    change = add_phrases([Phrase(kind="tv", text="櫓の番人と半鐘")], team_lead).change
    assert marks() == [["tv", 0, 7]]
    revert_change(change, team_lead)
    assert marks() == []


def test_an_expired_phrase_still_counts_in_the_posts_from_its_time(
    team_lead, make_post, score_waiting
):
    text, now = "櫓の番人と半鐘の火事がすごかった", timezone.now()
    last_night = make_post(text, created_at=now - timedelta(hours=8))
    this_morning = make_post(text)
    phrase = Phrase(kind="tv", text="櫓の番人と半鐘", expires_at=now + timedelta(hours=1))
    add_phrases([phrase], team_lead)
    Phrase.objects.exclude(expires_at=None).update(expires_at=now - timedelta(hours=1))
    for step in (bool, remove_expired):
        step()
        request_rescoring(Post.objects.all())
        score_waiting()
        marked = {post: bool(post.phrases) for post in Post.objects.all()}
        assert marked == {last_night: True, this_morning: False}


def test_a_title_can_be_made_to_count_always(team_lead, lead_client, make_post, score_waiting):
    post = make_post("今夜の灯台、火事でみんな逃げてる")
    [phrase] = add_phrases([Phrase(kind="tv", text="灯台")], team_lead).new

    def marks():
        requeued()
        score_waiting()
        return Post.objects.get(pk=post.pk).phrases

    assert marks() == []
    lead_client.post(f"/rules/phrases/{phrase.pk}/", {"kind": "tv", "text": "灯台", "always": "on"})
    assert marks() == [["tv", 3, 5]]
    revert_change(Change.objects.latest("id"), team_lead)
    assert marks() == []
