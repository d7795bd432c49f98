"""The default run on 5,000 verdicts and 100,000 posts, under `serve`, while live posts come in.

python -m benchmarks.retraining.under_load [SHARED]   (Linux: it reads /proc)
"""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from benchmarks.retraining import desk
from classifier.labels import Example
from classifier.starter.examples import apply_labels, examples_in
from tests.running_desk import RunningDesk, eventually

VERDICTS, LIVE_PER_SECOND, BATCHES_PER_SECOND = 5_000, 100, 2


def main() -> None:
    options = desk.parser_for(__doc__).parse_args()
    posts = options.shared / "posts"
    background = desk.texts_in(posts / "background.jsonl.gz", options.seed)
    verdicts = [*examples_in(posts / "train.jsonl"), *apply_labels(background)[0]][:VERDICTS]
    with TemporaryDirectory() as folder:
        os.environ.update(DATABASE_URL="", REDIS_URL="", HINOMI_PLACE_FILE_URLS="")
        running = RunningDesk(Path(folder))
        os.environ["HINOMI_HOME"] = str(running.home)
        os.environ["DJANGO_SETTINGS_MODULE"] = "newsroom.config.settings"
        django.setup()
        fill(verdicts, background)
        try:
            running.start()
            measure(running, desk.texts_in(posts / "test-stream.jsonl.gz", options.seed))
        finally:
            running.stop()


def fill(verdicts: Sequence[Example], stream: Sequence[str]) -> None:
    from newsroom.db.migrate import ensure_database
    from newsroom.incidents.models import Ungrouped
    from newsroom.posts.incoming import IncomingPost
    from newsroom.posts.models import Post
    from newsroom.posts.storing import store_posts
    from newsroom.sources.files.entries import ReadEvent, RowLocation
    from newsroom.sources.importing import batches, import_batch
    from newsroom.sources.labels import Labels

    ensure_database()
    labelled = (
        ReadEvent(
            RowLocation(n), IncomingPost(e.text, id=f"v{n}", label=e.verdict, category=e.category)
        )
        for n, e in enumerate(verdicts)
    )
    for batch in batches(labelled):
        import_batch(batch, "archive", Labels.VERDICTS)
    store_posts([IncomingPost(t, id=f"s{n}") for n, t in enumerate(stream)], source="", live=False)
    # A run reads only their texts, so the desk is spared judging and grouping them first.
    Post.objects.update(lane=None)
    Ungrouped.objects.all().delete()


def measure(running: RunningDesk, texts: Sequence[str]) -> None:
    from newsroom.posts.incoming import IncomingPost
    from newsroom.posts.models import Post
    from newsroom.posts.storing import store_posts
    from newsroom.training.runs import request_run

    live = (IncomingPost(text, id=str(id)) for id, text in zip(count(), cycle(texts)))
    waiting = Post.objects.filter(lane__isnull=False)
    store_posts([IncomingPost("火事になったら困る"), *islice(live, 200)], source="", live=False)
    eventually(lambda: not waiting.exists(), "the worker to load its model and parser", 1)

    run, worker, started = request_run(None), running.parts()["training"], time.monotonic()
    child, peak, cpu = 0, 0.0, 0.0
    for batch in count(1):
        store_posts([*islice(live, LIVE_PER_SECOND // BATCHES_PER_SECOND)], source="", live=True)
        with suppress(OSError, ValueError, IndexError):  # the run's process is not there
            child = child or _child_of(worker)
            peak, cpu = _used_by(child)
        run.refresh_from_db()
        if not run.is_open:
            break
        if batch % 60 == 0:
            print(f"{run.duration}: {run.progress:.0%}, {run.seconds_left} s left", file=sys.stderr)
        time.sleep(max(started + batch / BATCHES_PER_SECOND - time.monotonic(), 0))
    rate = Post.objects.filter(live=True).count() / (time.monotonic() - started)
    eventually(lambda: not waiting.exists(), "the last posts", 1)
    times = Post.objects.filter(live=True).values_list("received_at", "scored_at")
    waits = sorted((scored - received).total_seconds() for received, scored in times if scored)
    print(f"{run.state} {run.failure} in {run.duration}: {cpu:.0f} CPU-s, {peak:.2f} GB at most")
    print(
        f"{len(waits):,} live posts at {rate:.0f} a second waited {waits[len(waits) // 2]:.1f} s"
        f" (median), {waits[len(waits) * 99 // 100]:.1f} s (99%), {waits[-1]:.1f} s (longest)"
    )
    print(f"load average {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores")


def _child_of(worker: int) -> int:
    return int(subprocess.run(["pgrep", "-P", str(worker)], capture_output=True).stdout)


def _used_by(child: int) -> tuple[float, float]:
    """Peak memory in GB, and CPU-seconds."""
    status = Path(f"/proc/{child}/status").read_text()
    ticks = Path(f"/proc/{child}/stat").read_text().split()[13:15]
    peak = int(status.split("VmHWM:")[1].split()[0]) / 2**20
    return peak, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


if __name__ == "__main__":
    main()
