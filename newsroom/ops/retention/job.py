"""When retention runs, and how it leaves the database to those who write."""

import logging
import time
from itertools import chain

from newsroom.jobs.loop import checkpoint
from newsroom.ops.retention.expired_rows import remove_expired_rows
from newsroom.ops.retention.posts import remove_left_over, remove_newly_expired

FIRST_ROUND_SECONDS = 120  # a desk that has just started has a backlog to see to
ROUND_SECONDS = 15 * 60
THOROUGH_EVERY = 96  # rounds: once a day
# SQLite has one writer and no queue. One that waits looks again every tenth of a second.
LEAST_REST_SECONDS = 0.11
LONGEST_REST_SECONDS = 2

logger = logging.getLogger(__name__)


def prune(*, thorough: bool = True) -> int:
    """One round; how many posts went. A thorough one looks again at those that were kept."""
    removed, began = 0, time.monotonic()
    for posts in chain(
        remove_left_over() if thorough else (), remove_newly_expired(), remove_expired_rows()
    ):
        removed += posts
        checkpoint(min(max(time.monotonic() - began, LEAST_REST_SECONDS), LONGEST_REST_SECONDS))
        began = time.monotonic()
    logger.info("Retention removed %d posts", removed, extra={"removed": removed})
    return removed


class RetentionSchedule:
    def __init__(self) -> None:
        self._due, self._rounds = time.monotonic() + FIRST_ROUND_SECONDS, 0

    def run_if_due(self) -> None:
        """A round that fails stays due."""
        if time.monotonic() >= self._due:
            prune(thorough=self._rounds % THOROUGH_EVERY == 0)
            self._due, self._rounds = time.monotonic() + ROUND_SECONDS, self._rounds + 1
