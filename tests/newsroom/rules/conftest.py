import pytest

from newsroom.posts.verdicts import give_verdict


@pytest.fixture
def lead_client(client_for, team_lead):
    return client_for(team_lead)


@pytest.fixture
def reviewed(make_post, editor):
    """A judged post on which an editor has given a verdict."""

    def make(text, verdict="lead", reason="", **fields):
        post = make_post(text, score=0.9, **fields)
        give_verdict(post, editor, verdict, reason=reason)
        return post

    return make
