"""On PostgreSQL, the copies go from SQLite into it and back."""

import json
import re
import sqlite3
import zipfile
from contextlib import closing

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.state import ProjectState
from django.test import Client
from django.utils import timezone

from classifier.model import Model
from classifier.scorer import Scorer
from classifier.signals.lexicon import Lexicon
from classifier.text.query import parse
from newsroom.accounts.models import User
from newsroom.alerts.checking import raise_alerts
from newsroom.alerts.models import Alert, AlertRule, Delivery, Destination
from newsroom.audit.models import Entry
from newsroom.db.migrate import ensure_database
from newsroom.incidents.grouping import group_next_batch
from newsroom.incidents.models import Incident
from newsroom.ops.backups import sqlite
from newsroom.ops.backups.archive import BackupError
from newsroom.ops.backups.create import make_backup
from newsroom.ops.backups.databases import current_database
from newsroom.ops.backups.restore import USER_DATA_TABLES, restore_backup
from newsroom.ops.backups.schema import EXCLUDED_TABLES, tables_of
from newsroom.posts.models import Lane, Post
from newsroom.posts.priority import rank_of
from newsroom.posts.search import matches
from newsroom.rules.models import Phrase
from newsroom.scoring import judge
from newsroom.scoring.batches import judge_next_batch
from newsroom.sources.models import Source, Upload
from newsroom.training.models import Schedule
from newsroom.versions.models import Activation, Version
from newsroom.versions.storage import store_version, verify_version
from tests.jobs import set_clock
from tests.releases import RELEASES
from tests.servers import on_servers
from tests.tiny_model import save_tiny_model

# A migration may queue posts to be judged again, and drop what only coordinated old processes.
BOOKKEEPING = {
    "sources_source.token",  # encrypted: see `assert_desk_works`
    "alerts_destination.address",
    "sources_source.says_post",  # X's spec has one spelling for search
    "django_content_type.model",  # follows a renamed model
    "sources_upload.language",  # these four are now kept by language: see `assert_desk_works`
    "sources_upload.failure",
    "sources_uploadremark.where",
    "sources_uploadremark.cause",
    "posts_post.lane",
    "posts_post.copy_key",  # a hash of the text
    "incidents_incident.growth",
    "incidents_incident.rank",  # these follow from its reports
    "incidents_incident.best_post_id",
    "incidents_incident.recent_witnesses",
    "incidents_incident.live_witnesses",
    "incidents_incident.most_live_witnesses",
    "incidents_turn.growth",
    "scoring_question.taken",
    "training_run.seen_at",
}
OLDEST = RELEASES[0]
both_setups = pytest.mark.both_setups  # only where PostgreSQL's part of a restore matters
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def rows_of(tables):
    def comparable(value):  # PostgreSQL orders and spaces JSON in its own way
        is_json = isinstance(value, str) and value.startswith(("{", "["))
        return json.dumps(json.loads(value), sort_keys=True) if is_json else repr(value)

    return {
        name: sorted([*map(comparable, row)] for row in current_database().read(table))
        for name, table in tables.items()
        if name not in EXCLUDED_TABLES
    }


def everything():
    return rows_of(tables_of(ProjectState.from_apps(apps)))


def rewritten(backup, to, change):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(to, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return to


def unused(using):
    with using() as database, database.constraint_checks_disabled():
        for table in USER_DATA_TABLES:
            database.cursor().execute(f"DELETE FROM {table}")
    return using


def assert_desk_works(release):
    found = Post.objects.filter(matches(parse("札幌市北区")))
    assert found.count() == Post.objects.filter(text__contains="札幌市北区").count() >= 2
    assert Post.objects.get(external_id="3").text == '直した\t"本文"\\n\r\n😨 ｶﾞ'
    assert Source.objects.get().token == "t0k"
    assert Destination.objects.get(name="Hook").address == "http://127.0.0.1:0/s"
    verify_version(Version.objects.get(name="released"))
    upload = Upload.objects.get(name="imported.jsonl")
    assert upload.imported_posts.count() == upload.stored > 0
    assert {(bool(each.where), bool(each.cause)) for each in upload.remarks.all()} == {(True, True)}

    token = json.loads((release / "facts.json").read_text())["token"]
    client = Client(headers={"Authorization": f"Token {token}"})
    assert client.get("/api/v1/models/active/").json()["name"] == "released"
    client.force_login(User.objects.get(username="admin"))
    incident = Incident.objects.get(status="checking")
    assert "消防に確認中" in client.get(incident.get_absolute_url()).text
    for page in ("/", "/dashboard/", "/alerts/", "/rules/history/", "/files/", "/sources/"):
        assert client.get(page).status_code == 200, page


@pytest.fixture(scope="module")
def restored(new_database):
    """A desk made from the oldest backup."""
    using = new_database()
    with using():
        if on_servers():
            ensure_database()  # so that PostgreSQL's tables and functions are dropped once too
        restore_backup(OLDEST / "backup.zip")
    return using


@each_release
def test_a_released_database_is_migrated_with_all_its_rows(release, new_database):
    with new_database(release)() as database:
        with closing(sqlite3.connect(database.settings_dict["NAME"])) as file:
            listed = file.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            ours = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
            queries = {}
            for table in ours.intersection(name for [name] in listed):
                names = file.execute("SELECT name FROM pragma_table_info(?)", [table])
                columns = [row for row in names if f"{table}.{row[0]}" not in BOOKKEEPING]
                queries[table] = (
                    f"SELECT {', '.join(f'[{name}]' for [name] in columns)} FROM {table}"
                )
            before = {table: {*file.execute(query)} for table, query in queries.items()}
            ensure_database()
            for table, query in queries.items():
                assert before[table] <= {*file.execute(query)}, table
        assert len(before["posts_post"]) > 100
        assert_desk_works(release)


def test_an_upgrade_finishes_the_work_that_was_waiting(new_database, monkeypatch):
    """That desk's grouping was stuck on a post of year 1, and a plea had yet to alert."""
    with new_database(OLDEST.with_name("0.1.0-95296ca"))():
        ensure_database()
        # As if it were upgraded at once, since a plea of hours ago raises no alert.
        stopped_at = Post.objects.get(external_id="waiting").received_at
        set_clock(monkeypatch, seconds=(stopped_at - timezone.now()).total_seconds() + 60)
        assert not Alert.objects.filter(post__external_id="unchecked").exists()
        while group_next_batch() or raise_alerts():
            pass
        assert Alert.objects.filter(post__external_id="unchecked", reason="life").exists()
        assert Incident.objects.filter(reports__post__external_id="zero-time").exists()


def test_an_upgrade_keeps_the_weekday_and_marks_past_roll_backs(new_database):
    with new_database(OLDEST)() as connection:
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM training_schedule")
            cursor.execute(
                "INSERT INTO training_schedule (id, every, hour, promotes, due_at)"
                " VALUES (1, 7, 4, 1, '2027-01-05 19:00:00')"  # Wednesday in Japan
            )
            cursor.execute("DELETE FROM versions_activation")
            cursor.execute("SELECT min(id), max(id) FROM versions_version")
            old, new = cursor.fetchone()
            cursor.executemany(
                "INSERT INTO versions_activation (id, version_id, previous_id, threshold,"
                " created_at) VALUES (%s, %s, %s, 0.5, '2027-01-01 00:00:00')",
                [(1, old, None), (2, new, 1), (3, old, None), (4, new, 3), (5, old, 4)],
            )
        ensure_database()
        assert Schedule.objects.get().weekday == 2
        assert [each.pk for each in Activation.objects.filter(rolled_back=True)] == [2]


def test_an_upgraded_desk_is_ranked_at_once_and_then_graded(new_database):
    with new_database(OLDEST.with_name("0.1.0-95296ca"))():
        ensure_database()
        assert not AlertRule.objects.exclude(min_importance="").exists()
        leads = list(Post.objects.present().filter(lead=True))
        assert Post.objects.ranked().first().life_at_risk
        for post in leads:
            assert post.priority > 0.8
            expected = rank_of(post.priority, post.created_at, post.received_at)
            assert post.rank == pytest.approx(expected, abs=0.001)
            assert (post.importance, post.lane) == ("", Lane.RESCORE)

        # Its active model is in format 1, which has no grades.
        for cached in (judge.rulebook_at, judge.scorer_of):
            cached.cache_clear()
        while judge_next_batch():
            pass
        graded = Post.objects.filter(pk__in=[post.pk for post in leads], lead=True)
        assert set(graded.values_list("model_name", flat=True)) == {"released"}
        assert all(post.importance for post in graded)
        assert any(post.is_news and "fire" in post.damage_tags for post in graded)


@each_release
def test_a_released_model_gives_its_recorded_scores(release):
    recorded = [json.loads(line) for line in (release / "scores.jsonl").read_text().splitlines()]
    model = Model.load(release / "model")
    assert {member.kind for member in model.card.members} == {"gate", "unreality", "attention"}
    judgements = Scorer(model).score(
        [row["text"] for row in recorded], Lexicon({}, []), explain=True
    )
    for row, judgement in zip(recorded, judgements, strict=True):
        assert judgement.score == pytest.approx(row["score"], abs=0.01), row["text"]
        assert list(judgement.attention or []) == pytest.approx(row["attention"] or [], abs=0.01)


@each_release
@both_setups
def test_a_released_backup_is_restored_through_the_migrations(release, restored, new_database):
    with (restored if release == OLDEST else new_database())():
        if release != OLDEST:
            restore_backup(release / "backup.zip")
        assert_desk_works(release)


def test_secrets_are_in_no_backup_and_come_back_with_their_key(
    restored, new_database, tmp_path, settings, capsys
):
    with restored():
        call_command("backup", backup := tmp_path / "backup")
    assert "apart from the backups" in capsys.readouterr().err
    with zipfile.ZipFile(backup) as members:
        contents = b"".join(map(members.read, members.namelist()))
    for secret in ('"t0k"', "127.0.0.1:0/s", key := settings.SECRET_KEY):
        assert secret.encode() not in contents

    settings.SECRET_KEY = "another"
    with new_database()():
        call_command("restore", backup)
        listed = capsys.readouterr().out.splitlines()[2:]
        assert listed == ["  The token of the source X", "  The alert address Hook"]
        source = Source.objects.get()
        assert source.token == ""
        source.save()
        settings.SECRET_KEY = key
        assert_desk_works(OLDEST)


@both_setups
def test_a_restored_desk_sends_no_old_alert(restored):
    with restored():
        assert not raise_alerts()
        assert {*Delivery.objects.values_list("state", flat=True)} == {"sent", "withdrawn"}


@both_setups
def test_a_desk_with_data_is_not_overwritten(restored):
    with restored(), pytest.raises(CommandError, match="already has posts"):
        call_command("restore", OLDEST / "backup.zip")


def test_listing_the_versions_leaves_a_desk_unused(new_database, tiny_starter, tmp_path):
    with new_database()():
        ensure_database()
        call_command("versions")
        added = store_version(save_tiny_model(tmp_path / "model"), Version.Origin.ADDED)
        with pytest.raises(CommandError, match="already has models"):
            call_command("restore", OLDEST / "backup.zip")
        added.delete()
        restore_backup(OLDEST / "backup.zip")
        assert Post.objects.exists()


@both_setups
def test_every_row_survives_a_copy_into_an_older_empty_desk(restored, new_database, tmp_path):
    with restored():
        spent_id = Phrase.objects.create(kind="tv", text="消した番組").pk
        Phrase.objects.filter(id=spent_id).delete()
        original = everything()
        make_backup(backup := tmp_path / "backup")
    assert backup.stat().st_mode & 0o777 == 0o600
    assert list(tmp_path.iterdir()) == [backup]

    with unused(new_database(OLDEST))():
        restore_backup(backup)
        assert everything() == original
        assert Phrase.objects.create(kind="tv", text="新しい番組").pk > spent_id


def test_a_restore_that_fails_on_the_way_changes_nothing(new_database, tmp_path):
    def misfit(name, content):
        fewer = {"migrations": [["contenttypes", "0001_initial"]]}
        return json.dumps(json.loads(content) | fewer) if name == "manifest.json" else content

    with unused(new_database(OLDEST))() as database:
        before = database.introspection.table_names(), Phrase.objects.count()
        with pytest.raises(BackupError, match="damaged"):
            restore_backup(rewritten(OLDEST / "backup.zip", tmp_path / "misfit", misfit))
        assert (database.introspection.table_names(), Phrase.objects.count()) == before


def test_a_backup_is_of_one_moment_and_keeps_no_writer_waiting(new_database, tmp_path, monkeypatch):
    read = sqlite.read

    def read_while_the_desk_works(table):
        with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0)) as desk, desk:
            desk.execute("DELETE FROM posts_annotation")
        return read(table)

    monkeypatch.setattr(sqlite, "read", read_while_the_desk_works)
    with new_database(OLDEST)():
        assert make_backup(tmp_path / "backup").tables["posts_annotation"].rows == 15


def test_a_running_desk_is_not_restored_under_its_processes(new_database):
    with new_database(sqlite=True)() as database, closing(database.copy()) as worker:
        worker.cursor().execute("SELECT * FROM sqlite_master")
        with pytest.raises(BackupError, match="running"):
            restore_backup(OLDEST / "backup.zip")


@pytest.mark.parametrize(
    "harm",
    [
        lambda content: b"",
        lambda content: content[:-30],
        lambda content: content[: len(content) // 2],
        lambda content: content[:70_000] + b"\xff\x00" + content[70_002:],
        lambda content: b'{"text": "posts"}\n',
    ],
)
def test_a_damaged_file_is_refused(harm, new_database, tmp_path):
    (file := tmp_path / "backup").write_bytes(harm((OLDEST / "backup.zip").read_bytes()))
    with new_database(sqlite=True)():
        with pytest.raises(CommandError, match="damaged, cut short or not a Hinomi backup"):
            call_command("restore", file)
        assert not connection.introspection.table_names()


@pytest.mark.parametrize(("old", "new"), [(b'"format": 1', b'"format": 2'), (b"0001_", b"9999_")])
def test_a_newer_release_s_backup_is_refused(old, new, new_database, tmp_path):
    file = rewritten(
        OLDEST / "backup.zip", tmp_path / "new", lambda _, text: text.replace(old, new)
    )
    with new_database(sqlite=True)(), pytest.raises(BackupError, match="newer Hinomi"):
        restore_backup(file)


def test_a_backup_replaces_only_a_backup_and_only_with_a_desk(new_database, tmp_path):
    earlier = (OLDEST / "backup.zip").read_bytes()
    (backup := tmp_path / "backup").write_bytes(earlier)
    (notes := tmp_path / "notes").write_text("notes")
    with new_database(sqlite=True)():
        for file, cause in [
            (backup, "no desk"),
            (notes, "not a backup"),
            (notes / "a", "no folder"),
        ]:
            with pytest.raises(BackupError, match=cause):
                make_backup(file)
    assert (backup.read_bytes(), notes.read_text()) == (earlier, "notes")
    assert len(list(tmp_path.iterdir())) == 2


def test_every_kind_of_column_has_a_form_that_both_databases_read():
    known = r"\w*(Auto|Integer)|Char|Text|Float|Binary|Boolean|Date|DateTime|GenericIPAddress|JSON"
    tables = tables_of(ProjectState.from_apps(apps))
    for kind in {kind for table in tables.values() for kind in table.field_types.values()}:
        assert re.fullmatch(f"({known}|OneToOne)Field|ForeignKey", kind)
    assert tables.keys() >= EXCLUDED_TABLES - {
        "accounts_sharedkey",
        "ops_pulse",
        "scoring_heartbeat",
    }  # which older releases had


def test_the_commands_are_in_the_audit_log(new_database, tmp_path, capsys):
    with new_database(OLDEST)():
        call_command("backup", file := tmp_path / "backup")
        assert "not in the audit log" in capsys.readouterr().err  # that release had none
    with new_database(sqlite=True)():
        call_command("restore", file)
        call_command("backup", file)
        logged = Entry.objects.order_by("id").values_list("action", flat=True)
        assert list(logged) == ["restored", "backed_up"]
