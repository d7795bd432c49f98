"""From an address, as an admin pastes it, to the apprise service that sends there."""

import html
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from apprise import AppriseAsset, NotifyBase
from apprise.plugins.custom_json import NotifyJSON
from apprise.plugins.email import NotifyEmail
from apprise.plugins.slack import NotifySlack
from apprise.plugins.workflows import NotifyWorkflows
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_variables

from newsroom.alerts.models import DestinationKind
from newsroom.web.client_address import is_private

ANSWER_SECONDS = 10
EXPECTED = {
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
_NEEDS = {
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
# A redirected POST becomes a GET, which would pass for a delivery.
_ASSET = AppriseAsset(app_id="Hinomi", app_desc="Hinomi", http_redirects=False)
_ALWAYS = {"asset": _ASSET, "cto": ANSWER_SECONDS, "rto": ANSWER_SECONDS}
_CHAT = _ALWAYS | {"include_image": False, "template": None}


class Slack(NotifySlack):
    """Posts go in plain-text blocks, which give a phone no preview and a reader no link."""

    preview = link = ""

    def _send(self, url: str, payload: dict[str, Any], *args: Any, **options: Any) -> Any:
        text = html.escape(self.preview, quote=False)
        linked = f"<{self.link}|{text}>" if self.link else text
        return super()._send(url, payload | {"text": linked}, *args, **options)


@sensitive_variables()
def service_at(kind: str, address: str) -> NotifyBase:
    """Connects to nothing. Raises `ValidationError`, whose text never quotes the address."""
    try:
        parts = urlsplit(address)
        readable = re.fullmatch(r"[!-~]+", address) and parts.hostname and parts.port != 0
        service = _READERS[kind](address) if readable else None
    except Exception:  # apprise's own errors quote the tokens
        service = None
    if not service:
        raise ValidationError(_NEEDS[kind])
    return service


def _slack(address: str) -> NotifyBase | None:
    hook = re.fullmatch(r"(https?://[^/?#]+/services)/(\w+)/(\w+)/(\w+)/?", address)
    if not (hook and is_private(address)):
        return None
    tokens = dict(zip(("token_a", "token_b", "token_c"), hook.groups()[1:], strict=True))
    service = Slack(**tokens, **_CHAT, use_blocks=True, include_footer=False)
    service.webhook_url = hook[1]  # GovSlack, or a proxy, has another host
    return service


def _teams(address: str) -> NotifyBase | None:
    own = address.startswith("workflows://")
    read = NotifyWorkflows.parse_url if own else NotifyWorkflows.parse_native_url
    return NotifyWorkflows(**read(address) | _CHAT)


def _email(address: str) -> NotifyBase | None:
    if not address.startswith(("mailto://", "mailtos://")):
        return None
    options = NotifyEmail.parse_url(address)
    if not options["targets"]:
        return None
    # Left to itself, apprise guesses a provider's server from the domain of the user's name.
    server = {"smtp_host": options["smtp_host"] or options["host"]}
    service = NotifyEmail(**options | server | _ALWAYS)
    return service if service.targets else None


def _webhook(address: str) -> NotifyBase | None:
    if address.startswith(("json://", "jsons://")):
        return NotifyJSON(**NotifyJSON.parse_url(address) | _ALWAYS)
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https"):
        return None
    # Apprise would take the query for options of its own.
    options = NotifyJSON.parse_url(f"{parts.scheme.replace('http', 'json')}://{parts.netloc}")
    target = f"{parts.path}?{parts.query}" if parts.query else parts.path
    service = NotifyJSON(**options | _ALWAYS)
    service.fullpath = target
    return service


_READERS: dict[str, Callable[[str], NotifyBase | None]] = {
    DestinationKind.SLACK: _slack,
    DestinationKind.TEAMS: _teams,
    DestinationKind.EMAIL: _email,
    DestinationKind.WEBHOOK: _webhook,
}
