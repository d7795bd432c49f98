"""Giving a verdict and taking it back."""

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from classifier.labels import Verdict
from newsroom.accounts.models import User
from newsroom.posts.counting import recounting
from newsroom.posts.fetching import standing_verdicts
from newsroom.posts.models import Annotation, Post


@transaction.atomic
def give_verdict(
    post: Post,
    editor: User,
    verdict: str,
    *,
    category: str = "",
    reason: str = "",
    not_for_us: bool = False,
    ruling: bool = False,
) -> Annotation:
    """Raises `ValidationError`. Saying the same again, as a retry does, adds nothing."""
    if ruling and not editor.is_team_lead:
        raise PermissionDenied
    if not verdict:
        raise ValidationError(_("Choose a verdict."))
    if verdict == Verdict.NOISE and (category or not_for_us):
        raise ValidationError(_("Only a real incident has a category or is “not for us”."))
    if verdict != Verdict.NOISE and reason:
        raise ValidationError(_("Only noise has a reason."))
    said = {
        "verdict": verdict,
        "category": category,
        "reason": reason,
        "not_for_us": not_for_us,
        "ruling": ruling,
    }
    annotation = Annotation(
        post=post,
        editor=editor,
        model_name=post.model_name,
        model_score=post.score,
        model_lead=post.lead,
        **said,
    )
    annotation.clean_fields(exclude=["post", "editor"])
    # A ruling is repeated in order to overrule a later one, so it always counts.
    for earlier in () if ruling else standing_verdicts([post.pk]):
        if earlier.editor == editor and said == {name: getattr(earlier, name) for name in said}:
            return earlier
    with recounting([post.pk]):
        annotation.save()
    return annotation


@transaction.atomic
def undo_verdict(annotation: Annotation, editor: User) -> Annotation:
    """Take back one's own verdict, so that one's previous verdict on the post stands again."""
    if annotation.editor_id != editor.pk:
        raise PermissionDenied
    if annotation.undoes_id:
        raise ValidationError(_("An undo cannot be undone. Give the verdict again."))
    with recounting([annotation.post_id]):
        undo, _created = Annotation.objects.get_or_create(
            undoes=annotation, defaults={"post_id": annotation.post_id, "editor": editor}
        )
    return undo
