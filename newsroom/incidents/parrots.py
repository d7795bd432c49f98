"""Finding the replies that only repeat another author's post, and so witness nothing."""

from collections.abc import Collection

from classifier.grouping.parroting import parrots
from classifier.labels import Stance
from newsroom.db.bulk import in_values
from newsroom.posts.fetching import post_ids_by_key
from newsroom.posts.models import Post


def find_parrots(posts: Collection[Post]) -> set[int]:
    replies = {post: (post.network, post.reply_to) for post in posts if post.reply_to}
    if not replies:
        return set()
    ids = post_ids_by_key(replies.values())
    stored = Post.objects.filter(in_values("id", ids.values())).only("text", "author", "places")
    parents = {parent.pk: parent for parent in stored}
    return {
        reply.pk
        for reply, key in replies.items()
        if (parent := parents.get(ids.get(key, 0))) and _is_parrot(reply, parent)
    }


def _is_parrot(reply: Post, parent: Post) -> bool:
    if reply.author.casefold() == parent.author.casefold():
        return False
    if any(reply.text[place.start : place.end] not in parent.text for place in reply.found_places):
        return False
    # "We are trapped too" shares its words with the plea that it answers, and must be heard.
    if reply.life_at_risk and reply.stance not in (Stance.SEES, Stance.SECOND_HAND):
        return False
    if reply.media and not reply.has_new_account:
        return False
    new_account = reply.has_new_account if reply.author_created_at else None
    return parrots(reply.text, parent.text, new_account=new_account)
