"""A desk with millions of posts: a seed is really judged and grouped, and then copied in SQL.

Every index grows row by row, as on a real desk.
"""

import json
import random
from datetime import datetime, timedelta

from django.db import connection, transaction
from django.db.models import Max, Model
from django.test import Client
from django.utils import timezone

from benchmarks.speed.traffic import AUTHORS, records_in
from newsroom.accounts.models import Role, User
from newsroom.api.tokens import issue_token
from newsroom.db.bulk import insert_new, update_rows
from newsroom.db.migrate import ensure_database
from newsroom.desk.board import add_starter_columns
from newsroom.incidents.grouping import group_next_batch
from newsroom.incidents.models import Incident, Report
from newsroom.posts.counting import rebuild_counts
from newsroom.posts.incoming import IncomingPost, Media
from newsroom.posts.models import Annotation, Post, SearchEntry
from newsroom.posts.models.post import BY_SCORE
from newsroom.posts.priority import rank_of
from newsroom.posts.storing import store_posts
from newsroom.rules.models import Mute, QueryMatch
from newsroom.scoring.batches import judge_next_batch
from newsroom.training.models import Pick

SEED, LABELLED = 10_000, 300  # the labelled ones make about one post in a hundred a lead
VERDICTS, MUTES = 50_000, 100
BATCH = 50  # posts that are received together
VIRAL = (77, 2_077, 4_077)  # seeds whose copies all count as duplicates of one post


def fill(posts: int, days: float, editors: int) -> None:
    """Posts arrive evenly over the last `days`."""
    ensure_database()
    step = days * 86_400 / posts
    start = timezone.now() - timedelta(days=days)
    _judge_seed(start, step)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA soft_heap_limit=0")
            cursor.execute("PRAGMA cache_size=-2000000")
            cursor.execute("PRAGMA journal_mode=OFF")
    with transaction.atomic():
        if connection.vendor == "postgresql":
            _execute("SET LOCAL session_replication_role = replica")  # checks no foreign key
        _copy_seed(posts // SEED, start.timestamp(), step)
        users = [User.objects.create(username=f"editor{number}") for number in range(editors)]
        _give_verdicts(users, min(VERDICTS, posts // 20))
        Mute.objects.bulk_create(Mute(author=f"author{number}") for number in range(MUTES))
        if connection.vendor == "postgresql":
            _execute("ANALYZE")  # autovacuum cannot see these rows yet
        rebuild_counts()
    if connection.vendor == "postgresql":
        _execute("VACUUM ANALYZE")
    connection.close()


def log_in() -> str:
    """As JSON: an admin's token, and the session and columns of that admin and of each editor."""
    admin, _ = User.objects.get_or_create(username="admin", defaults={"role": Role.ADMIN})
    users = []
    for user in [admin, *User.objects.filter(username__startswith="editor")]:
        add_starter_columns(user)
        client = Client()
        client.force_login(user)
        users.append(
            [client.session.session_key, [column.filters for column in user.columns.all()]]
        )
    return json.dumps([issue_token(admin, f"benchmark {timezone.now()}"), users])


def _judge_seed(start: datetime, step: float) -> None:
    rng = random.Random(0)
    records = rng.sample(records_in("train.jsonl"), LABELLED)
    records += rng.sample(records_in("test-stream.jsonl.gz"), SEED - LABELLED)
    texts = [record["text"] for record in rng.sample(records, SEED)]
    picture = (Media("image", "http://127.0.0.1:9/picture.jpg"),)
    seeds = [
        IncomingPost(
            text,
            id=str(number),
            author=f"author{number + MUTES}",
            created_at=start + timedelta(seconds=number * step),
            media=picture if rng.random() < 0.1 else (),
        )
        for number, text in enumerate(texts)
    ]
    store_posts(seeds, source="file", live=False)
    while judge_next_batch() or group_next_batch():
        pass
    _execute(
        f"UPDATE posts_post SET received_at = {_time(_received('id', start.timestamp(), step))}"
    )
    times = Post.objects.values_list("id", "priority", "created_at", "received_at")
    update_rows(Post, [{"id": id, "rank": rank_of(*columns)} for id, *columns in times])
    Incident.objects.update(active_at=start)


def _copy_seed(times: int, start: float, step: float) -> None:
    id = f"(id + k * {SEED})"
    received = _time(_received(id, start, step))
    span = SEED * step
    _copy(
        Post,
        times,
        id=id,
        external_id=f"CAST({id} AS text)",
        author=f"'author' || ({id} * 7919 % {AUTHORS})",
        source="'stream'",
        live="true",
        created_at=received,
        received_at=received,
        copy_key=f"CASE WHEN id IN {VIRAL} THEN copy_key ELSE (copy_key / 2) + k * 1000003 END",
        score=f"score * (1 - {id} * 7919 % 1009 / 100000.0)",
        rank=f"rank + k * {span / 3600}",
    )
    post = f"post_id + k * {SEED}"
    _copy(SearchEntry, times, post_id=post)
    _copy(QueryMatch, times, post_id=post)
    incidents = Incident.objects.aggregate(last=Max("id"))["last"]
    later = {
        name: _time(f"{_seconds(column)} + k * {span}")
        for name, column in (("first_at",) * 2, ("last_at",) * 2, ("active_at", "last_at"))
    }
    _copy(
        Incident,
        times,
        id=f"id + k * {incidents}",
        merged_into_id=f"merged_into_id + k * {incidents}",
        best_post_id=f"best_{post}",
        rank=f"rank + k * {span / 3600}",
        **later,
    )
    _copy(
        Report,
        times,
        post_id=post,
        incident_id=f"incident_id + k * {incidents}",
        family=f"family + k * {SEED}",
        at=f"at + k * {span}",
    )


def _copy(model: type[Model], times: int, **changed: str) -> None:
    """`k` numbers the copies from 1."""
    table = model._meta.db_table
    kept = {field.column: f'"{field.column}"' for field in model._meta.fields if field.name != "id"}
    columns = kept | changed
    names = ", ".join(f'"{name}"' for name in columns)
    _execute(f"CREATE TEMPORARY TABLE seed AS SELECT * FROM {table} ORDER BY 1")
    for k in range(1, times):
        _execute(
            f"INSERT INTO {table} ({names}) SELECT {', '.join(columns.values())} "
            f"FROM seed, (SELECT CAST({k} AS bigint) AS k) AS copy"
        )
    _execute("DROP TABLE seed")
    if "id" in changed and connection.vendor == "postgresql":
        _execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")


def _give_verdicts(editors: list[User], count: int) -> None:
    """On most of the best posts but the last hour's. One in fifty gets a second verdict."""
    rng = random.Random(0)
    older = (
        Post.objects.ranked()
        .order_by(*BY_SCORE)
        .values_list("id", "received_at", "lead")[: count * 10 // 9]
    )
    recent = timezone.now() - timedelta(hours=1)
    rows = []
    for id, received_at, lead in older:
        if received_at < recent and rng.random() < 0.9:
            for editor in rng.sample(editors, 2 if rng.random() < 0.02 else 1):
                is_lead = rng.random() < (0.7 if lead else 0.05)
                rows.append(
                    {
                        "created_at": received_at + timedelta(seconds=rng.uniform(5, 1_800)),
                        "post": id,
                        "editor": editor.pk,
                        "verdict": "lead" if is_lead else "noise",
                        "reason": "" if is_lead else rng.choice(["fiction", "past", "", ""]),
                        "model_lead": lead,
                    }
                )
    insert_new(Annotation, sorted(rows, key=lambda row: row["created_at"]))
    drawn = rng.sample(rows, len(rows) // 100)
    Pick.objects.bulk_create(Pick(post_id=row["post"], band=rng.randrange(3)) for row in drawn)


def _received(id: str, start: float, step: float) -> str:
    return f"{start} + {id} / {BATCH} * {BATCH * step}"


def _time(seconds: str) -> str:
    is_sqlite = connection.vendor == "sqlite"
    return f"datetime({seconds}, 'unixepoch')" if is_sqlite else f"to_timestamp({seconds})"


def _seconds(column: str) -> str:
    is_sqlite = connection.vendor == "sqlite"
    return f"strftime('%s', {column})" if is_sqlite else f"extract(epoch FROM {column})"


def _execute(sql: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql)
