import importlib
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from newsroom.desk.board import MAX_COLUMNS, add_column
from newsroom.rules.models import Query
from tests.watching import column_html


@pytest.fixture
def client(client_for, editor):
    return client_for(editor)


def names(editor):
    return [column.name for column in editor.columns.all()]


def test_a_column_keeps_its_filters(client, editor, make_post):
    make_post("電車が止まった", score=0.9, category="rail", received_at="2020-01-01T00:00Z")
    make_post("隣が火事", score=0.9)
    client.post("/board/add/", {"name": "Trains", "category": "rail", "hours": 0})
    address = f"/board/{editor.columns.get().pk}/"
    assert "電車が止まった" in column_html(client, editor.columns.get())
    assert "隣が火事" not in column_html(client, editor.columns.get())
    assert 'name="category" value="rail" checked' in client.get(f"{address}edit/").text

    client.post(f"{address}edit/", {"name": "Fires", "q": "火事"})
    assert names(editor) == ["Fires"]
    assert "隣が" in column_html(client, editor.columns.get())


def test_columns_are_moved_and_removed(client, editor):
    first, _, last = (add_column(editor, name, "") for name in "abc")
    client.post(f"/board/{first.pk}/move/", {"left": ""})
    client.post(f"/board/{last.pk}/move/", {"left": ""})
    assert names(editor) == ["a", "c", "b"]
    client.post(f"/board/{first.pk}/move/", {"right": ""})
    client.post(f"/board/{last.pk}/remove/")
    assert names(editor) == ["a", "b"]


def test_starting_twice_adds_the_columns_once(client, editor):
    client.post("/board/start/")
    client.post("/board/start/")
    assert len(names(editor)) == 4


def test_a_board_is_its_editors_alone(client_for, editor, admin):
    column = add_column(editor, "Private", "")
    other = client_for(admin)
    assert "Private" not in other.get("/board/").text
    for action in ("edit", "move", "remove"):
        assert other.post(f"/board/{column.pk}/{action}/", {"name": "x"}).status_code == 404


def test_a_faulty_column_or_one_too_many_is_refused(client, editor):
    assert "never closed" in client.post("/board/add/", {"name": "x", "q": "(火"}).text
    for _ in range(MAX_COLUMNS):
        add_column(editor, "x", "")
    assert "12 columns at most" in client.post("/board/add/", {"name": "x"}).text
    assert len(names(editor)) == MAX_COLUMNS


def test_a_column_says_when_its_query_is_gone(client, editor):
    query = Query.objects.create(name="short-lived", source="火")
    column = add_column(editor, "x", f"query={query.pk}")
    query.delete()
    assert "That query no longer exists" in column_html(client, column)


def test_an_upgrade_moves_saved_columns_to_the_new_default_order(editor):
    saved = ["q=order%3Dscore&order=newest", "category=rail&order=score&hours=0"]
    for filters in saved:
        editor.columns.create(name="Old", filters=filters, position=0)
    migration = importlib.import_module("newsroom.desk.migrations.0002_columns_by_priority")
    migration.order_by_priority(apps, SimpleNamespace(connection=connection))
    after = [column.filters for column in editor.columns.all()]
    assert after == [saved[0], "category=rail&order=priority&hours=0"]
