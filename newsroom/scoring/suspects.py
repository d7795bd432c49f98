"""Finding the post that kills a worker outright, by a segfault, its memory or an endless loop.

A dead worker cannot say which post it was. So the posts of a batch whose lease ran out are judged
in small groups, and those of a group that kills again one at a time. Each is charged with a crash
beforehand, which only a worker that survives takes back.
"""

import faulthandler
from collections.abc import Iterator
from contextlib import contextmanager

from newsroom.posts.models import Post
from newsroom.posts.queue import Claim

GROUP_SIZE = 32
MAX_CRASHES = 2  # one in its group and one alone
STUCK_SECONDS = 300
CAUSE = "The scoring process died or hung each time it judged this post."
STDERR = 2


def line_ups(claim: Claim) -> Iterator[list[int]]:
    """The posts to try together, the least suspected first."""
    uncharged = [id for id, crashes in claim.suspects.items() if not crashes]
    for start in range(0, len(uncharged), GROUP_SIZE):
        yield uncharged[start : start + GROUP_SIZE]
    yield from ([id] for id, crashes in claim.suspects.items() if 0 < crashes < MAX_CRASHES)


def convicted(claim: Claim) -> dict[int, str]:
    """The posts to set aside, each with the cause."""
    return {id: CAUSE for id, crashes in claim.suspects.items() if crashes >= MAX_CRASHES}


@contextmanager
def on_trial(claim: Claim, ids: list[int]) -> Iterator[None]:
    crashes = claim.suspects[ids[0]]
    accused = Post.objects.filter(id__in=ids, lease=claim.lease)
    accused.update(crashes=crashes + 1)
    try:
        yield
    except Exception:  # a full disk, say, which is not the posts' doing
        accused.update(crashes=crashes)
        raise


@contextmanager
def dying_if_stuck() -> Iterator[None]:
    """Turns a hang, even in native code, into a crash, and logs where it was."""
    faulthandler.dump_traceback_later(STUCK_SECONDS, exit=True, file=STDERR)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
