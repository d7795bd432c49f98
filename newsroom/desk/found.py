"""Posts that an editor came across and pasted in."""

import hashlib

from newsroom.accounts.models import User
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Post
from newsroom.posts.storing import store_posts

NETWORK = "found"


def add_found_post(editor: User, text: str, url: str) -> tuple[Post, bool]:
    """The post, and whether it is new. Its source is the name of whoever found it first."""
    id = hashlib.blake2b(f"{url}\n{text}".encode(), digest_size=12).hexdigest()
    found = IncomingPost(text, id=id, network=NETWORK, url=url)
    stored = store_posts([found], source=editor.username, live=True).stored
    return Post.objects.get(network=NETWORK, external_id=id), bool(stored)
