"""Storing a file's entries in batches, and reporting the outcome of every row."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy

from newsroom.db.bulk import in_values
from newsroom.formats.messages import Translatable as _
from newsroom.posts.apply_events import apply_events
from newsroom.posts.events import Edit, Repost, embedded_post
from newsroom.posts.fetching import Key, post_ids_by_key
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import Post
from newsroom.posts.storing import BATCH_SIZE, id_clashes, storable
from newsroom.sources.files.entries import Entry, ReadEvent, Rejected, RowLocation, RowNote
from newsroom.sources.former_ids import adopt_former_posts
from newsroom.sources.labels import Labels, record_labels
from newsroom.sources.row_ids import with_free_ids, with_originals, with_whole_ids

MAX_BATCH_LENGTH = 2**25  # characters
# Each post that is read is one of these three.
OUTCOMES = ("stored", "duplicate", "rejected")
# What else a file did to posts that were already there.
EFFECTS = ("edited", "deleted")


class RowOutcome(TextChoices):
    REJECTED = "rejected", gettext_lazy("Rejected")
    DUPLICATE = "duplicate", gettext_lazy("Duplicate")
    NOTE = "note", gettext_lazy("Note")


@dataclass(frozen=True, slots=True)
class Remark:
    where: RowLocation
    finding: RowOutcome
    cause: str


@dataclass(frozen=True, slots=True)
class Imported:
    counts: Counter[str]  # of OUTCOMES and EFFECTS
    remarks: list[Remark]  # in the file's order, and then those about labels
    post_ids: list[int]  # of those that it stored
    verdict_ids: list[int]


def batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    batch, length = [], 0
    for entry in entries:
        batch.append(entry)
        length += _length(entry)
        if len(batch) == BATCH_SIZE or length > MAX_BATCH_LENGTH:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch


def _length(entry: Entry) -> int:
    if isinstance(entry, ReadEvent) and isinstance(post := entry.event, IncomingPost):
        # Its other fields are short, but these have no limit until it is stored.
        rest = (post.media, post.aliases, post.language, post.source)
        return len(post.text) + (len(repr(rest)) if any(rest) else 0)
    return len(repr(entry))


def import_batch(
    entries: Sequence[Entry], source: str, labels: str = Labels.IGNORED, *, live: bool = False
) -> Imported:
    """Importing a batch again changes nothing, so an interrupted import can simply be rerun."""
    adopt_former_posts(entries, source)
    entries = with_originals(with_free_ids(with_whole_ids(entries)))
    found = [entry for entry in entries if isinstance(entry, ReadEvent)]
    keys = [_key(entry) for entry in found if entry.is_post]
    applied = apply_events([entry.event for entry in found], source=source, live=live)
    ids = applied.new_ids | post_ids_by_key(key for key in keys if key not in applied.new_ids)
    originals = {_key(entry) for entry in found if isinstance(entry.event, Repost)}
    erased = Post.objects.filter(in_values("id", ids.values()), deleted_at__isnull=False)
    gone = set(erased.values_list("id", flat=True))
    deleted = {key for key, id in ids.items() if id in gone}
    report = _BatchReport(applied.new_ids.keys(), originals - ids.keys(), deleted)
    remarks = list(report.remarks(entries))
    read = len(keys) + sum(isinstance(entry, Rejected) for entry in entries)
    rejected = sum(remark.finding == RowOutcome.REJECTED for remark in remarks)
    counts = Counter(
        stored=applied.stored,
        duplicate=read - applied.stored - rejected,
        rejected=rejected,
        edited=applied.edited,
        deleted=applied.deleted,
    )
    verdict_ids: list[int] = []
    if labels:
        verdict_ids, notes = record_labels(entries, labels)
        counts["verdicts"] = len(verdict_ids)
        remarks += [Remark(note.where, RowOutcome.NOTE, note.text) for note in notes]
    post_ids = [id for id in applied.new_ids.values() if id not in gone]
    return Imported(counts, remarks, post_ids, verdict_ids)


def _key(found: ReadEvent) -> Key:
    """Of the post that is stored for it: for a repost, the original."""
    if post := embedded_post(found.event):
        return storable(post.network), storable(post.id)
    assert isinstance(found.event, Repost)
    return found.event.network, found.event.original_id


@dataclass(frozen=True, slots=True)
class _BatchReport:
    stored: Collection[Key]  # by the batch
    missing: set[Key]  # originals of reposts, even after it
    deleted: set[Key]

    def remarks(self, entries: Sequence[Entry]) -> Iterator[Remark]:
        posts = [entry for entry in entries if isinstance(entry, ReadEvent) and entry.is_post]
        # As `apply_events` does, a post itself is stored before a repost can bring it along.
        posts.sort(key=lambda entry: not isinstance(entry.event, IncomingPost))
        first: dict[Key, ReadEvent] = {}
        for post in posts:
            first.setdefault(_key(post), post)
        new = {id(post) for key, post in first.items() if key in self.stored}
        repeated = [post.event for post in posts if id(post) not in new and not post.loose_id]
        plain = [post for post in repeated if isinstance(post, IncomingPost) and not post.aliases]
        clashes = set(id_clashes(plain))
        for entry in entries:
            if isinstance(entry, Rejected):
                yield Remark(entry.where, RowOutcome.REJECTED, entry.cause)
            elif isinstance(entry, RowNote):
                yield Remark(entry.where, RowOutcome.NOTE, entry.text)
            elif entry.is_post and (outcome := self._outcome(entry, id(entry) in new, clashes)):
                yield Remark(entry.where, *outcome)

    def _outcome(
        self, post: ReadEvent, new: bool, clashes: set[IncomingPost]
    ) -> tuple[RowOutcome, str] | None:
        key = _key(post)
        if key in self.missing:
            return RowOutcome.REJECTED, _(
                "a repost without its original, which is not stored either"
            )
        if key in self.deleted:
            return RowOutcome.DUPLICATE, _("its author has deleted it")
        if new:
            return None
        if isinstance(post.event, Repost):
            return RowOutcome.DUPLICATE, _("a repost, counted towards its original")
        if isinstance(post.event, Edit):
            return RowOutcome.DUPLICATE, _("a version of a stored post; the newer is kept")
        if post.event in clashes:
            message = _(
                "id {id!r} is already stored with another text, which is kept. "
                'If this is a different post, give it another "id" or "network".'
            )
            return RowOutcome.NOTE, message.format(id=key[1])
        return RowOutcome.DUPLICATE, _("already stored")
