import pytest
from django.core.exceptions import ValidationError

from newsroom.incidents import editing, merging
from newsroom.incidents.handover import handover
from tests.incident_posts import PLEA, arrive, group, incident_of, judge, tell

pytestmark = pytest.mark.both_setups


def test_a_merge_keeps_the_work_on_both_and_outlasts_rescoring(editor):
    one, other = tell("中野区で火事"), tell("杉並区で火事")
    gone = editing.add_note(incident_of(other), editor, "消防に確認中")
    editing.set_status(gone, editor, "confirmed")
    merged = merging.merge(incident_of(one), editor, gone).incident
    judge([other], "crime")
    group()
    assert incident_of(other) == incident_of(tell("杉並区で家が燃えてる")) == merged
    assert (merged.witnesses, merged.status) == (2, "confirmed")
    assert "消防に確認中" in handover().text
    assert editing.assign(gone, editor, editor) == merged
    with pytest.raises(ValidationError, match="one incident already"):
        merging.merge(merged, editor, gone)


def test_a_split_is_never_joined_again(editor):
    one, other = tell("中野区で火事"), tell("中野区で車が燃えてる")
    new = merging.split(incident_of(one), editor, [other.pk])
    tell("中野区の火事、煙がすごい")
    judge([one, other])
    group()
    assert incident_of(one) != incident_of(other) == new


def test_a_split_needs_some_but_not_all_of_its_own_posts(editor):
    own, foreign = tell("中野区で火事"), tell("札幌市で火事")
    for posts in ([], [own.pk], [foreign.pk]):
        with pytest.raises(ValidationError):
            merging.split(incident_of(own), editor, posts)


def test_a_copy_that_is_split_off_is_a_plea_of_its_own(editor):
    tell(PLEA.format("珠洲市"), "other", ago=5, author="ann")
    copy = tell(PLEA.format("七尾市"), "other", author="ann")
    new = merging.split(incident_of(copy), editor, [copy.pk])
    assert (new.witnesses, new.place, new.life_at_risk) == (1, "七尾市", True)


def test_a_new_model_does_not_empty_a_confirmed_incident(editor):
    post = tell("中野区で火事")
    editing.set_status(incident_of(post), editor, "confirmed")
    judge([post], verdict="noise", score=0.1)
    group()
    assert incident_of(post).witnesses == 1


def test_a_dismissed_incident_comes_back_when_it_grows(editor):
    first, *_ = arrive(["中野区で火事"] * 8, author=None)
    group()
    editing.set_status(incident_of(first), editor, "dismissed")
    tell("中野区、まだ燃えてる", author=first.author)
    tell("中野区で煙")
    assert incident_of(first).status == "dismissed"
    tell("中野区で家が燃えてる")
    assert incident_of(first).status == "new"
    assert incident_of(first).notes.last().event == "returned"


def test_a_corrected_pin_stays_and_draws_posts(editor):
    post = tell("向かいの家が火事")
    editing.set_pin(incident_of(post), editor, "中野5丁目", "東京都", (35.709, 139.666))
    incident = incident_of(tell("中野区で火事"))
    assert incident == incident_of(post)
    assert (incident.place, incident.lat, incident.prefectures) == ("中野5丁目", 35.709, ["東京都"])
    assert editing.clear_pin(incident, editor).place == "中野区"
