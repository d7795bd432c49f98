"""Fixtures for the whole suite. Each imports what it needs, so unused ones cost nothing."""

import itertools
import os
from contextlib import closing
from pathlib import Path

import pytest

from tests.browser.chromium import find_chromium
from tests.browser.clock import install_clock
from tests.running_desk import PASSWORD, PATIENCE, RunningDesk
from tests.servers import on_servers
from tests.shared_desk import SharedDesk

SHARED_DESK = pytest.StashKey[SharedDesk]()
DESK_FILES = pytest.StashKey[set[Path]]()
REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) => reportViolation(
  `${location.pathname}: ${event.violatedDirective} refused ${event.blockedURI}`), true)"""


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes contain a timestamp, which would give parallel workers different ids."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Run the slow modules first, starting with the shared desk's, to balance parallel workers."""
    using = {
        fixture: {item.path for item in items if fixture in item.fixturenames}
        for fixture in ("shared_desk", "new_desk")
    }
    config.stash[DESK_FILES] = using["shared_desk"]
    items.sort(key=lambda item: [item.path not in paths for paths in using.values()])


def pytest_runtest_setup(item):
    stash = item.config.stash
    if SHARED_DESK in stash and item.path not in stash[DESK_FILES]:
        stash[SHARED_DESK].stop()  # even idle, it takes CPU from the other tests


@pytest.fixture(scope="session")
def shared_data():
    """Other people's data, which is never committed."""
    folder = Path(__file__).parent.parent.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared")
    return folder


# In this process, on the test database.


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    """pytest-django knows SQLite by its backend's name, and would put ours in a file per worker."""
    if on_servers():
        request.getfixturevalue("django_db_modify_db_settings_parallel_suffix")


@pytest.fixture(autouse=True)
def default_language():
    """A request leaves its language active in the thread, where the next test would find it."""
    from django.utils import translation

    translation.deactivate()


@pytest.fixture(autouse=True)
def keep_connection_open(monkeypatch):
    """Background jobs close a connection that is in a transaction, as a test's always is."""
    wrapper = "django.db.backends.base.base.BaseDatabaseWrapper"
    monkeypatch.setattr(f"{wrapper}.close_if_unusable_or_obsolete", lambda _: None)


@pytest.fixture
def make_user(db):
    from newsroom.accounts.models import Role, User

    return lambda name, role="EDITOR": User.objects.create_user(
        name, password=PASSWORD, role=Role[role]
    )


@pytest.fixture
def editor(make_user):
    return make_user("editor")


@pytest.fixture
def team_lead(make_user):
    return make_user("team_lead", "TEAM_LEAD")


@pytest.fixture
def admin(make_user):
    return make_user("admin", "ADMIN")


@pytest.fixture
def client_for():
    """A test client that is logged in as the given user."""
    from django.test import Client

    def logged_in(user):
        client = Client()
        client.force_login(user)
        return client

    return logged_in


@pytest.fixture
def make_post(db):
    """Stores a post, then sets any fields given. With a `score` it counts as judged."""
    from django.utils import timezone

    from newsroom.posts.incoming import IncomingPost
    from newsroom.posts.models import Post
    from newsroom.posts.priority import rank_of
    from newsroom.posts.storing import store_posts

    numbers = itertools.count(1)

    def make(text="駅前のビルから煙が出てる", *, live=False, **fields):
        id = f"made-{next(numbers)}"
        store_posts([IncomingPost(text, id=id)], source="test", live=live)
        if (score := fields.get("score")) is not None:
            lead = score >= 0.5
            fields = {
                "lane": None,
                "lead": lead,
                "verdict": "lead" if lead else "noise",
                "category": "fire",
                "priority": score,
                "scored_at": timezone.now(),
            } | fields
        stored = Post.objects.filter(pk=Post.objects.get(external_id=id).pk)
        stored.update(**fields)
        if score is not None:
            stored.update(
                rank=rank_of(*stored.values_list("priority", "created_at", "received_at")[0])
            )
        return stored.get()

    return make


@pytest.fixture
def score_waiting(db):
    """Scores every waiting post in this process, with the real model."""
    from newsroom.scoring import batches, judge

    judge.rulebook_at.cache_clear()  # a rolled-back test has used the same revision numbers

    def score():
        while batches.judge_next_batch():
            pass

    return score


# In processes of their own.


@pytest.fixture
def new_desk(tmp_path):
    """A desk that has never run. Start it if you need to; it is stopped afterwards."""
    desk = RunningDesk(tmp_path)
    yield desk
    desk.stop()


@pytest.fixture(scope="session")
def desk_bluesky():
    """The mock Bluesky server that `desk` is configured to read."""
    from tests.mock_services.bluesky import MockBluesky

    with closing(MockBluesky()) as mock:
        yield mock


@pytest.fixture(scope="session")
def shared_desk(pytestconfig, tmp_path_factory, desk_bluesky):
    shared = pytestconfig.stash[SHARED_DESK] = SharedDesk(
        lambda: tmp_path_factory.mktemp("desk"), HINOMI_BLUESKY_URL=desk_bluesky.address
    )
    yield shared
    shared.stop()


@pytest.fixture(scope="module")
def desk(shared_desk):
    """A running `serve`, emptied for each module, with editor, colleague, team_lead and admin."""
    return shared_desk.as_new()


# Not for the session: Django refuses queries in a thread where Playwright's event loop runs.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    path = find_chromium()
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def new_page(browser):
    """Opens a page with cookies of its own. A script error or a CSP violation fails the test."""
    contexts, errors = [], []

    def open_page(*, paused=False, **options):
        contexts.append(browser.new_context(**{"locale": "en-GB"} | options))
        contexts[-1].expose_function("reportViolation", lambda what: errors.append(what))
        contexts[-1].add_init_script(REPORT_VIOLATIONS)
        install_clock(contexts[-1], paused=paused)
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.on("pageerror", lambda error: errors.append(error))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page_for(desk, new_page):
    """A page of `desk` that is logged in as the named user."""

    def logged_in(username, path="/", **options):
        page = new_page(**options)
        page.goto(desk.url + path)
        page.fill("[name=username]", username)
        page.fill("[name=password]", PASSWORD)
        page.press("[name=password]", "Enter")
        page.wait_for_url(desk.url + path)
        return page

    return logged_in
