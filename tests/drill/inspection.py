"""What must be true of a desk after the faults."""

from collections import Counter

from tests.drill.jobs import wait_for


def await_recovery(setup):
    """Until a new post from each direction is scored, and nothing else waits."""
    desk, traffic = setup.desk, setup.traffic
    traffic.send(["復旧の確認"])
    streamed = "%" + traffic.stream("復旧の確認です")
    stored = "SELECT 1 FROM posts_post WHERE external_id LIKE ?"
    wait_for(lambda: desk.sql(stored, streamed), "the live source to catch up")
    for what, waiting in (
        ("scoring", "SELECT 1 FROM posts_post WHERE lane IS NOT NULL LIMIT 1"),
        ("grouping", "SELECT 1 FROM incidents_ungrouped LIMIT 1"),
        ("alerts", "SELECT 1 FROM incidents_alertcheck LIMIT 1"),
    ):
        wait_for(lambda waiting=waiting: not desk.sql(waiting), f"{what} to catch up")


def losses(setup):
    """How often each promise was broken."""
    desk, traffic = setup.desk, setup.traffic
    rows = desk.sql("SELECT external_id, text, score, failure FROM posts_post")
    # A streamed post's id ends with the one that the drill gave it.
    stored = Counter((id.rpartition("/")[2], text) for id, text, *_ in rows)
    verdicts = desk.sql("SELECT id, post_id FROM posts_annotation")
    return {
        "posts lost": len(traffic.acknowledged.items() - stored.keys()),
        "posts stored twice": sum(count > 1 for count in stored.values()),
        "posts not scored": sum(
            score is None and not _is_fatal(text) for _, text, score, _ in rows
        ),
        "fatal posts not set aside": sum(_is_fatal(text) and not why for _, text, _, why in rows),
        "verdicts lost": len(traffic.verdicts.items() - set(verdicts)),
        '"database is locked"': traffic.told_locked + desk.log.count("database is locked"),
    }


def _is_fatal(text):
    return text.endswith(":judge")
