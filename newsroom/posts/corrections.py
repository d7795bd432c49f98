"""Correcting a post's importance or harm, and undoing that."""

from collections.abc import Collection

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from newsroom.accounts.models import User
from newsroom.db.bulk import update_rows
from newsroom.posts.choices import CORRECTABLE
from newsroom.posts.fetching import lock_posts, posts_by_id, standing_corrections
from newsroom.posts.models import Correction, Post
from newsroom.posts.priority import model_columns, prioritised
from newsroom.web.pushing import Topic, announce


@transaction.atomic
def correct_posts(
    post_ids: Collection[int], editor: User, field: str, value: str
) -> dict[int, Correction]:
    """Set one field on all the posts, and return each correction by post id.

    Repeating a correction, as a retry does, adds nothing. Raises `ValidationError`, which is a
    `PostGone` if retention has removed any of them, and then saves none.
    """
    if value not in CORRECTABLE.get(field, ()):
        known = "; ".join(f"{name}: {', '.join(values)}" for name, values in CORRECTABLE.items())
        raise ValidationError(_("Choose one of these. %s") % known)
    lock_posts(post_ids)
    standing, made = standing_corrections(post_ids), {}
    for id in sorted(set(post_ids)):
        latest = standing.get(id, {}).get(field)
        if latest and (latest.editor_id, latest.value) == (editor.pk, value):
            made[id] = latest
        else:
            made[id] = Correction.objects.create(
                post_id=id, editor=editor, field=field, value=value
            )
    _update_posts(post_ids)
    return made


@transaction.atomic
def undo_correction(correction: Correction, editor: User) -> Correction:
    """Take back one's own correction, so that the one before it, or the model, stands again."""
    if correction.editor_id != editor.pk:
        raise PermissionDenied
    if correction.undoes_id:
        raise ValidationError(_("An undo cannot be undone. Make the correction again."))
    lock_posts([correction.post_id])
    undo, _created = Correction.objects.get_or_create(
        undoes=correction, defaults={"post_id": correction.post_id, "editor": editor}
    )
    _update_posts([correction.post_id])
    return undo


def _update_posts(post_ids: Collection[int]) -> None:
    judged = [model_columns(post) for post in posts_by_id(post_ids) if not post.deleted_at]
    update_rows(Post, prioritised(judged), corrected_at=timezone.now())
    announce(Topic.POSTS)
