"""Undoing an import: its posts and verdicts go, apart from posts that editors have worked on."""

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, ForeignObjectRel, OuterRef, Q, QuerySet

from newsroom.audit.log import record
from newsroom.audit.models import AuditAction
from newsroom.db.bulk import in_values
from newsroom.incidents.models import GroupingLock, Note, Report
from newsroom.incidents.queue import request_grouping
from newsroom.incidents.recounting import recount
from newsroom.jobs.leases import RELEASED
from newsroom.posts.counting import recounting
from newsroom.posts.erasing import erase_posts
from newsroom.posts.fetching import lock_stored
from newsroom.posts.models import Annotation, Post
from newsroom.posts.verdicts import undo_verdict
from newsroom.sources.models import Upload

BATCH_SIZE = 500  # verdicts and grouping wait for one
VERDICT_BATCH_SIZE = 50
_NOT_WORK = ("posts.Annotation", "desk.Presence")  # an import gives verdicts too


@transaction.atomic
def request_undo(upload: Upload) -> None:
    """The importer carries it out. Asking twice changes nothing."""
    undoable = Upload.objects.filter(pk=upload.pk, stage__in=Upload.UNDOABLE)
    if undoable.update(stage=Upload.Stage.UNDOING, failures={}, crashes=None, **RELEASED):
        record(AuditAction.IMPORT_UNDONE, upload.name)


@transaction.atomic
def undo_batch(upload: Upload) -> bool:
    """False once nothing is left."""
    GroupingLock.acquire()
    if ids := list(upload.imported_posts.values_list("post", flat=True)[:BATCH_SIZE]):
        # An erased post's row is all that keeps it from being imported again.
        posts = Post.objects.present().filter(in_values("id", lock_stored(ids)))
        kept = set(posts.filter(_worked_on(upload)).values_list("id", flat=True))
        going = [id for id in posts.values_list("id", flat=True) if id not in kept]
        upload.imported_posts.filter(in_values("post", ids)).delete()
        _remove(going)
        counts = {"removed": F("removed") + len(going), "kept": F("kept") + len(kept)}
        Upload.objects.filter(pk=upload.pk).update(**counts)
        return True
    verdicts = list(upload.imported_verdicts.select_related("verdict__editor")[:VERDICT_BATCH_SIZE])
    for each in verdicts:
        undo_verdict(each.verdict, each.verdict.editor)
        each.delete()
    return bool(verdicts)


def _worked_on(upload: Upload) -> Q:
    """A row that names both the post and a user is work, so later tables count by themselves."""
    verdicts = Annotation.objects.filter(post=OuterRef("pk")).exclude(imported__upload=upload)
    notes = Note.objects.filter(
        incident=OuterRef("incident"), editor__isnull=False, created_at__gte=upload.created_at
    )
    reports = Report.objects.filter(Q(fixed=True) | Exists(notes), post=OuterRef("pk"))
    work = Q(Exists(verdicts)) | Q(Exists(reports))
    for relation in Post._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and _names_a_user(relation):
            rows: QuerySet = relation.field.model._base_manager.all()
            work |= Q(Exists(rows.filter(**{relation.field.name: OuterRef("pk")})))
    return work


def _names_a_user(relation: ForeignObjectRel) -> bool:
    table = relation.field.model._meta
    # An incident has an assignee and a best post, and outlives both.
    is_about_the_post = not relation.field.null and table.label not in _NOT_WORK
    related = (field.related_model for field in table.fields if field.related_model)
    return is_about_the_post and any(m._meta.label == settings.AUTH_USER_MODEL for m in related)


def _remove(ids: list[int]) -> None:
    posts = Post.objects.filter(in_values("id", ids))
    reports = Report.objects.filter(in_values("post", ids))
    incidents = set(reports.values_list("incident", flat=True))
    erase_posts(posts)  # so that whoever keeps something made from them drops it
    with recounting(ids):
        # Their only verdicts are this import's own labels.
        Annotation._base_manager.filter(in_values("post", ids)).delete()
        posts.only("id").delete()
    copies = Report.objects.filter(in_values("original_post_id", ids))
    request_grouping(copies.values_list("post", flat=True))
    recount(incidents)
