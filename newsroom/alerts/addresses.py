"""Parsing the address that an admin pastes into the apprise service that sends to it."""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

from apprise import AppriseAsset, NotifyBase
from apprise.plugins.email import NotifyEmail
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_variables

from newsroom.alerts.http_services import Slack, Teams, Webhook
from newsroom.alerts.models import DestinationKind
from newsroom.web.client_address import is_encrypted_or_local

TIMEOUT_SECONDS = 10
ADDRESS_HELP = {
    DestinationKind.SLACK.value: _(
        "An incoming webhook, such as https://hooks.slack.com/services/T…/B…/…"
    ),
    DestinationKind.TEAMS.value: _(
        "A Workflows webhook: https://…/workflows/…/paths/invoke?…&sig=…"
    ),
    DestinationKind.EMAIL.value: _(
        "mailtos://USER:PASSWORD@SERVER:587?from=SENDER&to=READER,READER with signs in the user"
        " and password percent-encoded. For a relay without encryption, mailto://SERVER:25?…"
    ),
    DestinationKind.WEBHOOK.value: _("An https:// or http:// address that takes JSON by POST."),
}
_ERRORS = {
    DestinationKind.SLACK.value: _(
        "A Slack address starts with https:// and has three codes after services/."
    ),
    DestinationKind.TEAMS.value: _(
        "A Teams address is on a Microsoft host, and has /workflows/ and sig=."
    ),
    DestinationKind.EMAIL.value: _(
        "An e-mail address here needs the mail server, a sender and a reader."
    ),
    DestinationKind.WEBHOOK.value: _(
        "A webhook’s address starts with https:// or http://, and has no spaces."
    ),
}
_OPTIONS = {
    "asset": AppriseAsset(app_id="Hinomi", app_desc="Hinomi"),
    "cto": TIMEOUT_SECONDS,  # to connect
    "rto": TIMEOUT_SECONDS,  # to read
}


@sensitive_variables()
def parse_address(kind: str, address: str) -> NotifyBase:
    """Connects to nothing. Raises `ValidationError`, whose text never quotes the address."""
    try:
        parts = urlsplit(address)
        readable = re.fullmatch(r"[!-~]+", address) and parts.hostname and parts.port != 0
        service = _PARSERS[kind](address) if readable else None
    except Exception:  # apprise's own errors quote the tokens
        service = None
    if not service:
        raise ValidationError(_ERRORS[kind])
    return service


def _slack(address: str) -> NotifyBase | None:
    # Any host is accepted, for GovSlack or a proxy.
    is_webhook = re.fullmatch(r"https?://[^/?#]+/services/\w+/\w+/\w+/?", address)
    if not (is_webhook and is_encrypted_or_local(address)):
        return None
    return Slack(address.rstrip("/"), **_OPTIONS)


def _teams(address: str) -> NotifyBase | None:
    is_apprise_url = address.startswith("workflows://")
    parse = Teams.parse_url if is_apprise_url else Teams.parse_native_url
    return Teams(**parse(address) | _OPTIONS | {"include_image": False, "template": None})


def _email(address: str) -> NotifyBase | None:
    if not address.startswith(("mailto://", "mailtos://")):
        return None
    options = NotifyEmail.parse_url(address)
    if not options["targets"]:
        return None
    # Left to itself, apprise guesses a provider's server from the domain of the user's name.
    server = {"smtp_host": options["smtp_host"] or options["host"]}
    service = NotifyEmail(**options | server | _OPTIONS)
    return service if service.targets else None


def _webhook(address: str) -> NotifyBase | None:
    if address.startswith(("json://", "jsons://")):
        return Webhook(**Webhook.parse_url(address) | _OPTIONS)
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https"):
        return None
    # Apprise would take the query for options of its own.
    options = Webhook.parse_url(f"{parts.scheme.replace('http', 'json')}://{parts.netloc}")
    target = f"{parts.path}?{parts.query}" if parts.query else parts.path
    service = Webhook(**options | _OPTIONS)
    service.fullpath = target
    return service


_PARSERS: dict[str, Callable[[str], NotifyBase | None]] = {
    DestinationKind.SLACK: _slack,
    DestinationKind.TEAMS: _teams,
    DestinationKind.EMAIL: _email,
    DestinationKind.WEBHOOK: _webhook,
}
