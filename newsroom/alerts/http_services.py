"""Apprise services for Slack, Teams and webhooks that remember the HTTP response.

The built-in ones report only success or failure, and a retry needs the status and `Retry-After`.
"""

import html
from typing import Any

import requests
from apprise import NotifyBase, NotifyFormat, NotifyType
from apprise.plugins.custom_json import NotifyJSON
from apprise.plugins.workflows import NotifyWorkflows

# A card reads Markdown, and would show a backslash that escapes it.
_NO_MARKDOWN = str.maketrans("*_`~", "＊＿｀～")


class HttpService(NotifyBase):
    """Overrides `send`, the method through which an apprise plug-in delivers a message."""

    outcome: requests.Response | requests.RequestException | None = None

    def build_request(self, body: str, title: str, notify_type: NotifyType) -> dict[str, Any]:
        """Arguments for `requests.request`."""
        raise NotImplementedError

    def is_success(self, response: requests.Response) -> bool:
        return 200 <= response.status_code < 300

    def send(
        self,
        body: str,
        title: str = "",
        notify_type: NotifyType = NotifyType.INFO,
        attach: Any = None,
        **_: Any,
    ) -> bool:
        request = self.build_request(body, title, notify_type)
        request.setdefault("method", "POST")
        request["headers"] = {"User-Agent": self.app_id} | request.get("headers", {})
        try:
            with requests.request(
                **request,
                timeout=self.request_timeout,
                verify=self.verify_certificate,
                allow_redirects=False,  # a redirected POST becomes a GET, and would seem delivered
                stream=True,  # so that a large body is never downloaded
            ) as response:
                self.outcome = response
                return self.is_success(response)
        except requests.RequestException as error:
            self.outcome = error
            return False


class Slack(HttpService):
    """Posts go in plain-text blocks. The `text` beside them is a phone's preview, and the link."""

    title_maxlen, body_maxlen = 150, 3_000
    link = ""

    def __init__(self, webhook_url: str, **options: Any) -> None:
        super().__init__(**options)
        self.webhook_url = webhook_url

    def build_request(self, body: str, title: str, notify_type: NotifyType) -> dict[str, Any]:
        title, body = html.escape(title, quote=False), html.escape(body, quote=False)
        header = {"type": "plain_text", "text": title[: self.title_maxlen], "emoji": True}
        blocks = [
            {"type": "header", "text": header},
            {"type": "section", "text": {"type": "plain_text", "text": body}},
        ]
        payload = {
            "attachments": [{"blocks": blocks, "color": self.color(notify_type)}],
            "text": f"<{self.link}|{title}>" if self.link else title,
        }
        headers = {"Content-Type": "application/json; charset=utf-8"}
        return {"url": self.webhook_url, "headers": headers, "json": payload}

    def is_success(self, response: requests.Response) -> bool:
        return response.status_code == 200 and next(response.iter_content(16), b"") == b"ok"


class Teams(HttpService, NotifyWorkflows):
    """Our own card: apprise's clips the title, and has no way to link."""

    notify_format = NotifyFormat.TEXT
    body_maxlen = 3_000  # at six bytes of JSON each, within Teams' 28 KB
    link = link_title = ""

    def build_request(self, body: str, title: str, notify_type: NotifyType) -> dict[str, Any]:
        origin = f"https://{self.host}:{self.port}" if self.port else f"https://{self.host}"
        prefix = "/powerautomate/automations/direct" if self.power_automate else ""
        if prefix and self.routing_id:
            prefix += f"/cu/{self.routing_id}"
        return {
            "url": f"{origin}{prefix}/workflows/{self.workflow}/triggers/manual/paths/invoke",
            "params": {
                "api-version": self.api_version,
                "sp": "/triggers/manual/run",
                "sv": "1.0",
                "sig": self.signature,
            },
            "json": {
                "type": "message",
                "attachments": [
                    {
                        "contentType": "application/vnd.microsoft.card.adaptive",
                        "content": self._card(body, title, notify_type),
                    }
                ],
            },
        }

    def _card(self, body: str, title: str, notify_type: NotifyType) -> dict[str, Any]:
        heading, *lines = (
            {"type": "TextBlock", "text": text.translate(_NO_MARKDOWN), "wrap": True}
            for text in (title, *body.splitlines())
        )
        colour = "Attention" if notify_type == NotifyType.FAILURE else "Default"
        link = {"type": "Action.OpenUrl", "title": self.link_title, "url": self.link}
        return {
            "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
            "type": "AdaptiveCard",
            "version": "1.4",
            "body": [heading | {"weight": "Bolder", "size": "Large", "color": colour}, *lines],
            "actions": [link] if self.link else [],
            "msteams": {"width": "full"},
        }

    def is_success(self, response: requests.Response) -> bool:
        return response.status_code in (200, 202)


class Webhook(HttpService, NotifyJSON):
    def build_request(self, body: str, title: str, notify_type: NotifyType) -> dict[str, Any]:
        payload = {
            "version": "1.0",
            "title": title,
            "message": body,
            "attachments": [],
            "type": notify_type.value,
        }
        # In a jsons:// address, `:key=value` adds a key, or renames or drops one of those above.
        for key, value in self.payload_extras.items():
            if key not in payload:
                payload[key] = value
            elif value:
                payload[value] = payload.pop(key)
            else:
                del payload[key]
        return {
            "method": self.method,
            "url": self.request_url,
            "params": self.params,
            "headers": self.headers,
            "auth": self.request_auth,
            "json": payload,
        }
