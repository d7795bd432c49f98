"""How well and how fast posts are grouped into incidents, through the real scorer.

python -m benchmarks.grouping [SCENARIO | quake-day] [--packaged] [--show] [--weights FILE]

Develop against `written` and `case`. Of `held-out` and `named`, look at the totals only.
"""

import argparse
import csv
import json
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
from typing import Any

import django

from classifier.grouping import network
from newsroom.posts.incoming import IncomingPost, Media

DATA = Path(__file__).with_name("data")
SHARED = Path(__file__).parent.parent.parent / "shared"
DAY = datetime(2024, 6, 3, tzinfo=UTC)
# Each scenario's file, and the file and number of the real posts that it is mixed into.
SCENARIOS = {
    "written": (SHARED / "posts/written-evening.jsonl", "background.jsonl.gz", 3_000),
    "case": (SHARED / "cases/evening.jsonl", "background.jsonl.gz", 0),
    "held-out": (DATA / "held-out-evening.jsonl", "test-stream.jsonl.gz", 3_000),
    "named": (DATA / "grouping-test.tsv", "test-stream.jsonl.gz", 10_000),
}
BATCH_SIZE = 256
NEWSWORTHY, FIRST = 2, 20  # a story's grade, and the incidents that an editor sees at once

Row = dict[str, Any]


def rows_in(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as file:
        if path.suffix == ".jsonl":
            return list(map(json.loads, file))
        return [
            row | {"story": row["incident"], "minute": 60 * int(hours) + int(minutes)}
            for row in csv.DictReader(file, delimiter="\t")
            for hours, minutes in [row["time"].split(":")]
        ]


def scenario(name: str) -> tuple[list[IncomingPost], dict[str, Row]]:
    """Its posts among real ones, in time order, and the row of each that has a story."""
    path, background, count = SCENARIOS[name]
    posts, told = [], {}
    for number, row in enumerate(rows_in(path)):
        id = row.get("id", f"s{number}")
        kind = row.get("media") or row.get("media_kind")
        post = IncomingPost(
            row["text"],
            id,
            created_at=DAY + timedelta(minutes=row.get("minute", -row.get("minutes_ago", 0))),
            author=row["author"],
            reply_to=row.get("reply_to") or "",
            media=(Media(kind, f"https://example.com/{id}"),) if kind else (),
        )
        posts.append(post)
        if row["story"]:
            told[id] = row
    times = [post.created_at or DAY for post in posts]
    start, end, rng = min(times), max(times), random.Random(0)
    for number, post in enumerate(islice(read(background), count)):
        at = start + rng.random() * (end - start)
        posts.append(IncomingPost(post.text, f"real-{number}", created_at=at))
    return sorted(posts, key=lambda post: post.created_at or DAY), told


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


def report(told: dict[str, Row], show: bool) -> None:
    from newsroom.incidents.models import Incident, Report

    truth = {id: row["story"] for id, row in told.items()}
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
        report_news(told, found, list(listed.order_by("-rank", "-id").values_list("id", flat=True)))
    else:
        print("By category:", dict(Counter(listed.values_list("category", flat=True))))
        for incident in listed.order_by("-posts")[:8]:
            print(f"  {incident.posts:5} {incident.headline}")
    if show:
        members = defaultdict(list)
        for each in Report.objects.select_related("post", "incident").order_by(
            "-incident__rank", "at"
        ):
            members[each.incident].append(each.post)
        for incident, posts in members.items():
            print(incident.importance, incident.headline)
            for post in posts:
                places = [place["name"] for place in post.places]
                print("   ", truth.get(post.external_id, "-"), post.category, post.text, places)


def report_news(told: dict[str, Row], found: dict[str, int], ranked: list[int]) -> None:
    """An incident shows the story that most of its posts are of."""
    news = {
        row["story"] for row in told.values() if (row.get("story_importance") or 0) >= NEWSWORTHY
    }
    stories: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for id, incident in found.items():
        stories[incident][told[id]["story"] if id in told else id] += 1
    shown = {stories[incident].most_common(1)[0][0] for incident in ranked[:FIRST]}
    if news:
        print(f"Newsworthy stories in the first {FIRST}: {len(news & shown)} of {len(news)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=[*SCENARIOS, "quake-day"], nargs="?", default="named")
    parser.add_argument("--packaged", action="store_true", help="without the two place files")
    parser.add_argument("--show", action="store_true", help="list every incident's posts")
    parser.add_argument("--weights", type=Path, default=network.WEIGHTS, help="of another fit")
    options = parser.parse_args()
    network.WEIGHTS = options.weights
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
            told: dict[str, Row] = {}
        else:
            posts, told = scenario(options.what)
        run(posts)
        report(told, options.show)


if __name__ == "__main__":
    main()
