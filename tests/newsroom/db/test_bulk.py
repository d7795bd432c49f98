from datetime import UTC, datetime, timedelta

import pytest

from classifier.labels import Verdict
from newsroom.db.bulk import SQLITE_VALUES, in_values, insert_new, update_rows
from newsroom.posts.models import Post

pytestmark = pytest.mark.both_setups

NOON = datetime(2026, 3, 1, 12, 0, 0, 123456, UTC)
AWKWARD = ["", "NULL", "'; --", '"{a,b}"', "%s ?", "\\", " 火🔥 ", "007"]


def insert(ids):
    rows = [{"external_id": id, "copy_key": -(2**63) + n} for n, id in enumerate(ids)]
    return insert_new(Post, rows, network="x", created_at=NOON, received_at=NOON)


def test_it_counts_only_new_rows_and_keeps_their_order(db):
    ids = [str(number) for number in range(SQLITE_VALUES + 1)]
    assert insert(ids[:3]) == 3
    assert insert([*ids, ids[-1]]) == len(ids) - 3
    assert list(Post.objects.order_by("id").values_list("external_id", flat=True)) == ids


def test_values_of_every_kind_come_back_as_they_went(db):
    insert(AWKWARD)
    rows = [
        {
            "id": post.pk,
            "text": post.external_id,
            "score": [None, 0, 0.1 + 0.2][n % 3],
            "lead": n % 2 == 0,
            "verdict": [Verdict.LEAD, "", Verdict.NOISE][n % 3],
            "attention": bytes(range(n)),
            "phrases": [[post.external_id, n]][: n % 2],
            "scored_at": NOON + timedelta(n) if n else None,
            "lat": None,
        }
        for n, post in enumerate(Post.objects.order_by("id"))
    ]
    for some in (rows[:1], rows):  # of one row, every value is a constant
        assert update_rows(Post, some, model_name="%s") == len(some)
        stored = Post.objects.filter(model_name="%s").order_by("id").values(*rows[0])
        assert [row | {"attention": bytes(row["attention"])} for row in stored] == some


def test_an_update_brings_no_removed_row_back(db):
    assert update_rows(Post, [{"id": 1, "text": "gone"}]) == 0
    assert not Post.objects.exists()


def test_in_values_agrees_with_in(db):
    insert([*AWKWARD, "7"])
    ids = list(Post.objects.values_list("id", flat=True))
    for field, values in [("id", ids[::2]), ("id", []), *(("external_id", [v]) for v in AWKWARD)]:
        found = Post.objects.filter(in_values(field, values)).values_list(field, flat=True)
        assert sorted(found) == sorted(values)
