"""What is kept of an import, from a page or a command: its counts, its report and its posts."""

from django.db import transaction
from django.db.models import F

from newsroom.db.bulk import insert_new
from newsroom.formats.messages import in_every_language
from newsroom.posts.fetching import lock_stored
from newsroom.posts.storing import storable
from newsroom.sources.importing import Imported
from newsroom.sources.models import ImportedPost, ImportedVerdict, Upload, UploadRemark


@transaction.atomic
def record_batch(upload: Upload, imported: Imported) -> None:
    places = wordings([str(remark.where) for remark in imported.remarks])
    causes = wordings([remark.cause for remark in imported.remarks])
    remarks = [
        {"finding": remark.finding.value, "translations": {"where": where, "cause": cause}}
        for remark, where, cause in zip(imported.remarks, places, causes, strict=True)
    ]
    insert_new(UploadRemark, remarks, upload=upload.pk)
    posts = [{"post": id} for id in lock_stored(imported.post_ids)]
    insert_new(ImportedPost, posts, upload=upload.pk)
    insert_new(ImportedVerdict, [{"verdict": id} for id in imported.verdict_ids], upload=upload.pk)
    counts = {name: F(name) + count for name, count in imported.counts.items()}
    Upload.objects.filter(pk=upload.pk).update(**counts)


def wordings(texts: list[str]) -> list[dict[str, str]]:
    """In every language, since anyone may read the report."""
    return [
        {language: storable(str(text)) for language, text in wording.items()}
        for wording in in_every_language(texts)
    ]
