import pytest

from newsroom.posts.models import Annotation


@pytest.fixture
def url(make_post):
    return f"/posts/{make_post(score=0.9).pk}/verdict/"


def test_not_for_us_is_still_a_lead(client_for, editor, url):
    assert "Undo" in client_for(editor).post(url, {"verdict": "not_for_us"}).text
    assert Annotation.objects.values_list("verdict", "not_for_us").get() == ("lead", True)


def test_it_rejects_get_and_nonsense(client_for, editor, url):
    client = client_for(editor)
    assert client.get(url).status_code == 405
    assert client.post(url, {"verdict": "maybe"}).status_code == 400
    assert client.post("/posts/999999/verdict/", {"verdict": "lead"}).status_code == 404
    assert not Annotation.objects.exists()


def test_only_its_editor_undoes_a_verdict(client_for, editor, admin, url):
    client_for(editor).post(url, {"verdict": "noise", "reason": "fiction"})
    undo = f"/verdicts/{Annotation.objects.get().pk}/undo/"
    assert client_for(admin).post(undo).status_code == 403
    assert client_for(editor).post(undo).status_code == 200
    assert not Annotation.objects.standing()
