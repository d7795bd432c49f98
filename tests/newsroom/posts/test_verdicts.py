import json

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import connection

from newsroom.posts.models import Annotation
from newsroom.posts.verdicts import give_verdict, undo_verdict

pytestmark = pytest.mark.both_setups


@pytest.fixture
def post(make_post):
    return make_post(score=0.9)


def test_the_latest_stands_and_undo_brings_back_the_one_before(post, editor):
    first = give_verdict(post, editor, "lead", category="fire")
    second = give_verdict(post, editor, "noise", reason="fiction")
    assert list(Annotation.objects.standing()) == [second]
    undo_verdict(second, editor)
    assert list(Annotation.objects.standing()) == [first]
    assert Annotation.objects.count() == 3


def test_a_retry_adds_nothing(post, editor):
    verdict = give_verdict(post, editor, "lead")
    assert give_verdict(post, editor, "lead") == verdict
    assert undo_verdict(verdict, editor) == undo_verdict(verdict, editor)


def test_editors_who_differ_wait_for_a_ruling(post, editor, team_lead, make_user):
    colleague = make_user("colleague")
    give_verdict(post, editor, "lead")
    agreed = give_verdict(post, colleague, "lead", not_for_us=True)
    assert list(Annotation.objects.settled()) == [agreed]
    give_verdict(post, colleague, "noise")
    assert not Annotation.objects.settled()
    ruling = give_verdict(post, team_lead, "lead", ruling=True)
    give_verdict(post, editor, "relay")
    assert list(Annotation.objects.settled()) == [ruling]


def test_a_repeated_ruling_is_stored_once_and_one_undo_lifts_it(post, editor, team_lead):
    give_verdict(post, editor, "lead")
    give_verdict(post, team_lead, "noise")
    ruling = give_verdict(post, team_lead, "noise", ruling=True)
    assert list(Annotation.objects.settled()) == [ruling]
    assert give_verdict(post, team_lead, "noise", ruling=True) == ruling
    assert give_verdict(post, team_lead, "noise") == ruling
    undo_verdict(ruling, team_lead)
    assert not Annotation.objects.settled()


def test_adding_a_category_keeps_a_ruling_but_overrules_nobody(post, editor, team_lead, admin):
    give_verdict(post, editor, "noise")
    give_verdict(post, team_lead, "lead", ruling=True)
    with_category = give_verdict(post, team_lead, "lead", category="fire")
    assert list(Annotation.objects.settled()) == [with_category]
    later = give_verdict(post, admin, "relay", ruling=True)
    give_verdict(post, team_lead, "lead", category="rail")
    assert list(Annotation.objects.settled()) == [later]


def test_a_ruling_is_repeated_to_overrule_a_later_one(post, team_lead, admin):
    give_verdict(post, team_lead, "lead", ruling=True)
    give_verdict(post, admin, "noise", ruling=True)
    again = give_verdict(post, team_lead, "lead", ruling=True)
    assert list(Annotation.objects.settled()) == [again]


def test_an_editor_neither_rules_nor_undoes_for_others(post, editor, team_lead):
    with pytest.raises(PermissionDenied):
        give_verdict(post, editor, "lead", ruling=True)
    with pytest.raises(PermissionDenied):
        undo_verdict(give_verdict(post, team_lead, "lead"), editor)


@pytest.mark.parametrize(
    "said",
    [
        {"verdict": ""},
        {"verdict": "maybe"},
        {"verdict": "lead", "category": "sport"},
        {"verdict": "lead", "reason": "fiction"},
        {"verdict": "noise", "not_for_us": True},
    ],
)
def test_nonsense_is_refused(post, editor, said):
    with pytest.raises(ValidationError):
        give_verdict(post, editor, **said)


def test_nothing_rewrites_a_verdict(post, editor):
    verdict, all = give_verdict(post, editor, "lead"), Annotation.objects.all()
    for change in (verdict.save, verdict.delete, all.delete, lambda: all.update(verdict="noise")):
        with pytest.raises(TypeError, match="appended"):
            change()


def test_postgresql_sees_that_an_undo_only_takes_a_verdict_away(db):
    """Otherwise it expects one to be left, and reads them all again for each post of a list."""
    if connection.vendor != "postgresql":
        pytest.skip("needs `make test-servers`")
    plan = json.loads(Annotation.objects.in_force().explain(format="json"))
    assert plan[0]["Plan"]["Join Type"].endswith("Anti")
