"""Reading a feed, importing an archive and undoing that, at the usual size and ten times it.

python -m benchmarks.speed.features
"""

import io
import json
import time
import zipfile
from collections.abc import Callable
from email.utils import formatdate
from itertools import islice
from xml.sax.saxutils import escape

from benchmarks.speed import traffic
from benchmarks.speed.desk import new_desk
from benchmarks.speed.reporting import print_table

FEED_ITEMS, ARCHIVE_POSTS = 20, 2_000


def feed(size: int) -> bytes:
    items = (
        f"<item><title>{escape(post['text'][:30])}</title><link>{post['url']}</link>"
        f"<description>{escape(post['text'])}</description><pubDate>{formatdate()}</pubDate></item>"
        for post in islice(traffic.leads(), size)
    )
    return f'<rss version="2.0"><channel>{"".join(items)}</channel></rss>'.encode()


def archive(size: int) -> bytes:
    """As X gives it to the owner of an account."""
    written = "Wed Oct 31 12:00:00 +0000 2018"
    tweets = [
        {"tweet": {"id_str": post["id"], "full_text": post["text"], "created_at": written}}
        for post in islice(traffic.stream(), size)
    ]
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("data/tweets.js", f"window.YTD.tweets.part0 = {json.dumps(tweets)}")
    return file.getvalue()


def print_times(scale: int) -> None:
    """For a desk's shell. Prints the CPU-seconds of each step."""
    from django.core.files.uploadedfile import SimpleUploadedFile

    from newsroom.accounts.models import User
    from newsroom.posts.incoming import NEWS_FEED
    from newsroom.posts.models import Post
    from newsroom.sources.models import Upload
    from newsroom.sources.networks.feeds import read_items
    from newsroom.sources.uploads.importer import import_next
    from newsroom.sources.uploads.storage import store_upload
    from newsroom.sources.uploads.undoing import request_undo

    def timed(step: Callable[[], object]) -> None:
        began = time.process_time()
        assert step()
        print(time.process_time() - began)

    body, size = feed(FEED_ITEMS * scale), ARCHIVE_POSTS * scale
    timed(lambda: read_items(body, "utf-8", "https://example.com/feed", NEWS_FEED, "Example"))
    file = SimpleUploadedFile("archive.zip", archive(size))
    upload = store_upload(file, User.objects.create(username=f"importer{scale}"))
    Upload.objects.filter(pk=upload.pk).update(stage=Upload.Stage.IMPORTING)
    timed(import_next)
    assert Post.objects.count() > 0.9 * size  # a repost without its original is not stored
    request_undo(upload)
    timed(import_next)
    assert not Post.objects.exists()


def main() -> None:
    with new_desk() as desk:
        desk.status()  # creates the database
        code = "from benchmarks.speed.features import print_times; print_times({})"
        usual, large = (desk.python(code.format(scale)).split() for scale in (1, 10))
    names = (
        f"Reading a feed of {FEED_ITEMS} items",
        f"Importing an archive of {ARCHIVE_POSTS:,} posts",
        "Undoing that import",
    )
    print_table(
        "Feeds and archives, on SQLite",
        ["CPU-seconds", "The usual size", "Ten times it"],
        zip(names, *([f"{float(s):.2f}" for s in each] for each in (usual, large)), strict=True),
    )


if __name__ == "__main__":
    main()
