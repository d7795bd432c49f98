"""Every route that takes a POST stores a repeat once, and guards the forms that edit something.

A new route is covered against repeats by itself. It needs a line in `guarded_forms` or `UNGUARDED`.
"""

import re

import pytest
from django.conf import settings
from django.db import transaction

from newsroom.accounts.models import LoginPolicy
from newsroom.alerts.models import AlertRule, Destination
from newsroom.desk.board import add_column
from newsroom.rules.models import Phrase, Query, WatchedAccount
from newsroom.sources.models import Source
from newsroom.web.stale_forms import StaleGuard
from tests.incident_posts import incident_of, tell
from tests.newsroom.test_routes import ROUTES, expanded
from tests.page_forms import values_in

KEY_NOT_IN_FORM = {
    "It reads its body itself, so its key is in the address": "files/",
    "It stores nothing": """
        alerts/rules/preview/ rules/queries/{new,*}/preview/ rules/phrases/preview/
    """,
    "It stores the same again": "incidents/*/look/ presence/",
    "Its answer has a secret. A token is pending until that has been shown": "tokens/",
}
UNGUARDED = {
    "It only adds something": """
        board/{start,add}/ judge/ files/ tokens/ incidents/posts/*/contact/
        rules/{queries/new,phrases/add,mutes}/ rules/suggestions/{accept,decline}/
        rules/accounts/{,new/}
        alerts/{rules/new,addresses/add/*}/ sources/{bluesky,jma,add/*,feeds/add/*}/ setup/*/
        admin/accounts/user/add/ admin/training/run/start/
    """,
    "It appends to a log, where both editors' entries stay": "{verdicts,corrections}/{,undo/}",
    "It removes what its button names": """
        board/*/remove/ places/*/remove/ tokens/*/revoke/ status/clear/ sources/{,feeds/}*/remove/
        rules/{queries/*,phrases,mutes/*,accounts/*}/remove/ alerts/{rules,addresses}/*/remove/
        rules/suggestions/declined/*/allow/ files/*/undo/ posts/*/erase/
        admin/accounts/user/*/delete/
    """,
    "A button that does one named thing, and sends back no values that it was shown": """
        language/ board/*/move/ sources/*/{start,pause,lift,restore}/ files/*/stop/ alerts/*/retry/
        incidents/posts/*/follow/ incidents/*/offers/*/
        places/{fetch,upload}/ admin/training/run/*/cancel/ admin/versions/version/*/promote/
    """,
    "It checks for itself that what it names is still so": """
        incidents/notes/*/undo/ incidents/triage/{,undo/} alerts/{send/*,*/acknowledge}/
        incidents/*/split/ rules/history/*/revert/ admin/versions/version/*/roll-back/
    """,
    "It saves each choice as it is made, and only until the import starts": "files/*/choose/",
    "A password is never shown, so no form can hold an old one": """
        password/ admin/password_change/ admin/accounts/user/*/password/
        invitation/*/*/ password/confirm/ admin/accounts/user/*/second-factor/
        second-factor/{authenticate,reauthenticate,activate,deactivate,codes,codes/new}/
    """,
    "It changes nothing that anyone edits": """
        {login,logout,presence}/ incidents/*/look/ {sources,alerts/addresses}/*/test/
        alerts/rules/preview/ rules/queries/{new,*}/preview/ rules/phrases/preview/
    """,
    "The admin site takes a POST here, but only shows or redirects": """
        admin/{,*,*/,login/,logout/,r/*/*/,training/run/}
        admin/{accounts/user,audit/entry,versions/version,training/schedule}/{,*/,*/history/}
        admin/versions/version/*/change/ admin/accounts/loginpolicy/{,*/,*/history/}
    """,
}


def names_in(table):
    return {name for rules in table.values() for rule in rules.split() for name in expanded(rule)}


@pytest.fixture
def answers(admin, client_for, tiny_starter, settings):
    """The answer of each page that takes a POST. The REST API has no forms, and no pages."""
    settings.PLACE_FILE_URLS = []
    found = {}
    for name, address in ROUTES.items():
        if not name.startswith("api/"):
            with transaction.atomic():
                found[name] = client_for(admin).post(address, {"request_key": "one"})
                transaction.set_rollback(True)
    return {name: answer for name, answer in found.items() if answer.status_code not in (403, 405)}


@pytest.fixture
def guarded_forms(admin, editor, client_for, tiny_starter):
    """For each route: its object's id, and the page, a field and valid values of its form."""
    post = tell("中野区で火事")
    incident = incident_of(post).pk
    source = Source.objects.create(name="X", kind="x-search", address="https://x.test", token="t")
    feed = Source.objects.create(name="Feed", kind="news-feed", address="https://news.test/rss")
    chat = Destination.objects.create(
        kind="webhook", name="Chat", address="https://chat.test/hook", language="en"
    )
    schedule = client_for(admin).get("/admin/training/schedule/").url.split("/")[-3]

    def own_page(id=None):
        return id, None, "opened_with", {}

    def on_incident(field, **typed):
        return incident, f"/incidents/{incident}/", field, typed

    return {
        "preferences/": own_page(),
        "board/*/edit/": own_page(add_column(admin, "火事", "").pk),
        "incidents/region/": own_page(),
        "incidents/posts/*/": own_page(post.pk),
        "incidents/*/status/": on_incident("opened_with", status="checking"),
        "incidents/*/assign/": on_incident("assignee"),
        "incidents/*/rename/": on_incident("title"),
        "incidents/*/note/": on_incident("text", text="確認中"),
        "incidents/*/pin/": on_incident("place"),
        "incidents/*/unpin/": on_incident("place"),
        "incidents/*/merge/": on_incident("other", other=incident),
        "incidents/*/keep-apart/": on_incident("other", other=incident),
        "sources/*/": own_page(source.pk),
        "sources/feeds/*/": own_page(feed.pk),
        "sources/*/rules/": own_page(source.pk),
        "rules/queries/*/": own_page(Query.objects.create(name="試し", source="火事").pk),
        "rules/phrases/*/": own_page(Phrase.objects.first().pk),
        "rules/accounts/*/": own_page(WatchedAccount.objects.first().pk),
        "alerts/rules/*/": own_page(AlertRule.objects.first().pk),
        "alerts/addresses/*/": own_page(chat.pk),
        "admin/accounts/user/*/change/": own_page(editor.pk),
        "admin/training/schedule/*/change/": own_page(schedule),
        "admin/accounts/loginpolicy/*/change/": own_page(LoginPolicy.objects.create().pk),
        "admin/training/threshold/": own_page(),
    }


def test_every_writing_route_has_both_mechanisms_or_a_reason(answers, guarded_forms):
    unclaimed = {name for name, answer in answers.items() if not answer.wsgi_request.claim.digest}
    assert unclaimed == names_in(KEY_NOT_IN_FORM)
    assert answers.keys() - guarded_forms.keys() == names_in(UNGUARDED) & answers.keys()
    assert names_in(UNGUARDED) <= ROUTES.keys()


def test_each_guarded_form_carries_what_it_showed_and_is_checked(
    admin, client_for, guarded_forms, monkeypatch
):
    client, checked = client_for(admin), []

    def refuse(form):
        if form.data["opened_with"] == sent["opened_with"][0]:
            checked.append(name)
        form.add_error(None, "Stale")

    monkeypatch.setattr(StaleGuard, "check_current", refuse)
    for name, (id, page, field, typed) in guarded_forms.items():
        address = "/" + name.replace("*", str(id))
        html = client.get(page or address).text
        assert 'name="opened_with"' in html, name
        sent = values_in(html, field) | typed
        assert "Stale" in client.post(address, sent).text, name
    assert checked == list(guarded_forms)


def test_no_script_sends_a_request_of_its_own():
    """It would carry no key. The event stream only reads, and presence is safe to repeat."""
    scripts = (settings.ASSETS / "static" / "js").rglob("*.js")
    sending = re.compile(r"\bfetch\(|XMLHttpRequest|sendBeacon|\.submit\b")
    found = {script.name for script in scripts if sending.search(script.read_text())}
    assert found == {"requests.js", "writing.js", "channel_worker.js", "presence.js"}
