import time
from dataclasses import replace

import pytest

from newsroom.posts.models import Post
from newsroom.posts.queue import SCORING_QUEUE
from newsroom.scoring import batches, tasks

pytestmark = pytest.mark.both_setups


def test_a_backlog_is_followed_up_and_a_pile_of_nudges_costs_one_round(make_post, monkeypatch):
    monkeypatch.setattr(batches, "SCORING_QUEUE", replace(SCORING_QUEUE, batch_size=1))
    nudges = [time.time()] * 5
    monkeypatch.setattr(tasks, "nudge_workers", lambda: nudges.append(time.time()))
    make_post(), make_post()
    for sent in nudges[:5]:
        tasks.judge_waiting(sent)
    assert (Post.objects.unscored().count(), len(nudges)) == (1, 6)
    tasks.judge_waiting(nudges[-1])
    assert (Post.objects.unscored().count(), len(nudges)) == (0, 6)
