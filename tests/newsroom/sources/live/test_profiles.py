import pytest

from newsroom.incidents.models import Ungrouped
from newsroom.posts.erasing import erase_posts
from newsroom.posts.models import Post
from newsroom.sources.live import client
from tests.mock_services.bluesky import PROFILES
from tests.mock_services.records import DID, FIRE
from tests.mock_services.service import on

pytestmark = on("bluesky")
WITNESS = {
    "handle": "witness.example",
    "displayName": "目撃者",
    "createdAt": "2024-02-07T00:00:00Z",
}


@pytest.fixture
def lead_by(make_post, service, settings):
    settings.BLUESKY_API_URL = service.url
    service.profiles[DID] = WITNESS
    return lambda did, score=0.9: make_post(network="bluesky", author=did, score=score)


def named(post):
    return lambda: Post.objects.get(pk=post.pk).author_handle


@pytest.mark.both_setups
def test_the_authors_of_leads_are_looked_up_in_batches_and_once(run, service, lead_by):
    crowd = [f"did:plc:n{number}" for number in range(27)]  # of whom the service knows two
    service.profiles[crowd[0]] = {"handle": "handle.invalid", "createdAt": "0001-01-01T00:00:00Z"}
    service.profiles[crowd[1]] = {"handle": 5.5}
    chat, first, invalid = lead_by(DID, 0.1), lead_by(DID), lead_by(crowd[0])
    for did in [*crowd[1:], "not a DID"]:
        lead_by(did)
    lead_by("did:plc:nolead", 0.1)

    @run
    def story():
        yield named(first)
        yield named(lead_by(DID))

    assert [len(batch) for batch in service.profiles_asked] == [25, 3]
    for post in (chat, first, invalid):
        post.refresh_from_db()
    assert (first.author, first.handle, first.author_name) == (DID, "witness.example", "目撃者")
    assert (first.author_created_at.year, chat.handle) == (2024, "witness.example")
    assert (invalid.handle, invalid.author_created_at) == (crowd[0], None)
    assert Ungrouped.objects.filter(post=first).exists()
    erase_posts(Post.objects.filter(pk=first.pk))
    assert not named(first)()


@pytest.mark.parametrize("fault", [404, 429, 500, 200, "stall"])
def test_posts_arrive_while_the_service_is_away(
    run, service, lead_by, streaming, texts, state, waits, monkeypatch, fault
):
    lead = lead_by(DID)
    if fault == "stall":
        monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.3)
        service.profiles_stall = True
    else:
        service.refuse(PROFILES, fault, {"Retry-After": "700"}, times=10_000)

    @run
    def story():
        yield lambda: state().problem == "no_profiles" and streaming()
        service.post(1, FIRE)
        yield lambda: FIRE in texts()
        service.profiles_stall = False
        service.stop_refusing()
        yield named(lead)

    assert fault != 429 or max(waits) > 600
