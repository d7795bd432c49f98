"""CPU time of one poll of each list, on SQLite with a million posts.

Run `python -m benchmarks.lists FOLDER`. An empty folder is filled first, and can be used again.
"""

import json
import os
import random
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from statistics import median

import django

POSTS, DAYS, VERDICTS = 1_000_000, 10, 50_000
SEEDS = 2_000
LISTS = [
    "",
    "hours=1",
    "hours=0",
    "order=newest&show=all",
    "leads=on&order=newest",
    "uncaught=on",
    "category=fire",
    "query=1",
    "show=reviewed",
    "show=disputed&order=newest&hours=0",
    "show=set_aside",
    "source=nowhere",
    "media=on",
    "author=author7&hours=0",
    "q=火事",
    "q=火事&show=all&order=newest&hours=0",
    "q=火&show=all&order=newest&hours=0",
    "q=の&show=all&order=newest&hours=0",
]


def fill() -> None:
    """The demo's texts, stored again and again. One in a hundred is a lead; none has media."""
    from django.conf import settings
    from django.db import connection, transaction
    from django.utils import timezone

    from newsroom.accounts.models import User
    from newsroom.config.database import insert_new
    from newsroom.posts.incoming import IncomingPost
    from newsroom.posts.models import Annotation, Post
    from newsroom.posts.storing import store_posts

    lines = (settings.PACKAGE / "ops" / "demo_posts.jsonl").read_text("utf-8").splitlines()
    texts = [json.loads(line)["text"] for line in lines]
    seeds = [IncomingPost(texts[number % len(texts)], id=str(number)) for number in range(SEEDS)]
    store_posts(seeds, source="stream", live=True)
    Post.objects.update(lane=None, score=0, category="fire")

    start = (timezone.now() - timedelta(days=DAYS)).timestamp()
    received = f"datetime({start} + n * {DAYS * 86_400 / POSTS}, 'unixepoch')"
    varied = {field.column: field.column for field in Post._meta.fields} | {
        "id": "n",
        "external_id": "n",
        "author": "'author' || (n % 50000)",
        "created_at": received,
        "received_at": received,
        "copy_key": "n",
        "score": "(n * 7919 % 100003) / 100003.0",
        "lead": "n * 7919 % 100003 > 99000",
    }
    numbers = (
        f"WITH RECURSIVE numbers(n) AS (SELECT {SEEDS + 1} "
        f"UNION ALL SELECT n + 1 FROM numbers WHERE n < {POSTS})"
    )
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("PRAGMA cache_size=-1000000")
        cursor.execute(
            f"{numbers} INSERT INTO posts_post ({', '.join(varied)}) "
            f"SELECT {', '.join(varied.values())} "
            f"FROM numbers JOIN posts_post ON id = n % {SEEDS} + 1"
        )
        cursor.execute(
            f"{numbers} INSERT INTO posts_searchentry (post_id, terms) "
            f"SELECT n, terms FROM numbers JOIN posts_searchentry ON post_id = n % {SEEDS} + 1"
        )
        cursor.execute(
            "INSERT INTO rules_querymatch (query_id, post_id) "
            "SELECT 1, id FROM posts_post WHERE id % 50 = 0"
        )
        dissenter, *editors = [
            User.objects.create(username=f"editor{number}").pk for number in range(20)
        ]
        chance = random.Random(0)
        best = Post.objects.ranked().values_list("id", "received_at")[:VERDICTS]
        rows = [
            {"post": id, "editor": chance.choice(editors), "verdict": "lead", "created_at": time}
            for id, time in best
            if chance.random() < 0.99
        ]
        dissent = {"verdict": "noise", "editor": dissenter}
        insert_new(Annotation, rows + [row | dissent for row in rows[::1000]])
    connection.close()


def report(name: str, work: Callable[[], object]) -> None:
    times = []
    for _ in range(3):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    print(f"{1000 * median(times):7.0f} ms  {name}", flush=True)


def main() -> None:
    os.environ.update(
        HINOMI_HOME=sys.argv[1], DATABASE_URL="", DJANGO_SETTINGS_MODULE="newsroom.config.settings"
    )
    django.setup()
    from django.http import QueryDict

    from newsroom.config.database import ensure_database
    from newsroom.desk.background import by_same_author
    from newsroom.desk.filters import SelectionForm
    from newsroom.desk.folding import folded_page
    from newsroom.desk.stamps import outdated
    from newsroom.desk.troubles import current_troubles
    from newsroom.posts.models import Post

    ensure_database()
    if not Post.objects.exists():
        fill()
    for filters in LISTS:
        selection = SelectionForm(QueryDict(filters)).selection()
        report(f"/?{filters}", partial(folded_page, selection, 1, 50))
    report("pulse of 300 cards", partial(outdated, dict.fromkeys(range(5_000, 5_300), "")))
    report("banner", current_troubles)
    report("an author's posts", partial(by_same_author, Post.objects.get(pk=5_000)))


if __name__ == "__main__":
    main()
