import pytest

from newsroom.posts.models import Annotation


def test_a_verdict_is_given_once_listed_and_undone(api, api_for, team_lead, make_post):
    post, lead_api = make_post(score=0.9), api_for(team_lead)
    said = {"post": post.pk, "verdict": "lead", "category": "fire"}
    given = api.post("verdicts/", said).json()
    assert given.items() > (said | {"editor": "editor"}).items()
    assert api.post("verdicts/", said).json() == given
    assert api.get(f"posts/{post.pk}/").json()["verdicts"] == [given]
    assert lead_api.walk("verdicts/", editor="editor", post=post.pk) == [given]
    assert lead_api.walk("verdicts/", editor="team_lead") == []

    assert lead_api.post(f"verdicts/{given['id']}/undo/").status_code == 403
    assert api.post(f"verdicts/{given['id']}/undo/").status_code == 204
    assert lead_api.walk("verdicts/") == []


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ({"verdict": "lead", "ruling": True}, 403),
        ({"verdict": "lead", "reason": "past"}, 400),
        ({"verdict": "lead", "not_for_us": "no"}, 400),
        ({"verdict": "maybe"}, 400),
    ],
)
def test_what_a_page_refuses_is_refused(api, make_post, said, status):
    assert api.post("verdicts/", {"post": make_post().pk} | said).status_code == status
    assert not Annotation.objects.exists()
