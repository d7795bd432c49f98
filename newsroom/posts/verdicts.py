"""Giving and undoing verdicts."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from classifier.labels import Verdict
from newsroom.accounts.models import User
from newsroom.posts.counting import recounting
from newsroom.posts.fetching import lock_posts, standing_verdicts
from newsroom.posts.models import Annotation, Post


def give_verdict(post: Post, editor: User, verdict: str, **details: Any) -> Annotation:
    """`give_verdicts` for one post."""
    return give_verdicts([post], editor, verdict, **details)[post.pk]


@transaction.atomic
def give_verdicts(
    posts: Sequence[Post],
    editor: User,
    verdict: str,
    *,
    category: str = "",
    reason: str = "",
    not_for_us: bool = False,
    ruling: bool = False,
) -> dict[int, Annotation]:
    """Give all the posts one verdict, and return each annotation by post id.

    Repeating a verdict or a ruling, as a retry does, adds nothing. A team lead who changes the
    ruling that settles a post gives a ruling again. Raises `ValidationError`, which is a
    `PostGone` if retention has removed any of them, and then saves none.
    """
    if ruling and not editor.is_team_lead:
        raise PermissionDenied
    if not verdict:
        raise ValidationError(_("Choose a verdict."))
    if verdict == Verdict.NOISE and (category or not_for_us):
        raise ValidationError(_("Only a real incident has a category or is “not for us”."))
    if verdict != Verdict.NOISE and reason:
        raise ValidationError(_("Only noise has a reason."))
    said = {"verdict": verdict, "category": category, "reason": reason, "not_for_us": not_for_us}
    Annotation(**said).clean_fields(exclude=["post", "editor"])
    ids = [post.pk for post in posts]
    lock_posts(ids)
    standing = standing_verdicts(ids)
    last_rulings = {each.post_id: each for each in standing if each.ruling}
    ruled = {id for id, last in last_rulings.items() if last.editor_id == editor.pk}
    given = {
        own.post_id: own
        for own in standing
        if own.editor_id == editor.pk
        and said == {name: getattr(own, name) for name in said}
        and (own.post_id in ruled or not ruling)  # otherwise it has something to overrule
    }
    new = [post for post in posts if post.pk not in given]
    with recounting([post.pk for post in new], only_verdicts=True):
        for post in new:
            given[post.pk] = Annotation.objects.create(
                post=post,
                editor=editor,
                ruling=ruling or (post.pk in ruled and editor.is_team_lead),
                model_name=post.model_name,
                model_score=post.score,
                model_lead=post.lead,
                **said,
            )
    return given


@transaction.atomic
def undo_verdict(annotation: Annotation, editor: User) -> Annotation:
    """Take back one's own verdict, so that one's previous verdict on the post stands again."""
    if annotation.editor_id != editor.pk:
        raise PermissionDenied
    if annotation.undoes_id:
        raise ValidationError(_("An undo cannot be undone. Give the verdict again."))
    with recounting([annotation.post_id], only_verdicts=True):
        undo, _created = Annotation.objects.get_or_create(
            undoes=annotation, defaults={"post_id": annotation.post_id, "editor": editor}
        )
    return undo
