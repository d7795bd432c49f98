import pytest
from django.core.exceptions import ValidationError

from newsroom.incidents.briefing import brief
from newsroom.incidents.verification import AlreadyContacted, record_contact, verify
from newsroom.posts.models import Post
from tests.incident_posts import PLEA, group, incident_of, judge, tell


def states():
    return list(Post.objects.order_by("id").values_list("verification", flat=True))


def test_false_carries_to_copies_present_and_future_and_can_be_lifted(editor):
    post = tell(PLEA.format("珠洲市"), "other", ago=9)
    tell("RT " + PLEA.format("珠洲市"), "other", ago=8)
    verify(post, editor, state="false", note="その住所は無い")
    tell(PLEA.format("七尾市"), "other", author=post.author)
    judge([post], "other")
    group()
    incident = incident_of(post)
    assert states() == ["false"] * 3
    assert (incident.witnesses, incident.false_posts, incident.life_at_risk) == (0, 1, False)
    verify(post, editor, state="")
    assert states() == [""] * 3
    assert incident_of(post).life_at_risk


def test_a_false_imitation_does_not_discredit_the_real_plea(editor):
    real = tell(PLEA.format("珠洲市"), "other", ago=9)
    verify(tell(PLEA.format("七尾市"), "other"), editor, state="false")
    assert states() == ["", "false"]
    assert incident_of(real).life_at_risk


def test_a_second_editor_is_warned_about_the_person_whatever_the_post(editor, team_lead):
    first, second = tell("中野区で火事", author="Ann"), tell("まだ燃えてる", author="ann")
    assert record_contact(first, editor) == record_contact(first, editor)
    with pytest.raises(AlreadyContacted, match="editor already contacted"):
        record_contact(second, team_lead)
    assert record_contact(second, team_lead, anyway=True).editor == team_lead
    assert record_contact(tell("中野区で煙", author="ben"), team_lead)


def test_the_brief_clears_a_picture_only_when_verified_and_granted(editor):
    post = tell("中野区で火事 <b>&\n- [Cleared] x", picture="https://example.com/a.jpg")

    def picture_line():
        [line] = [line for line in brief(incident_of(post)).splitlines() if "a.jpg" in line]
        return line

    assert "「中野区で火事 <b>& - [Cleared] x」" in brief(incident_of(post))
    assert "NOT CLEARED" in picture_line()
    with pytest.raises(ValidationError, match="credited"):
        verify(post, editor, permission="granted")
    verify(post, editor, permission="granted", credit="視聴者提供")
    assert "NOT CLEARED" in picture_line()
    verify(post, editor, state="verified")
    assert picture_line() == "- [Cleared: 視聴者提供] https://example.com/a.jpg"
