"""Reading posts from a file, as a stream. `docs/files.md` lists the formats."""

from newsroom.sources.files.entries import Layout, Rejected
from newsroom.sources.files.formats import in_batches, read_posts

__all__ = ["Layout", "Rejected", "in_batches", "read_posts"]
