"""Storing a file's entries in batches, and reporting the outcome of every row."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from newsroom.posts.apply_events import apply_events
from newsroom.posts.events import Edit, Repost, embedded_post
from newsroom.posts.fetching import Key, post_ids_by_key, tombstoned_keys
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.storing import BATCH_SIZE, id_clashes, storable
from newsroom.sources.files.entries import Entry, ReadEvent, Rejected, RowLocation, RowNote
from newsroom.sources.labels import Labels, record_labels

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


def batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    batch, length = [], 0
    for entry in entries:
        batch.append(entry)
        length += len(repr(entry))  # a post's list of media, for one, has no limit until stored
        if len(batch) == BATCH_SIZE or length > MAX_BATCH_LENGTH:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch


def import_batch(
    entries: Sequence[Entry], source: str, labels: str = Labels.IGNORED, *, live: bool = False
) -> Imported:
    """Importing a batch again changes nothing, so an interrupted import can simply be rerun."""
    found = [entry for entry in entries if isinstance(entry, ReadEvent)]
    keys = [_key(entry) for entry in found if entry.is_post]
    known = set(post_ids_by_key(keys))
    applied = apply_events([entry.event for entry in found], source=source, live=live)
    originals = {_key(entry) for entry in found if isinstance(entry.event, Repost)}
    report = _BatchReport(
        known, originals - post_ids_by_key(originals).keys(), tombstoned_keys(keys)
    )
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
    if labels:
        counts["verdicts"], notes = record_labels(entries, labels)
        remarks += [Remark(note.where, RowOutcome.NOTE, note.text) for note in notes]
    return Imported(counts, remarks)


def _key(found: ReadEvent) -> Key:
    """Of the post that is stored for it: for a repost, the original."""
    if post := embedded_post(found.event):
        return storable(post.network), storable(post.id)
    assert isinstance(found.event, Repost)
    return found.event.network, found.event.original_id


@dataclass(frozen=True, slots=True)
class _BatchReport:
    known: set[Key]  # before the batch
    missing: set[Key]  # originals of reposts, even after it
    deleted: set[Key]

    def remarks(self, entries: Sequence[Entry]) -> Iterator[Remark]:
        posts = [entry for entry in entries if isinstance(entry, ReadEvent) and entry.is_post]
        # As `apply_events` does, a post itself is stored before a repost can bring it along.
        posts.sort(key=lambda entry: not isinstance(entry.event, IncomingPost))
        first: dict[Key, ReadEvent] = {}
        for post in posts:
            first.setdefault(_key(post), post)
        new = {id(post) for key, post in first.items() if key not in self.known}
        repeated = [post.event for post in posts if id(post) not in new]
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
