import re
from datetime import timedelta

import pytest
from django.utils import timezone

from newsroom.accounts.models import User
from newsroom.alerts.models import Destination
from newsroom.alerts.outbox import queue_test
from newsroom.incidents.region import set_desk_prefectures
from newsroom.ops import checklist, navigation
from newsroom.places.models import PlaceFile
from newsroom.sources.models import Source


@pytest.mark.parametrize("who", ["editor", "team_lead", "admin"])
def test_each_role_has_five_entries_and_the_settings_that_let_it_in(
    request, who, client_for, tiny_starter
):
    client = client_for(request.getfixturevalue(who))
    page = client.get("/settings/").text
    assert re.search(r'<nav class="navigation".*?</nav>', page, re.DOTALL)[0].count("<a ") == 5
    listed = page.partition('<div class="settings">')[2]
    for entries in navigation.GROUPS.values():
        for entry in entries:
            opens = client.get(entry.url, follow=True).status_code == 200
            assert (f'href="{entry.url}"' in listed) == opens, entry.url


@pytest.mark.parametrize(
    ("path", "view"),
    [
        ("/", "home"),
        ("/incidents/7/", "home"),
        ("/incidents/region/", "incidents:region"),
        ("/alerts/rules/new/", "alerts:rules"),
        ("/rules/phrases/", "rules:queries"),
        ("/admin/training/schedule/", "admin:training_run_changelist"),
        ("/admin/", "ops:settings"),
    ],
)
def test_a_page_belongs_to_the_closest_entry(path, view):
    assert navigation.entry_at(path).view == view


def test_the_checklist_is_ticked_by_what_is_stored_and_then_goes(client_for, admin, make_user):
    client = client_for(admin)
    assert "0/5" in client.get("/board/").text
    for number, do in enumerate(
        [
            lambda: Source.objects.create(name="Sky", kind="bluesky"),
            lambda: PlaceFile.objects.create(kind="stations", sites=[], count=0, origin="a file"),
            lambda: set_desk_prefectures([]),
            lambda: make_user("ann"),
            lambda: queue_test(Destination.objects.get(kind="browser")),
        ]
    ):
        do()
        assert [step.done for step in checklist.steps()] == [n <= number for n in range(5)]
    assert "Set up your desk" not in client.get("/settings/").text


def test_an_old_desk_is_not_reminded(client_for, admin):
    User.objects.update(date_joined=timezone.now() - checklist.NEW_FOR - timedelta(hours=1))
    assert "Set up your desk" not in client_for(admin).get("/settings/").text
