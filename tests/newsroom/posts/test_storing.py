from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from newsroom.posts.incoming import IncomingPost, Media
from newsroom.posts.models import Post
from newsroom.posts.storing import Stored, copy_key, id_clashes, store_posts

pytestmark = [pytest.mark.both_setups, pytest.mark.django_db]


def store(*posts):
    return store_posts(posts, source="test", live=False)


def test_a_post_is_stored_once_per_network_and_id():
    first = IncomingPost("火事", id="1", network="x")
    assert store(first, first, IncomingPost("火事", id="1", network="bluesky")) == Stored(2, 1)
    assert store(first) == Stored(0, 1)


def test_it_keeps_what_came():
    time = datetime(2026, 3, 1, 12, 30, tzinfo=UTC)
    picture = Media("image", "https://example.com/a.jpg")
    store(IncomingPost(" ｶﾞｽ臭い\n", id="1441638296296194049", created_at=time, media=(picture,)))
    post = Post.objects.get()
    assert (post.text, post.external_id) == (" ｶﾞｽ臭い\n", "1441638296296194049")
    assert (post.created_at, post.undated) == (time, False)
    assert post.media == [{"kind": "image", "url": picture.url, "preview_url": ""}]


def test_a_deleted_post_does_not_come_back():
    store(IncomingPost("火事", id="1"))
    Post.objects.update(text="", deleted_at=timezone.now())
    store(IncomingPost("火事", id="1"))
    assert Post.objects.get().text == ""


def test_characters_that_a_database_refuses_are_replaced_one_for_one():
    store(IncomingPost("火\x00事\ud83d"))
    assert Post.objects.get().text == "火\ufffd事\ufffd"


@pytest.mark.parametrize(
    "link", ["javascript:alert(1)//https://a", "data:,x", "//a.example", "/logout/", "httpſ://a"]
)
def test_only_web_addresses_are_kept(link):
    media = (Media("image", link), Media("video", "https://a.example", link))
    store(IncomingPost("火事", url=link, media=media))
    kept = {"kind": "video", "url": "https://a.example", "preview_url": ""}
    assert Post.objects.values_list("url", "media").get() == ("", [kept])


def test_copies_share_a_key_but_short_cries_do_not():
    plea = "家が倒れて母が挟まれています。助けてください"
    key = copy_key(plea, "x", "1")
    assert copy_key(f"RT @someone: {plea}！！ #拡散希望 https://example.com/a", "x", "2") == key
    assert copy_key(plea.replace("母", "父"), "x", "3") != key
    assert copy_key("地震だ", "x", "4") != copy_key("地震だ", "x", "5")


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite keeps no statistics")
def test_a_batch_from_a_new_network_does_not_read_the_networks_earlier_posts():
    def numbered(network, numbers):
        return [IncomingPost("火事", id=str(number), network=network) for number in numbers]

    store(*numbered("x", range(2_000)))
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE posts_post")
        store(*numbered("bluesky", range(500)))
        with CaptureQueriesContext(connection) as queries:
            id_clashes(batch := numbered("bluesky", range(500, 510)))
            store(*batch)
        look_ups = [each["sql"] for each in queries if '"posts_post"."network" =' in each["sql"]]
        assert len(look_ups) >= 2
        for sql in look_ups:
            cursor.execute(f"EXPLAIN ANALYZE {sql}")
            assert "Rows Removed" not in str(cursor.fetchall())
