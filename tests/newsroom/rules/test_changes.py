from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.utils import timezone

from newsroom.posts.counting import rebuild_counts, totals_since
from newsroom.posts.erasing import erase_posts
from newsroom.posts.models import Counted, Post
from newsroom.rules.adding import add_phrases, known_phrases
from newsroom.rules.changes import remove_expired, remove_rules, revert_change, save_rule
from newsroom.rules.edits import describe, state_of
from newsroom.rules.models import Change, Mute, Phrase, Query, QueryMatch, current_revision
from newsroom.rules.muting import without_muted
from newsroom.rules.rulebook import load_rulebook

pytestmark = [pytest.mark.both_setups, pytest.mark.django_db]
HOUR = timedelta(hours=1)


def titles(*texts, **fields):
    return [Phrase(kind="tv", text=text, **fields) for text in texts]


@pytest.mark.parametrize(
    ("make", "edit"),
    [
        (lambda: Query(name="Bears", source="熊"), {"source": "熊 OR クマ", "enabled": False}),
        (lambda: Phrase(kind="tv", text="櫓の番人"), {"text": "ＴＯＷＥＲ", "kind": "virtual"}),
        (lambda: Mute(author="bot"), {"expires_at": timezone.localtime() + 99 * HOUR}),
    ],
)
def test_reverting_walks_back_through_every_state(team_lead, make, edit):
    rule = make()

    def stored():
        row = type(rule).objects.filter(pk=rule.pk).values().first()
        return row and row | {"created_at": None}

    changes, states = [save_rule(rule, team_lead)], [None, stored()]
    vars(rule).update(edit)
    changes.append(save_rule(rule, team_lead))
    states.append(stored())
    changes.append(remove_rules([rule], team_lead))
    assert [change.action for change in changes] == ["added", "changed", "removed"]
    assert {change.user for change in changes} == {team_lead}
    assert stored() is None
    for change in reversed(changes):
        revert_change(Change.objects.get(pk=change.pk), team_lead)
        assert stored() == states.pop()


@pytest.mark.parametrize("removed_by", ["removal", "revert"])
def test_a_query_returns_with_its_old_matches_and_its_yield(
    team_lead, make_post, reviewed, removed_by
):
    addition = save_rule(query := Query(name="Bears", source="熊"), team_lead)
    old = {"received_at": timezone.now() - 72 * HOUR}
    posts = {
        reviewed("熊", **old),
        reviewed("熊本", "noise", **old),
        make_post("熊", score=0.1, **old),
    }
    QueryMatch.objects.bulk_create(QueryMatch(query=query, post=post) for post in posts)
    rebuild_counts()

    def yields():
        kinds = (Counted.MATCHED, Counted.QUERY_LEADS, Counted.QUERY_NOISE)
        return [totals_since(kind, timezone.now() - 99 * HOUR) for kind in kinds]

    if removed_by == "removal":
        removal = remove_rules([query], team_lead)
    else:
        removal = revert_change(addition, team_lead)
    assert yields() == [{}, {"": 1}, {"": 1}]
    revert_change(Change.objects.get(pk=removal.pk), team_lead)
    assert set(Post.objects.filter(query_matches__query=query.pk)) == posts
    assert yields() == [{str(query.pk): count} for count in (3, 1, 1)]


def test_a_match_does_not_return_to_a_post_that_is_gone_or_edited(team_lead, make_post):
    query = Query.objects.create(name="Bears", source="熊")
    kept, *others = posts = [make_post("熊", score=0.1) for _ in range(4)]
    QueryMatch.objects.bulk_create(QueryMatch(query=query, post=post) for post in posts)
    removal = remove_rules([query], team_lead)
    removed, erased, edited = (Post.objects.filter(pk=post.pk) for post in others)
    removed.delete()
    erase_posts(erased)
    edited.update(text="猫", edited_at=timezone.now())
    revert_change(removal, team_lead)
    assert list(Post.objects.filter(query_matches__query=query.pk)) == [kept]


def test_a_revert_never_overwrites_a_later_edit(team_lead):
    query = Query(name="Bears", source="熊")
    first = save_rule(query, team_lead)
    query.source = "ヒグマ"
    second = save_rule(query, team_lead)
    with pytest.raises(ValidationError, match="later change"):
        revert_change(first, team_lead)
    revert_change(second, team_lead)
    with pytest.raises(ValidationError, match="already"):
        revert_change(second, team_lead)
    assert Query.objects.get(name="Bears").source == "熊"


def test_a_revert_does_not_take_a_name_that_is_in_use_again(team_lead):
    query = Query.objects.create(name="Bears", source="熊")
    query.name = "Animals"
    renaming = save_rule(query, team_lead)
    save_rule(Query(name="Bears", source="クマ"), team_lead)
    with pytest.raises(ValidationError, match="later change"):
        revert_change(renaming, team_lead)


def test_a_batch_is_reverted_as_far_as_it_is_untouched(team_lead):
    batch = add_phrases(titles("櫓の番人", "半鐘の夜"), team_lead)
    removal = remove_rules(batch.new, team_lead)
    add_phrases(titles("半鐘の夜"), team_lead)
    assert revert_change(removal, team_lead).count == 1
    assert revert_change(batch.change, team_lead).count == 1
    assert [*Phrase.objects.filter(text__in=["櫓の番人", "半鐘の夜"]).values_list("text")] == [
        ("半鐘の夜",)
    ]


def test_a_stale_edit_is_refused_and_an_empty_one_is_not_recorded(team_lead):
    query = Query.objects.create(name="Bears", source="熊")
    seen = state_of(query)
    assert save_rule(query, team_lead, seen=seen) is None
    Query.objects.filter(pk=query.pk).update(source="クマ")
    with pytest.raises(ValidationError, match="meanwhile"):
        save_rule(query, team_lead, seen=seen)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (Query(name="Bad", source="(火事"), "never closed"),
        (Phrase(kind="idiom", text="火の車"), "already"),
        (Phrase(kind="tv", text="https://example.com/"), "never match"),
        (Phrase(kind="tv", text="江"), "two characters"),
        (Phrase(kind="tv", text="櫓の\n番人"), "one line"),
        (Phrase(kind="news", text="櫓の番人"), "not a valid choice"),
        (Phrase(kind="tv", text="櫓の番人", expires_at=timezone.now()), "has passed"),
        (Mute(author="@"), "handle"),
    ],
)
def test_a_bad_rule_changes_nothing(team_lead, rule, cause):
    revision = current_revision()
    with pytest.raises(ValidationError, match=cause):
        save_rule(rule, team_lead)
    assert (current_revision(), Change.objects.count()) == (revision, 0)


def test_an_editor_changes_nothing(editor):
    with pytest.raises(PermissionDenied):
        save_rule(Mute(author="bot"), editor)
    with pytest.raises(PermissionDenied):
        add_phrases(titles("櫓の番人"), editor)


def test_phrases_that_match_alike_are_listed_once(team_lead):
    outcome = add_phrases(titles("Tower99", "ＴＯＷＥＲ９９", " tower99 ", "江"), team_lead)
    assert [len(outcome.new), len(outcome.listed), len(outcome.refused)] == [1, 2, 1]


def test_an_expired_phrase_goes_and_can_be_brought_back_for_good(team_lead):
    add_phrases(titles("櫓の番人と半鐘", expires_at=timezone.now() + HOUR), team_lead)
    remove_expired()
    assert load_rulebook().lexicon.find_phrases("櫓の番人と半鐘")

    Phrase.objects.exclude(expires_at=None).update(expires_at=timezone.now())
    assert not load_rulebook().lexicon.find_phrases("櫓の番人と半鐘")
    revision = current_revision()
    remove_expired()
    expiry = Change.objects.get(action="expired", user=None)
    assert current_revision() > revision
    assert "櫓の番人と半鐘" not in known_phrases()  # so it can be suggested next week

    revert_change(expiry, team_lead)
    assert Phrase.objects.get(text="櫓の番人と半鐘").expires_at is None


def test_a_mute_hides_one_author_until_it_ends(team_lead, make_post):
    on_x = make_post(author="QuakeBot", network="x")
    elsewhere = make_post(author="quakebot", network="misskey")
    nameless = make_post()
    save_rule(Mute(author="@quakeBOT", network="x"), team_lead)
    assert set(without_muted(Post.objects.all())) == {elsewhere, nameless}
    save_rule(Mute(author="quakebot"), team_lead)
    assert set(without_muted(Post.objects.all())) == {nameless}
    Mute.objects.update(expires_at=timezone.now())
    assert set(without_muted(Post.objects.all())) == {on_x, elsewhere, nameless}


def test_the_history_shows_which_words_changed(team_lead):
    query = Query.objects.create(name="Bears", source="熊 -熊本")
    query.source = "熊 -熊谷"
    [described] = describe(save_rule(query, team_lead))
    assert described.fields == [
        ("query", [("kept", "熊 "), ("removed", "-熊本"), ("added", "-熊谷")])
    ]


def test_a_change_recorded_before_a_field_existed_can_be_reverted(team_lead):
    change = add_phrases(titles("櫓の番人と半鐘"), team_lead).change
    del change.edits[0][1]["always"]
    revert_change(change, team_lead)
    assert not Phrase.objects.filter(text="櫓の番人と半鐘").exists()
