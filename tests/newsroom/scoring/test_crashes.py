import pytest
from django.db import OperationalError
from django.utils import timezone

from newsroom.jobs import queues
from newsroom.posts.models import Post
from newsroom.scoring import batches
from newsroom.scoring.judge import Judge

pytestmark = [pytest.mark.both_setups, pytest.mark.usefixtures("tiny_starter")]


class Killed(BaseException):
    """Like a segfault, it passes every handler."""


@pytest.fixture
def die_on(monkeypatch):
    real = Judge.judge

    def install(is_fatal):
        def judge(self, texts, *geotags, explain=False):
            if any(map(is_fatal, texts)):
                raise Killed
            return real(self, texts, *geotags)

        monkeypatch.setattr(Judge, "judge", judge)

    return install


def deaths_in(lives, score_waiting, cause=Killed):
    """Each life is a new worker, which starts once the last one's lease has run out."""
    for life in range(lives):
        try:
            score_waiting()
        except cause:
            Post.objects.exclude(lease="").update(leased_until=timezone.now())
        else:
            return life
    return lives


@pytest.mark.parametrize("fatal_ones", [{0}, {5}, {11}, {4, 5, 9}])
def test_only_the_posts_that_kill_are_set_aside(
    make_post, score_waiting, die_on, monkeypatch, fatal_ones
):
    monkeypatch.setattr(queues, "BATCH_SIZE_AFTER_A_CRASH", 4)
    posts = [make_post("毒" if number in fatal_ones else "おはよう") for number in range(12)]
    die_on(lambda text: text == "毒")
    assert deaths_in(20, score_waiting) <= 1 + 2 * len(fatal_ones)
    assert set(Post.objects.set_aside()) == {posts[number] for number in fatal_ones}
    assert Post.objects.ranked().count() == 12 - len(fatal_ones)
    assert not Post.objects.filter(crashes__isnull=False).exists()


def test_a_scorer_that_dies_on_anything_sets_nothing_aside(make_post, score_waiting, die_on):
    make_post()
    die_on(lambda text: True)
    assert deaths_in(6, score_waiting) == 6
    die_on(lambda text: False)
    score_waiting()
    assert Post.objects.ranked().count() == 1


def test_a_full_disk_is_not_held_against_a_post(make_post, score_waiting, die_on, monkeypatch):
    def refuse(*_):
        raise OperationalError("database or disk is full")

    make_post()
    die_on(lambda text: False)
    with monkeypatch.context() as patch:
        patch.setattr(batches, "save_findings", refuse)
        assert deaths_in(6, score_waiting, OperationalError) == 6
    score_waiting()
    assert Post.objects.ranked().count() == 1
