"""Turning the labels of an imported archive into verdicts."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import TextChoices
from django.utils import timezone
from django.utils.translation import gettext_lazy

from classifier.labels import Verdict
from newsroom.accounts.models import archive_editor
from newsroom.db.bulk import insert_new
from newsroom.formats.messages import Translatable as _
from newsroom.incidents.queue import request_grouping
from newsroom.posts.counting import recounting
from newsroom.posts.events import embedded_post
from newsroom.posts.fetching import lock_stored, post_ids_by_key
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Annotation, Post
from newsroom.posts.storing import storable
from newsroom.sources.files.entries import Entry, ReadEvent, RowNote

_VERDICT_FIELDS = ("verdict", "category", "reason")


class Labels(TextChoices):
    IGNORED = "", gettext_lazy("Give no verdicts")
    VERDICTS = "labels", gettext_lazy("Each post's label is its verdict")
    LEADS = "leads", gettext_lazy("Every post without a label is a lead")


@transaction.atomic
def record_labels(entries: Sequence[Entry], labels: str) -> tuple[list[int], list[RowNote]]:
    """For a stored batch. Returns the ids of the new verdicts, and notes for the import report."""
    found = [
        (e.where, p) for e in entries if isinstance(e, ReadEvent) and (p := embedded_post(e.event))
    ]
    ids = post_ids_by_key((storable(post.network), storable(post.id)) for _where, post in found)
    # Locked before they are read, so that retention cannot remove one before its verdict is saved.
    locked = lock_stored(ids.values())
    texts = dict(Post.objects.present().filter(id__in=locked).values_list("id", "text"))
    editor, now = archive_editor(), timezone.now()
    earlier = Annotation.objects.standing().filter(editor=editor, post__in=list(texts))
    standing = {row[0]: row[1:] for row in earlier.values_list("post", *_VERDICT_FIELDS)}
    rows: list[dict[str, Any]] = []
    notes = []
    for where, post in found:
        id = ids.get((storable(post.network), storable(post.id)), 0)
        if id not in texts:
            continue
        if not (values := _verdict_values(post, labels)):
            notes.append(RowNote(where, _('no "label", so it gets no verdict')))
        elif texts[id] != storable(post.text):
            notes.append(
                RowNote(where, _("the stored post has another text, so it gets no verdict"))
            )
        elif standing.get(id) != values:
            if id in standing:
                notes.append(RowNote(where, _("its label replaces one that was imported before")))
            standing[id] = values
            given = {"post": id, "editor": editor.pk, "created_at": now}
            rows.append(given | dict(zip(_VERDICT_FIELDS, values, strict=True)))
    request_grouping({row["post"] for row in rows})
    with recounting({row["post"] for row in rows}):
        insert_new(Annotation, rows)
    new = Annotation.objects.filter(editor=editor, created_at=now, post__in=list(texts))
    return list(new.values_list("id", flat=True)), notes


def _verdict_values(post: IncomingPost, labels: str) -> tuple[str, ...] | None:
    if not (verdict := post.label or (Verdict.LEAD if labels == Labels.LEADS else None)):
        return None
    if verdict == Verdict.NOISE:
        return str(verdict), "", str(post.reason or "")
    return str(verdict), str(post.category or ""), ""
