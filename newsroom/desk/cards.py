"""A post as one editor sees it."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Prefetch, prefetch_related_objects

from newsroom.accounts.models import User
from newsroom.desk.highlighting import Run, highlight
from newsroom.posts.choices import PHRASE_KINDS
from newsroom.posts.models import Annotation, Post
from newsroom.rules.models import QueryMatch


@dataclass(frozen=True)
class Card:
    post: Post
    queries: list[str]
    own: Annotation | None
    others: list[Annotation]

    @property
    def runs(self) -> list[Run]:
        return highlight(self.post)

    @property
    def percent(self) -> int:
        return int(100 * (self.post.score or 0))

    @property
    def phrases(self) -> list[tuple[str, str]]:
        """What each phrase in the text is, and how it is written there."""
        text = self.post.text
        found = [(str(PHRASE_KINDS[kind]), text[a:b]) for kind, a, b in self.post.phrases]
        return list(dict.fromkeys(found))


def cards_for(posts: Sequence[Post], editor: User) -> list[Card]:
    """Two database queries, however many posts."""
    prefetch_related_objects(
        posts,
        Prefetch("query_matches", QueryMatch.objects.select_related("query").order_by("query")),
        Prefetch(
            "annotations", Annotation.objects.standing().select_related("editor").order_by("id")
        ),
    )
    cards = []
    for post in posts:
        standing = {verdict.editor_id: verdict for verdict in post.annotations.all()}
        own = standing.pop(editor.pk, None)
        queries = [match.query.name for match in post.query_matches.all()]
        cards.append(Card(post, queries, own, list(standing.values())))
    return cards
