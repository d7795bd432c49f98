import re
import shutil

import httpx
import pytest

from newsroom.ops.parts import PARTS
from tests.running_desk import PASSWORD, eventually
from tests.separate_parts import COMPOSE, SeparateParts, part_services
from tests.servers import on_servers
from tests.tiny_model import save_tiny_model

WORKERS = "SELECT 1 FROM jobs_heartbeat WHERE part = 'scoring'"


def test_compose_runs_and_checks_every_part():
    services = part_services()
    assert services.keys() == PARTS.keys() - {"background"}
    for name, service in services.items():
        assert service["command"][:2] == ["part", name]
        assert name == "web" or service["healthcheck"]["test"] == ["CMD", "hinomi", "alive", name]


def test_compose_has_no_default_secret():
    secrets = re.findall(r"\$\{\w*(?:PASSWORD|KEY|TOKEN)(.{0,2})", COMPOSE.read_text())
    assert set(secrets) == {":?"}


@pytest.fixture
def parts(tmp_path):
    if not on_servers():
        pytest.skip("needs `make test-servers`")
    desk = SeparateParts(tmp_path)
    yield desk
    desk.stop()


@pytest.mark.both_setups
def test_parts_that_share_no_disk_make_one_desk(parts):
    parts.start()  # all at once, on an empty database
    link = parts.run("setup_link").stdout.strip().replace(":8000", f":{parts.port}")
    browser = httpx.Client(trust_env=False, timeout=90)
    browser.get(link)
    form = {"username": "night", "password1": PASSWORD, "password2": PASSWORD}
    browser.post(link, data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})

    parts.run("versions", "--add", save_tiny_model(parts.folder / "tiny"))
    parts.run("versions", "--promote", "tiny")
    parts.ingest("隣が火事", *(f"おはよう{number}" for number in range(2_500)))
    parts.wait_until_scored()
    assert parts.sql("SELECT model_name, count(score) FROM posts_post GROUP BY 1") == [
        ("tiny", 2_501)
    ]
    eventually(lambda: parts.sql("SELECT 1 FROM incidents_report"), "the lead to be grouped")
    eventually(lambda: len(parts.sql(WORKERS)) == 2, "both workers")
    parts.run("alive", "grouping")

    parts.stop()
    assert not parts.processes()
    assert parts.run("alive", "grouping", check=False).returncode == 1
    shutil.rmtree(parts.home)
    parts.start(only=["web"])
    assert "隣が火事" in re.sub("<.*?>", "", browser.get(parts.url).text), "the login has lasted"
    assert "Traceback" not in parts.log
    assert "Error" not in parts.log
