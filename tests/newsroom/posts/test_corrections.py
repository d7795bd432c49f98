import pytest
from django.core.exceptions import PermissionDenied, ValidationError

from newsroom.posts.corrections import correct_posts, undo_correction
from newsroom.posts.erasing import erase_posts
from newsroom.posts.fetching import PostGone
from newsroom.posts.models import Correction, Post
from tests.incident_posts import IN_DANGER, arrive, judge

pytestmark = [pytest.mark.both_setups, pytest.mark.django_db]

NOTABLE = {"importance": "notable", "priority": 2}
DOUBTFUL = {"verdict": "noise", "score": 0.1, "priority": 0.5}


def judged(**options):
    return arrive(["煙"], **options)[0]


def correct(post, editor, field, value):
    return correct_posts([post.pk], editor, field, value)[post.pk]


def state(post):
    post.refresh_from_db()
    return post.importance, post.harm, post.life_at_risk, pytest.approx(post.priority)


@pytest.mark.parametrize(
    ("model", "field", "value", "expected"),
    [
        (NOTABLE, "importance", "urgent", ("urgent", "", False, 4)),
        (NOTABLE, "importance", "routine", ("routine", "", False, 1)),
        (NOTABLE, "harm", "in_danger", ("urgent", "in_danger", True, 4)),
        (NOTABLE, "harm", "hurt", ("news", "hurt", False, 3.2)),
        (NOTABLE | {"harm": "hurt"}, "importance", "urgent", ("urgent", "hurt", True, 4)),
        (NOTABLE | {"verdict": "relay"}, "harm", "in_danger", ("urgent", "in_danger", False, 2.4)),
        (IN_DANGER, "harm", "hurt", ("urgent", "hurt", True, 4)),
        (IN_DANGER, "harm", "none", ("urgent", "", False, 4)),
        (DOUBTFUL, "importance", "news", ("news", "", False, 3.2)),
        (DOUBTFUL, "importance", "routine", ("routine", "", False, 0.5)),
        (IN_DANGER | DOUBTFUL, "importance", "news", ("news", "in_danger", False, 0.5)),
    ],
)
def test_it_overrides_the_model_until_it_is_undone(editor, model, field, value, expected):
    post = judged(**model)
    before, rank = state(post), post.rank
    correction = correct(post, editor, field, value)
    assert state(post) == expected
    undo_correction(correction, editor)
    assert (state(post), post.rank, post.uncorrected) == (before, rank, None)


def test_it_survives_rescoring_and_an_undo_gives_the_new_judgement(editor):
    post = judged(picture="https://example.com/a.jpg", **NOTABLE)
    correction = correct(post, editor, "importance", "urgent")
    judge([post], importance="routine", priority=1)
    assert state(post) == ("urgent", "", False, 4.4)
    undo_correction(correction, editor)
    assert state(post) == ("routine", "", False, 1.1)


def test_the_latest_stands_and_only_its_editor_undoes_it(editor, team_lead):
    post = judged(**NOTABLE)
    correct(post, editor, "importance", "routine")
    later = correct(post, team_lead, "importance", "news")
    assert state(post)[0] == "news"
    with pytest.raises(PermissionDenied):
        undo_correction(later, editor)
    undo_correction(later, team_lead)
    assert state(post)[0] == "routine"


def test_a_retry_adds_nothing_and_nothing_is_rewritten(editor):
    post = judged()
    first, again = (correct(post, editor, "harm", "hurt") for _ in range(2))
    undo, undo_again = (undo_correction(first, editor) for _ in range(2))
    assert (first, undo, Correction.objects.count()) == (again, undo_again, 2)
    with pytest.raises(ValidationError):
        undo_correction(undo, editor)
    for change in (first.save, first.delete, Correction.objects.all().delete):
        with pytest.raises(TypeError):
            change()


def test_a_bad_value_or_a_missing_post_saves_nothing(editor):
    post = judged()
    for field, value in [("importance", "hurt"), ("score", "1"), ("", "")]:
        with pytest.raises(ValidationError, match="routine, notable"):
            correct(post, editor, field, value)
    with pytest.raises(PostGone):
        correct_posts([post.pk, post.pk + 1], editor, "harm", "hurt")
    assert not Correction.objects.exists()


def test_an_undo_brings_nothing_back_to_a_deleted_post(editor):
    post = judged(**IN_DANGER)
    correct(post, editor, "harm", "hurt")
    correction = correct(post, editor, "importance", "news")
    erase_posts(Post.objects.all())
    undo_correction(correction, editor)
    assert state(post) == ("", "", False, 0)
