"""The baseline of `throughput`: the usual design, in which each post is a Celery task.

It is given every advantage that the design allows: Hinomi's own storing in lists, scorer and
grouping, the same database and broker, a warm worker on each core, and no HTTP.
"""

import subprocess
import sys
import time
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import Any

from benchmarks.speed import traffic
from benchmarks.speed.desk import WARM_UP_TEXT
from newsroom.jobs.celery import app

QUEUE = "one-by-one"
SECONDS = 6
# Enough that no worker idles, and so few that the embedded broker's folder stays quick to list.
BATCH_SIZE = MAX_WAITING = 50
WORKERS = 2


@cache
def warm_judge() -> Any:
    from newsroom.scoring.judge import current_judge

    judge = current_judge()
    judge.judge([WARM_UP_TEXT], explain=True)
    return judge


@app.task(name="one_by_one.judge_post", queue=QUEUE)
def judge_post(post_id: int) -> None:
    from django.db import transaction

    from newsroom.incidents.grouping import group_next_batch
    from newsroom.incidents.queue import group_judged
    from newsroom.posts.models import Post
    from newsroom.rules.models import QueryMatch
    from newsroom.scoring.batches import columns_of

    post = Post.objects.filter(id=post_id)
    [finding] = warm_judge().judge([post.values_list("text", flat=True).get()])
    with transaction.atomic():
        post.update(lane=None, **columns_of(finding))
        for query in finding.matches:
            QueryMatch.objects.create(post_id=post_id, query_id=query)
    if finding.judgement.verdict != "noise" or finding.judgement.lead:
        group_judged([post_id])
        group_next_batch()


def work() -> None:
    import django

    django.setup()
    warm_judge()
    print("ready", flush=True)
    options = "--pool=solo --prefetch-multiplier=4 --without-gossip --without-mingle"
    app.start(["--quiet", "worker", f"--queues={QUEUE}", *options.split()])


def print_rates() -> None:
    """For the shell of a desk that is not running. Prints the rates of the stream and the quake."""
    command = [sys.executable, "-W", "ignore", "-m", __name__]
    workers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(WORKERS)]
    try:
        for worker in workers:
            assert worker.stdout.readline(), "A worker failed to start"
        _rate(islice(traffic.leads(), BATCH_SIZE))
        print(_rate(traffic.stream()), _rate(traffic.quake_day()))
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()


def _rate(posts: Iterable[traffic.Record]) -> float:
    from newsroom.api.endpoints.ingest import store_items
    from newsroom.posts.models import Post

    waiting = Post.objects.filter(lane__isnull=False)
    lists, sent, began = traffic.batched(posts, BATCH_SIZE), 0, 0.0
    for batch in lists:
        began = began or time.monotonic()
        store_items(batch, source="benchmark", live=False)
        for post_id in Post.objects.order_by("-id").values_list("id", flat=True)[: len(batch)]:
            judge_post.delay(post_id)
        sent += len(batch)
        while waiting.count() > MAX_WAITING:
            time.sleep(0.03)
        if time.monotonic() > began + SECONDS:
            break
    while waiting.exists():
        time.sleep(0.03)
    return sent / (time.monotonic() - began)


if __name__ == "__main__":
    work()
