"""Verification, permission for pictures, and contact with authors."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from newsroom.accounts.models import User
from newsroom.db.bulk import in_values, with_related
from newsroom.db.prepared import prepared_objects
from newsroom.incidents.counting import snapshot
from newsroom.incidents.models import (
    Contact,
    GroupingLock,
    Permission,
    Report,
    Verification,
    VerificationChange,
)
from newsroom.incidents.post_facts import author_hash_of, read_post_facts
from newsroom.incidents.recounting import recount
from newsroom.incidents.tally import Standing
from newsroom.posts.models import Post

FALSE = "false"


class AlreadyContacted(ValidationError):
    """A colleague has written to this person."""


@transaction.atomic
def verify(post: Post, editor: User, **found: str) -> Verification:
    """Set any of `state`, `note`, `permission` and `credit`. Raises `ValidationError`."""
    GroupingLock.acquire()
    record = Verification.objects.filter(post=post).first() or Verification(post=post)
    before = record.findings()
    for name, value in before.items():
        setattr(record, name, found.get(name, value))
    if record.findings() == before:
        return record
    record.editor = editor
    record.full_clean()
    if record.permission == Permission.GRANTED and not record.credit:
        raise ValidationError(_("Say how the pictures are to be credited."))
    record.save()
    VerificationChange.objects.create(post=post, editor=editor, **record.findings())
    if record.state != before["state"]:
        _propagate_to_copies(post, record.state)
    return record


def _propagate_to_copies(post: Post, state: str) -> None:
    original = Report.objects.filter(post=post).values("original_post_id")
    near = Report.objects.filter(original_post_id__in=original).values_list("post", flat=True)
    copies = Post.objects.filter(Q(copy_key=post.copy_key) | Q(id__in=list(near)))
    Post.objects.filter(pk=post.pk).update(verification=state)
    copies.exclude(checked__state__gt="").update(verification="")
    ids = list(copies.values_list("id", flat=True))
    before = snapshot(set(ids))
    # A false post's claim is in its report, so lifting the mark means reading the post again.
    marked = Report.objects.filter(post__in=copies, claim=Standing.FALSE)
    for id, facts in read_post_facts(list(marked.values_list("post", flat=True))).items():
        Report.objects.filter(post=id).update(claim=facts.claim)
    mark_copies_false(ids)
    recount({entry.incident for entry in before.entries}, changed=before)


def mark_copies_false(post_ids: Collection[int]) -> None:
    """Mark those of the posts that copy a false one, unless they were checked themselves.

    A near-copy must also be the later of the two: a real plea is not made false by its imitators.
    """
    found_false = Verification.objects.filter(state=FALSE)
    if not found_false.exists():
        return
    posts = Post.objects.filter(in_values("id", post_ids))
    # Not as subqueries, which PostgreSQL runs again for every post when its statistics are stale.
    copied = found_false.filter(post__copy_key__in=set(posts.values_list("copy_key", flat=True)))
    copying = Q(copy_key__in=set(copied.values_list("post__copy_key", flat=True)))
    reports = Report.objects.filter(in_values("post", post_ids))
    originals = reports.values("original_post_id")
    origins = found_false.filter(post__report__original_post_id__in=originals)
    for original, at in origins.values_list("post__report__original_post_id", "post__report__at"):
        copying |= Q(report__original_post_id=original, report__at__gte=at, denies=False)
    posts.filter(copying).exclude(checked__state__gt="").update(verification=FALSE)
    markable = reports.exclude(claim__in=[Standing.WITHDRAWN, Standing.FALSE])
    marked = list(posts.filter(verification=FALSE).values_list("id", flat=True))
    markable.filter(post__in=marked).update(claim=Standing.FALSE)


def contacts_by_post(posts: Collection[Post]) -> dict[int, list[Contact]]:
    """Every contact with each post's author, about any post, oldest first."""
    authors = {post.pk: author_hash_of(post) for post in posts}
    known = [author for author in authors.values() if author]
    contacts = with_related(_contacts(authors, known), "editor")
    return {
        id: [c for c in contacts if c.post_id == id or (author and c.author_hash == author)]
        for id, author in authors.items()
    }


@prepared_objects
def _contacts(post_ids: Collection[int], authors: Collection[int]) -> QuerySet[Contact]:
    found = Contact.objects.filter(in_values("post", post_ids) | in_values("author_hash", authors))
    return found.order_by("id")


@transaction.atomic
def record_contact(post: Post, editor: User, *, anyway: bool = False) -> Contact:
    """Raises `AlreadyContacted` if a colleague last wrote to the author, unless `anyway`."""
    GroupingLock.acquire()  # two editors who press at once must not both be first
    latest = next(reversed(contacts_by_post([post])[post.pk]), None)
    if latest and latest.editor != editor and not anyway:
        when = f"{timezone.localtime(latest.created_at):%Y-%m-%d %H:%M}"
        message = _("%(editor)s already contacted this person at %(time)s.")
        raise AlreadyContacted(message % {"editor": latest.editor.username, "time": when})
    if latest and (latest.editor_id, latest.post_id) == (editor.pk, post.pk):
        return latest
    return Contact.objects.create(post=post, author_hash=author_hash_of(post), editor=editor)
