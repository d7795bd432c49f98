import pytest
from django.core.exceptions import PermissionDenied

from newsroom.api.tokens import issue_token
from newsroom.audit.models import Entry
from newsroom.posts.erasing import erase_by_hand
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Post
from newsroom.posts.storing import store_posts
from newsroom.posts.verdicts import give_verdict

SENT = IncomingPost(
    "隣の家が燃えてる",
    id="https://town.example/users/taro/statuses/1",
    author="taro",
    author_location="taro's town",
    reply_to="https://town.example/users/taro/statuses/0",
)


@pytest.fixture
def post(db):
    store_posts([SENT], source="test", live=False)
    return Post.objects.get()


def test_a_team_lead_erases_a_post_and_nothing_names_its_author(post, team_lead, client_for):
    give_verdict(post, team_lead, "lead")
    client, address = client_for(team_lead), f"/posts/{post.pk}/erase/"
    assert SENT.text in client.get(address).text
    assert Post.objects.present().exists()
    pages = [client.post(address, follow=True).text for _ in range(2)]
    store_posts([SENT], source="again", live=False)
    assert not Post.objects.present().exists()
    [entry] = Entry.objects.filter(action="post_erased")
    export = client.get("/export/verdicts.jsonl").getvalue().decode()
    assert (entry.actor, f'"deleted-{post.pk}"' in export) == ("team_lead", True)
    assert "taro" not in "".join([*pages, export, entry.subject])


def test_the_api_erases_too_but_an_editor_may_not(post, editor, team_lead, client):
    with pytest.raises(PermissionDenied):
        erase_by_hand(post, editor)
    headers = {"Authorization": f"Token {issue_token(team_lead, 'test')}"}
    answers = [client.delete(f"/api/v1/posts/{post.pk}/", headers=headers) for _ in range(2)]
    assert [answer.status_code for answer in answers] == [204, 404]
