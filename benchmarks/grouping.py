"""How well and how fast posts are grouped into incidents, through the real scorer.

python -m benchmarks.grouping [morning | evening | night | test | quake-day] [--packaged] [--show]

Tune on `morning`, `evening` and `night`. Of `test`, look at the totals only.
"""

import argparse
import csv
import os
import random
import time
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from newsroom.posts.incoming import IncomingPost

DATA = Path(__file__).with_name("data")
SHARED = Path(__file__).parent.parent.parent / "shared"
DAY = datetime(2024, 6, 3, tzinfo=UTC)
BACKGROUND_POSTS = {"morning": 2_000, "evening": 10_000, "night": 5_000, "test": 10_000}
BATCH_SIZE = 256


def scenario(name: str) -> tuple[list[IncomingPost], dict[str, str]]:
    """Its posts among real ones, in time order, and the true incident of each of its own."""
    with (DATA / f"grouping-{name}.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    posts, truth = [], {}
    for number, row in enumerate(rows):
        hours, minutes = map(int, row["time"].split(":"))
        at = DAY + timedelta(hours=hours, minutes=minutes)
        posts.append(IncomingPost(row["text"], f"s{number}", created_at=at, author=row["author"]))
        truth[f"s{number}"] = row["incident"]
    times = [post.created_at or DAY for post in posts]
    start, end, rng = min(times), max(times), random.Random(0)
    file_name = "test-stream.jsonl.gz" if name == "test" else "background.jsonl.gz"
    for number, post in enumerate(islice(read(file_name), BACKGROUND_POSTS[name])):
        at = start + rng.random() * (end - start)
        posts.append(IncomingPost(post.text, f"b{number}", created_at=at))
    return sorted(posts, key=lambda post: post.created_at or DAY), truth


def read(name: str) -> Iterable[IncomingPost]:
    from newsroom.sources.files import read_posts

    return (post for post in read_posts(SHARED / "posts" / name) if isinstance(post, IncomingPost))


def run(posts: list[IncomingPost]) -> None:
    from newsroom.incidents.grouping import group_next_batch
    from newsroom.posts.storing import store_posts
    from newsroom.scoring.batches import judge_next_batch
    from newsroom.scoring.judge import current_judge

    current_judge()
    seconds: Counter[str] = Counter()
    done: Counter[str] = Counter()
    for start in range(0, len(posts), BATCH_SIZE):
        store_posts(posts[start : start + BATCH_SIZE], source="benchmark", live=True)
        for step, work in (("Scoring", judge_next_batch), ("Grouping", group_next_batch)):
            began = time.process_time()
            done[step] += sum(iter(work, 0))
            seconds[step] += time.process_time() - began
    for step, count in done.items():
        print(
            f"{step}: {count:,} posts in {seconds[step]:.1f} CPU-s, {count / seconds[step]:,.0f}/s"
        )


def pairwise(pairs: Iterable[tuple[Hashable, Hashable]]) -> str:
    """Of each post's true and found incident."""
    both = list(pairs)

    def links(groups: Iterable[Hashable]) -> int:
        return sum(size * (size - 1) // 2 for size in Counter(groups).values())

    right, true, found = links(both), links(t for t, _ in both), links(f for _, f in both)
    return (
        f"precision {right / found:.3f}, recall {right / true:.3f}, "
        f"F1 {2 * right / (true + found):.3f}"
    )


def report(truth: dict[str, str], show: bool) -> None:
    from newsroom.incidents.models import Incident, Report

    found = dict(Report.objects.values_list("post__external_id", "incident"))
    listed = Incident.objects.listed()
    print(f"{listed.count():,} incidents of {len(found):,} posts")
    if truth:
        taken = truth.keys() & found.keys()
        print(f"Written: {len(truth)} posts of {len(set(truth.values()))} incidents")
        print(f"The scorer passed on {len(taken)} of them, and {len(found) - len(taken)} others")
        # A post that the scorer missed is alone, and so should each background post be.
        every = ((truth.get(id, id), found.get(id, id)) for id in {*truth, *found})
        print("End to end:", pairwise(every))
        print("Of the posts passed on:", pairwise((truth.get(id, id), found[id]) for id in found))
        print("Of the written posts:", pairwise((truth[id], found.get(id, id)) for id in truth))
    else:
        print("By category:", dict(Counter(listed.values_list("category", flat=True))))
        for incident in listed.order_by("-posts")[:8]:
            print(f"  {incident.posts:5} {incident.headline}")
    if show:
        members = defaultdict(list)
        for each in Report.objects.select_related("post", "incident").order_by("at"):
            members[each.incident].append(each.post)
        for incident, posts in members.items():
            print(incident.headline)
            for post in posts:
                places = [place["name"] for place in post.places]
                print("   ", truth.get(post.external_id, "-"), post.category, post.text, places)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=[*BACKGROUND_POSTS, "quake-day"], nargs="?", default="test")
    parser.add_argument("--packaged", action="store_true", help="without the two place files")
    parser.add_argument("--show", action="store_true", help="list every incident's posts")
    options = parser.parse_args()
    with TemporaryDirectory() as home:
        os.environ.update(HINOMI_HOME=home, DATABASE_URL="", REDIS_URL="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "newsroom.config.settings"
        django.setup()
        from django.core.management import call_command

        call_command("migrate", verbosity=0)
        if not options.packaged:
            files = ("localgovjp-utf8.csv", "ksj-station-N02.csv")
            call_command("load_places", *(SHARED / "reference" / name for name in files))
        if options.what == "quake-day":
            posts = [replace(post, lat=None, lon=None) for post in read("quake-day.jsonl.gz")]
            truth: dict[str, str] = {}
        else:
            posts, truth = scenario(options.what)
        run(posts)
        report(truth, options.show)


if __name__ == "__main__":
    main()
