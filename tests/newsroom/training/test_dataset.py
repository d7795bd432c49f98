from datetime import timedelta

import pytest
from django.utils import timezone

from newsroom.incidents.models import Incident, Report
from newsroom.posts.corrections import correct_posts, undo_correction
from newsroom.posts.erasing import erase_posts
from newsroom.posts.models import Post
from newsroom.posts.verdicts import give_verdict, undo_verdict
from newsroom.training.dataset import event_keys, labelled_posts, stream_sample

pytestmark = pytest.mark.both_setups

LONG = "駅前の交差点のそばのビルから黒い煙が出ています"


def test_which_verdicts_are_learnt(review, make_post, editor, team_lead):
    give_verdict(make_post("small"), editor, "lead", not_for_us=True)
    review("hoax", "lead", verification="false")
    review("hoax, called noise", "noise", verification="false")
    review("plain", "noise")
    review("rewritten", "lead", edited_at=timezone.now() + timedelta(seconds=5))
    give_verdict(review("disputed", "lead"), team_lead, "noise")
    undo_verdict(give_verdict(make_post("undone"), editor, "lead"), editor)
    erase_posts(Post.objects.filter(pk=review("deleted", "lead").pk))
    learnt = {case.example.text: case.example.verdict for case in labelled_posts()}
    assert learnt == {"small": "lead", "hoax": "lead", "plain": "noise"}


def test_an_incident_ties_its_posts_unless_they_have_no_time(make_post):
    incident = Incident.objects.create(category="fire")
    posts = [make_post("火事", undated=undated) for undated in (False, False, True)]
    for post in posts:
        flags = dict.fromkeys(("pictures", "life_at_risk", "live"), False)
        Report.objects.create(
            post=post,
            incident=incident,
            at=0,
            original_post_id=post.pk,
            placement_hash=0,
            score=1,
            **flags,
        )
    first, second, undated = map(set, event_keys([post.pk for post in posts]).values())
    assert first & second
    assert not first & undated


def test_the_stream_holds_only_posts_that_no_verdict_touches(review, make_post):
    review(LONG, "lead")
    make_post(f"RT {LONG}")
    make_post("hoax", verification="false")
    erase_posts(Post.objects.filter(pk=make_post("deleted").pk))
    for _ in range(2):
        make_post("ordinary")
    reviewed = {tie for case in labelled_posts() for tie in case.ties}
    assert list(stream_sample(100, 0, reviewed).values()) == ["ordinary"]


def test_which_corrections_are_learnt(review, make_post, editor, team_lead):
    def correct(post, field="importance", value="news"):
        return correct_posts([post.pk], editor, field, value)[post.pk]

    give_verdict(make_post("far", score=0.9, importance="urgent"), editor, "lead", not_for_us=True)
    correct(twice := review("twice", "lead"))
    correct(twice, value="routine")
    correct(twice, "harm", "none")
    undo_correction(correct(review("undone", "lead")), editor)
    correct(review("noise", "noise"))
    correct(disputed := review("disputed", "lead"))
    give_verdict(disputed, team_lead, "noise")
    correct(make_post("missed", score=0.1), "harm", "in_danger")
    correct(make_post("flagged", score=0.9), value="routine")
    correct(make_post("relayed", score=0.1, verdict="relay"))
    correct(make_post("perhaps noise", score=0.1), value="routine")
    correct(make_post("rewritten", edited_at=timezone.now() + timedelta(seconds=5)))
    examples = [case.example for case in labelled_posts()]
    assert {each.text: (each.verdict, each.importance, each.harm) for each in examples} == {
        "far": ("lead", None, None),
        "twice": ("lead", "routine", "none"),
        "undone": ("lead", None, None),
        "noise": ("noise", None, None),
        "missed": ("lead", None, "in_danger"),
        "flagged": ("lead", "routine", None),
        "relayed": ("relay", "news", None),
    }
