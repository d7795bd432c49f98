"""Wrong settings, from their spelling to what they name."""

import json
import logging
import sys
from types import SimpleNamespace

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.utils import load_backend

from newsroom.config import checks
from newsroom.config.environment import Environment
from newsroom.config.logs import JsonFormatter, TextFormatter
from newsroom.db.migrate import ensure_database
from tests.running_desk import free_port

READERS = {
    "number": lambda env: env.whole_number("NAME", 7, least=1),
    "switch": lambda env: env.switch("NAME"),
    "token": lambda env: env.token("NAME"),
    "database": lambda env: env.database("NAME"),
    "redis": lambda env: env.redis("NAME"),
}


@pytest.fixture
def read(monkeypatch):
    def reading(kind, value):
        monkeypatch.setenv("NAME", value)
        return READERS[kind](Environment())

    return reading


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        *(("number", value) for value in ("seven", "7d", "1.5", "0", "-1", "9" * 30)),
        ("switch", "ture"),
        ("token", "s3cret"),
        *(
            ("database", f"postgres://u:{word}@host/db")
            for word in ("s3cret/1", "1/s3cret", "1#s3cret", "1?s3cret", "[s3cret")
        ),
        ("database", "postgres://u:s3cret@host:port/db"),
        ("database", "postgres://u:s3cret@host"),
        ("database", "mysql://u:s3cret@host/db"),
        ("database", "host=host password=s3cret"),
        ("redis", "host:6379"),
        ("redis", "redis://:s3cret@host/hinomi"),
    ],
)
def test_a_wrong_value_is_named_without_its_password(kind, value, read):
    with pytest.raises(ImproperlyConfigured, match=r"^NAME .*\b(Set|Give|Write) it") as refusal:
        read(kind, value)
    assert "s3cret" not in str(refusal.value)


def test_values_as_people_write_them(read):
    assert [read("number", value) for value in ("", " 30\r", "5_000")] == [7, 30, 5_000]
    assert [read("switch", value) for value in ("", "True", "off")] == [False, True, False]
    found = read("database", "postgresql://u:p%2Fw@rd@host:5433/db?sslmode=require")
    assert (found["PASSWORD"], found["HOST"], found["PORT"]) == ("p/w@rd", "host", 5433)
    assert read("database", "postgres:///hinomi")["NAME"] == "hinomi"


def test_servers_that_do_not_answer_are_named_without_their_passwords(
    settings, monkeypatch, read, django_db_blocker
):
    place = f"s3cret@127.0.0.1:{free_port()}"
    options = (
        connection.settings_dict | {"OPTIONS": {}} | read("database", f"postgres://u:{place}/db")
    )
    monkeypatch.setattr(
        checks, "connection", load_backend(options["ENGINE"]).DatabaseWrapper(options)
    )
    settings.REDIS_URL = f"redis://:{place}/0"
    for check, name in [
        (checks.require_database, "DATABASE_URL"),
        (checks.check_environment, "REDIS_URL"),
    ]:
        with (
            django_db_blocker.unblock(),
            pytest.raises(ImproperlyConfigured, match=name) as refusal,
        ):
            check()
        [line] = str(refusal.value).splitlines()
        assert "refused" in line
        assert "s3cret" not in line


def test_postgresql_needs_a_key_from_the_environment(new_desk):
    address = f"postgres://127.0.0.1:{free_port()}/db"
    new_desk.environment |= {"DATABASE_URL": address, "HINOMI_SECRET_KEY": ""}
    refusal = new_desk.run("status", check=False)
    [line] = refusal.stderr.splitlines()
    assert refusal.returncode == 1
    assert "needs HINOMI_SECRET_KEY" in line


def test_sqlite_is_kept_off_a_network_drive(monkeypatch, tmp_path):
    database = SimpleNamespace(vendor="sqlite", settings_dict={"NAME": tmp_path / "hinomi.sqlite3"})
    mounts = [SimpleNamespace(mountpoint=str(tmp_path.parent), fstype="nfs4")]
    monkeypatch.setattr(checks, "connection", database)
    monkeypatch.setattr("psutil.disk_partitions", lambda all: mounts)
    with pytest.raises(ImproperlyConfigured, match=r"network drive \(nfs4\)"):
        checks.check_environment()
    mounts.append(SimpleNamespace(mountpoint=str(tmp_path), fstype="ext4"))
    checks.check_environment()


def test_a_folder_that_takes_no_file_is_refused(settings, tmp_path):
    settings.HOME = tmp_path / "unmounted"
    with pytest.raises(ImproperlyConfigured, match="HINOMI_HOME"):
        checks.check_environment()


def test_a_misspelt_name_is_pointed_out(monkeypatch, caplog):
    monkeypatch.setenv("HINOMI_RETENSION_DAYS", "30")
    checks.check_environment()
    assert "Did you mean HINOMI_RETENTION_DAYS?" in caplog.text


def test_a_newer_release_s_database_is_left_alone(db):
    MigrationRecorder(connection).record_applied("posts", "9999_future")
    with pytest.raises(ImproperlyConfigured, match="newer Hinomi"):
        ensure_database()


def test_a_log_event_is_one_line_without_passwords():
    try:
        raise OSError("redis://:s3cret@host/0 is down")
    except OSError:
        fields = {"levelname": "ERROR", "exc_info": sys.exc_info(), "removed": 3, "task": object()}
    record = logging.makeLogRecord(
        {"msg": "火事\n%s", "args": ("postgres://u:s3@cret@host",)} | fields
    )
    [line] = JsonFormatter().format(record).splitlines()
    event = json.loads(line)
    assert (
        event.items()
        >= {"level": "error", "message": "火事\npostgres://u:***@host", "removed": 3}.items()
    )
    assert event["exception"].endswith("OSError: redis://:***@host/0 is down")
    assert "task" not in event
    assert "postgres://u:***@host" in TextFormatter().format(record)
