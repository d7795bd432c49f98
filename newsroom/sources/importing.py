"""Storing the posts of a file."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from newsroom.posts.storing import BATCH_SIZE, id_clashes, store_posts
from newsroom.sources.files import Rejected, in_batches, read_posts


@dataclass(slots=True)
class Tally:
    stored: int = 0
    duplicate: int = 0
    rejected: int = 0

    @property
    def read(self) -> int:
        return self.stored + self.duplicate + self.rejected


def import_file(
    path: Path, tally: Tally, *, on_problem: Callable[[str], None], on_batch: Callable[[], None]
) -> None:
    """Adds to `tally` as it goes. Each batch is committed, so an import can simply be rerun."""

    def reject(line: Rejected) -> None:
        tally.rejected += 1
        on_problem(f"{path}: {line}")

    for posts in in_batches(read_posts(path, labels=False), BATCH_SIZE, reject):
        result = store_posts(posts, source=path.name, live=False)
        tally.stored += result.stored
        tally.duplicate += result.duplicate
        for post in id_clashes(posts) if result.duplicate else ():
            on_problem(
                f"{path}: id {post.id!r} is already stored with another text, which is kept. "
                'If this is a different post, give it another "id" or "network".'
            )
        on_batch()
