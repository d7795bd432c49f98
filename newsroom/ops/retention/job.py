"""When retention runs, and how it leaves the database to those who write."""

import logging
import time
from itertools import chain, count
from typing import NoReturn

from django.db import connection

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
        time.sleep(min(max(time.monotonic() - began, LEAST_REST_SECONDS), LONGEST_REST_SECONDS))
        began = time.monotonic()
    logger.info("Retention removed %d posts", removed, extra={"removed": removed})
    return removed


def prune_forever() -> NoReturn:
    """For a thread of the scheduler. As a task, it would hold up a worker's whole queue."""
    time.sleep(FIRST_ROUND_SECONDS)
    rounds = count()
    while True:
        try:
            prune(thorough=next(rounds) % THOROUGH_EVERY == 0)
        except Exception:
            logger.exception("Retention failed, and will try again")
        connection.close()
        time.sleep(ROUND_SECONDS)
