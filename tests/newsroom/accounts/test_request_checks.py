import pytest

from newsroom.accounts.access import MAX_ANONYMOUS_BYTES, MAX_FORM_BYTES
from newsroom.audit.models import AuditAction, Entry


def announce(client, path, length):
    """Reading a body that was only announced would raise."""
    client.handler.enforce_csrf_checks = True
    client.cookies["csrftoken"] = "x" * 32
    return client.post(path, {}, CONTENT_LENGTH=str(length))


@pytest.mark.django_db
@pytest.mark.parametrize("path", ["/login/", "/files/", "/places/upload/"])
def test_no_large_body_is_read_without_a_login(client, path):
    assert announce(client, path, MAX_ANONYMOUS_BYTES + 1).url.startswith("/login/")


def test_a_form_has_a_limit(client_for, team_lead):
    answer = announce(client_for(team_lead), "/rules/phrases/add/", MAX_FORM_BYTES + 1)
    assert (answer.status_code, "64 MB" in answer.text) == (413, True)


def test_a_posts_picture_cannot_start_an_export(client_for, editor):
    answer = client_for(editor).get("/export/posts.xlsx", headers={"Sec-Fetch-Dest": "image"})
    assert answer.status_code == 403
    assert not Entry.objects.filter(action=AuditAction.EXPORTED).exists()
