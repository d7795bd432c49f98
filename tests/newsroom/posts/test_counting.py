import random
from datetime import timedelta

import pytest
from django.db.models import Sum
from django.utils import timezone

from newsroom.posts.counting import merge_counts, rebuild_counts, recounting, totals_since
from newsroom.posts.erasing import erase_posts
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Counted, HourlyCount, Post
from newsroom.posts.queue import request_rescoring
from newsroom.posts.storing import store_posts
from newsroom.posts.verdicts import give_verdict, undo_verdict
from newsroom.rules.models import Query, QueryMatch

pytestmark = pytest.mark.both_setups


def sums():
    rows = HourlyCount.objects.values_list("kind", "hour", "key").annotate(Sum("posts"))
    return {row for row in rows if row[-1]}


def store(*texts):
    store_posts([IncomingPost(text) for text in texts], source="test", live=True)


def test_running_counts_agree_with_a_count_from_scratch(editor, team_lead):
    chance = random.Random(0)
    queries = [Query.objects.create(name=word, source=word) for word in ("甲", "乙")]
    store(*"あいうえおかきく")
    store("あ", "け")
    posts, given = list(Post.objects.all()), []
    for _ in range(50):
        post = Post.objects.get(pk=chance.choice(posts).pk)
        if (roll := chance.random()) < 0.4:
            with recounting([post.pk]):
                score = chance.choice([0.001, 0.05, 0.3, 0.9, 0.9])
                Post.objects.filter(pk=post.pk).update(score=score, lead=score > 0.5)
                QueryMatch.objects.get_or_create(post=post, query=chance.choice(queries))
        elif roll < 0.9 or not given:
            by, said = chance.choice([editor, team_lead]), chance.choice(["lead", "lead", "noise"])
            given.append(give_verdict(post, by, said, ruling=by == team_lead and roll > 0.7))
        else:
            undo_verdict(verdict := chance.choice(given), verdict.editor)
    erase_posts(Post.objects.filter(pk=given[-1].post_id))
    last = Post.objects.present().filter(lead=True).first()
    give_verdict(last, team_lead, "lead", ruling=True)
    queries[0].delete()

    running = sums()
    assert {kind for kind, *_ in running} == set(Counted)
    merge_counts()
    assert (sums(), HourlyCount.objects.count()) == (running, len(running))
    rebuild_counts()
    assert sums() == running


def test_workers_count_a_post_once_however_often_they_score_it(score_waiting):
    store("駅前のビルが火事、煙がすごい", "おはよう")
    score_waiting()
    request_rescoring(Post.objects.all())
    score_waiting()

    running = sums()
    assert sum(posts for kind, *_, posts in running if kind.endswith("flagged")) == 2
    rebuild_counts()
    assert sums() == running


def test_a_removed_post_stays_counted(db):
    store("おはよう", "おやすみ")
    Post.objects.all().delete()
    merge_counts()
    assert totals_since(Counted.RECEIVED, timezone.now() - timedelta(days=1)) == {"": 2}
