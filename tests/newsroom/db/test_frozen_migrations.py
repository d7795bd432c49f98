"""A migration runs against old tables, so it must not depend on today's code."""

import ast
import importlib
import random
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader

import newsroom
from newsroom.posts.incoming import IncomingPost
from newsroom.posts.models import HourlyCount, Post
from newsroom.posts.storing import store_posts
from newsroom.posts.verdicts import give_verdict, undo_verdict

MIGRATIONS = sorted(Path(newsroom.__file__).parent.glob("*/migrations/0*.py"))
# A new desk starts with the current release's lists, which these read from text files.
STARTER_LISTS = {"starter_incident_words", "starter_phrases", "starter_queries"}


def is_ours(module):
    return module.partition(".")[0] in ("newsroom", "classifier")


def project_code_in(source):
    """Django itself writes `import newsroom.x` to name a field's class, choices or validators."""
    tree = ast.parse(source)
    found = set()
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(module, names, level) if level or is_ours(module):
                found |= {each.name for each in names}
            case ast.Import(names):
                found |= {each.name for each in names if each.asname and is_ours(each.name)}
            case ast.FunctionDef() | ast.Lambda() | ast.Call(ast.Attribute(attr="RunPython")):
                names = (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
                found |= set(filter(is_ours, names))
    return found - STARTER_LISTS


def test_no_migration_runs_project_code():
    assert MIGRATIONS
    assert {
        path: found for path in MIGRATIONS if (found := project_code_in(path.read_text()))
    } == {}


@pytest.mark.parametrize(
    "source",
    [
        "def run(apps, editor):\n from newsroom.posts.counting import rebuild\n rebuild()",
        "from ..models import Post",
        "import newsroom.posts.models as today",
        "import newsroom.posts.models\ndef run(apps, editor): newsroom.posts.models.Post()",
        "import newsroom.posts\nmigrations.RunPython(newsroom.posts.fill)",
    ],
)
def test_project_code_is_noticed_however_it_is_imported(source):
    assert project_code_in(source)


@pytest.mark.both_setups
def test_0009_counts_verdicts_as_the_desk_does(editor, team_lead):
    def sums():
        counts = Counter()
        for *key, posts in HourlyCount.objects.values_list("kind", "hour", "key", "posts"):
            counts[tuple(key)] += posts
        return +counts

    store_posts([IncomingPost(text) for text in "あいうえおかきくけこ"], source="test", live=True)
    chance, posts = random.Random(0), list(Post.objects.order_by("id"))
    for _ in range(40):
        user, verdict = (
            chance.choice([editor, team_lead]),
            chance.choice(["lead", "noise", "relay"]),
        )
        ruling = user == team_lead and chance.random() < 0.3
        given = give_verdict(chance.choice(posts), user, verdict, ruling=ruling)
        if chance.random() < 0.2:
            undo_verdict(given, user)
    running = sums()
    assert {"confirmed", "query_noise", "waited"} <= {kind for kind, *_ in running}
    HourlyCount.objects.all().delete()

    name = "0009_count_stored_posts"
    apps = MigrationLoader(None).project_state(("posts", name)).apps
    migration = importlib.import_module(f"newsroom.posts.migrations.{name}")
    migration.count(apps, SimpleNamespace(connection=connection))
    assert sums() == running
