"""What helps an editor decide whether to believe a post."""

from urllib.parse import quote

from newsroom.posts.models import Post
from newsroom.rules.muting import without_muted

SHOWN = 10
READ = 2_000  # of a prolific author or a much-copied text, in the order received
IMAGE_SEARCHES = {
    "Google Lens": "https://lens.google.com/uploadbyurl?url=",
    "TinEye": "https://tineye.com/search?url=",
    "Yandex": "https://yandex.com/images/search?rpt=imageview&url=",
}


def by_same_author(post: Post) -> list[Post]:
    """The latest, on the same network: elsewhere the handle may be somebody else's."""
    if not post.author:
        return []
    # `network=` would tempt SQLite to walk every post of that network.
    others = Post.objects.present().filter(author=post.author, network__iexact=post.network)
    latest = others.exclude(pk=post.pk).order_by("-id").values("id")[:READ]
    return list(Post.objects.filter(id__in=latest).order_by("-created_at", "-id")[:SHOWN])


def earliest_copies(post: Post) -> list[Post]:
    copies = without_muted(Post.objects.present().filter(copy_key=post.copy_key))
    first = copies.exclude(pk=post.pk).order_by("id").values("id")[:READ]
    return list(Post.objects.filter(id__in=first).order_by("created_at", "id")[:SHOWN])


def image_searches(post: Post) -> list[dict[str, str]]:
    """For each picture or video still, a link by the name of each service."""
    stills = [
        item["url"] if item["kind"] == "image" else item.get("preview_url") for item in post.media
    ]
    return [
        {name: start + quote(still, safe="") for name, start in IMAGE_SEARCHES.items()}
        for still in stills
        if still
    ]
