"""Reading a file as a sequence of posts, for commands that score or train without storing."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from django.utils.translation import gettext as _

from newsroom.formats.unpacking import UnreadableFile
from newsroom.posts.events import Repost, embedded_post
from newsroom.posts.incoming import IncomingPost
from newsroom.sources.files.entries import Layout, ReadEvent, Rejected
from newsroom.sources.files.formats import open_posts
from newsroom.sources.records import encodable


def read_posts(
    path: Path | str, *, labels: bool = True, keep_blank: bool = False, layout: Layout | None = None
) -> Iterator[IncomingPost | Rejected]:
    """Each post of a file in any format, in order, or why it could not be read.

    A repost has its own id and its original's content. `labels=False` ignores label, category and
    reason; `keep_blank` accepts an empty text. Raises `OSError` or `UnreadableFile`.
    """
    with (
        Path(path).open("rb") as file,
        errors_prefixed_with(path),
        open_posts(file, layout or Layout(), labels=labels, keep_blank=keep_blank) as opened,
    ):
        for entry in opened.entries:
            if isinstance(entry, Rejected):
                yield entry
            elif isinstance(entry, ReadEvent) and entry.is_post:
                yield _post(entry, keep_blank)


@contextmanager
def errors_prefixed_with(path: Path | str) -> Iterator[None]:
    """Puts the file's name before the cause of an `UnreadableFile`."""
    try:
        yield
    except UnreadableFile as error:
        error.args = (f"{path}: {error}",)
        raise


def in_batches(
    lines: Iterable[IncomingPost | Rejected], size: int, on_rejected: Callable[[Rejected], None]
) -> Iterator[list[IncomingPost]]:
    batch: list[IncomingPost] = []
    for line in lines:
        if isinstance(line, Rejected):
            on_rejected(line)
            continue
        batch.append(line)
        if len(batch) == size:
            yield batch
            batch = []
    if batch:
        yield batch


def _post(found: ReadEvent, keep_blank: bool) -> IncomingPost | Rejected:
    if not (post := embedded_post(found.event)):
        return Rejected(found.where, _("a repost without the text of its original"))
    if not (keep_blank or post.text.strip()):
        return Rejected(found.where, _('"text" is empty'))
    id = found.event.id if isinstance(found.event, Repost) else post.id
    return replace(post, id=encodable(id), text=encodable(post.text))
