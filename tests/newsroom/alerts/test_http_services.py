import pytest
import requests

from newsroom.alerts.messages import Message
from newsroom.alerts.models import Destination
from newsroom.alerts.sending import OutgoingMessage, SendFailure, send
from tests.mock_services.receivers import HOOK, SLACK, TEAMS


def send_to(kind, address):
    destination = Destination(kind=kind, address=address)
    return send(OutgoingMessage(destination, Message("Fire", ["火事"], "/"), False, {}))


def test_other_requests_in_the_process_are_left_alone():
    assert requests.Session.send.__module__ == "requests.sessions"


@pytest.mark.parametrize(("kind", "path"), [("slack", SLACK), ("teams", TEAMS), ("webhook", HOOK)])
def test_each_service_reports_the_status_and_retry_after(receivers, kind, path):
    receivers.refuse(path, 429, {"Retry-After": "7"})
    assert send_to(kind, receivers.addresses[kind]) == SendFailure("rate", 429, 7)
    assert send_to(kind, receivers.addresses[kind]) is None


def test_a_200_that_is_not_slacks_ok_is_a_failure(receivers):
    receivers.refuse(SLACK, 200, body={"page": "log in"})
    assert send_to("slack", receivers.addresses["slack"]) == SendFailure("refused", 200)


def test_a_json_address_can_add_rename_and_drop_keys(receivers):
    origin = receivers.url.replace("http", "json")
    assert send_to("webhook", f"{origin}{HOOK}?:desk=night&:title=subject&:version=") is None
    assert receivers.asked(HOOK) == [
        {
            "subject": "Fire",
            "message": "火事",
            "attachments": [],
            "type": "warning",
            "desk": "night",
        }
    ]
