import pytest

from newsroom.posts.verdicts import give_verdict, undo_verdict
from newsroom.web import polling

POLL = {"HX-Request": "true", "Polling": "true"}


@pytest.fixture(autouse=True)
def long_shared(monkeypatch):
    monkeypatch.setattr(polling, "SHARED_FOR_COSTS", 10**12)
    monkeypatch.setattr(polling, "LONGEST_SECONDS", 600)
    polling._shared.cache_clear()
    yield
    polling._shared.cache_clear()


def test_polls_share_a_list_until_a_page_is_opened(client_for, editor, team_lead, make_post):
    first, second = client_for(editor), client_for(team_lead)
    make_post("ひとつめ", score=0.9)
    assert "Add phrase" not in first.get("/posts/", headers=POLL).text
    make_post("ふたつめ", score=0.9)

    shared = second.get("/posts/", headers=POLL).text
    assert "ふたつめ" not in shared
    assert "Add phrase" in shared  # cards are each editor's own
    assert "ふたつめ" in second.get("/posts/?hours=1", headers=POLL).text
    assert "ふたつめ" in first.get("/posts/").text
    assert "ふたつめ" in second.get("/posts/", headers=POLL).text


def test_a_card_is_read_once_for_all_but_has_each_editors_latest_verdict(
    client_for, editor, team_lead, make_post, django_assert_num_queries
):
    first, second = client_for(editor), client_for(team_lead)
    post = make_post(score=0.9)

    def card_for(client):
        answer = client.post("/pulse/", {"posts": post.pk, "stamps": "old"}, headers=POLL)
        return answer.json()["cards"][str(post.pk)]

    verdict = give_verdict(post, editor, "lead")
    assert "editor: " in card_for(second)
    with django_assert_num_queries(3):  # the session, the user, and the post's last verdict
        own = card_for(first)
    assert f'data-own="{verdict.pk}"' in own
    assert "editor: " not in own

    undo_verdict(verdict, editor)
    assert 'data-own=""' in card_for(first)
    assert "editor: " not in card_for(second)


def test_an_answer_runs_out(client_for, editor, make_post, monkeypatch):
    monkeypatch.setattr(polling, "LONGEST_SECONDS", 0)
    client = client_for(editor)
    client.get("/posts/", headers=POLL)
    make_post("ひとつめ", score=0.9)
    assert "ひとつめ" in client.get("/posts/", headers=POLL).text


def test_a_shared_answer_needs_the_role(client, client_for, editor, team_lead):
    askers = (client_for(team_lead), client_for(editor), client)
    answers = [asker.get("/disagreements/count/", headers=POLL) for asker in askers]
    assert [answer.status_code for answer in answers] == [200, 403, 401]


def test_each_language_and_each_whole_page_has_its_own(client_for, editor, team_lead):
    first, second = client_for(editor), client_for(team_lead)
    assert "No incidents here" in first.get("/incidents/", headers=POLL).text
    japanese = POLL | {"Accept-Language": "ja"}
    assert "No incidents here" not in second.get("/incidents/", headers=japanese).text
    first.get("/incidents/", headers={"Polling": "true"})
    assert "team_lead" in second.get("/incidents/", headers={"Polling": "true"}).text
