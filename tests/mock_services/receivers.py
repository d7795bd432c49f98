"""What alerts are sent to: Slack, a Teams workflow, a webhook and a mail server."""

import asyncio
import email
import email.policy
import re
import ssl

from aiohttp import web
from aiosmtpd.smtp import SMTP, AuthResult

from tests.mock_services.service import MockService

SECRET = "s3cretForTests"
SLACK = f"/services/T000/B000/{SECRET}"
TEAMS = "/workflows/f1ow/triggers/manual/paths/invoke"
HOOK = f"/hook/{SECRET}"
SLACK_LENGTHS = {"header": 150, "section": 3_000}
TEAMS_BYTES = 28_000


def shows_whole_in_teams(message):
    """Also false for a card that Teams would take, and then clip or show with a dead link."""
    [attachment] = message["attachments"]
    card = attachment["content"]
    return (
        (message["type"], attachment["contentType"], card["type"])
        == ("message", "application/vnd.microsoft.card.adaptive", "AdaptiveCard")
        and all(block.get("wrap") is True for block in card["body"])
        and not any(re.match(r"https?\\?:", block["text"]) for block in card["body"])
        and all(re.match("https?://", action["url"]) for action in card.get("actions", ()))
    )


class MockReceivers(MockService):
    """With a trustme `certificate` it is also Teams, which apprise reaches only over https."""

    def __init__(self, certificate=None):
        self._certificate = certificate
        self.mails = []
        self.slow_may_answer = False
        super().__init__()

    def routes(self):
        return [
            web.post(SLACK, self._slack),
            web.post(TEAMS, self._teams),
            web.post(HOOK, self._hook),
            web.post("/slow", self._slow),
        ]

    async def _start(self):
        await super()._start()
        mail = await self._loop.create_server(self._mail_session, "127.0.0.1", 0)
        self._mail_server, mail_port = mail, mail.sockets[0].getsockname()[1]
        people = "from=desk@example.test&to=night@example.test"
        self.addresses = {
            "slack": self.url + SLACK,
            "webhook": f"{self.url}{HOOK}?format=a%2Fb",
            "email": f"mailto://desk:{SECRET}@127.0.0.1:{mail_port}?{people}",
        }
        if self._certificate:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            self._certificate.configure_cert(context)
            await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=context).start()
            port = self._runner.addresses[1][1]
            self.addresses["teams"] = f"workflows://127.0.0.1:{port}/f1ow/{SECRET}"

    def stop_refusing(self):
        self._refusals.clear()

    def close(self):
        self._loop.call_soon_threadsafe(self._mail_server.close)
        super().close()

    async def _slack(self, request):
        blocks = [b for each in (await request.json())["attachments"] for b in each["blocks"]]
        if all(0 < len(block["text"]["text"]) <= SLACK_LENGTHS[block["type"]] for block in blocks):
            return web.Response(text="ok")
        return web.Response(status=400, text="invalid_blocks")

    async def _teams(self, request):
        if request.query["sig"] != SECRET:
            return web.Response(status=401)
        if request.content_length > TEAMS_BYTES:
            return web.Response(status=413)
        return web.Response(status=202 if shows_whole_in_teams(await request.json()) else 400)

    async def _hook(self, request):
        return web.Response(status=204)

    async def _slow(self, request):
        while not self.slow_may_answer:
            await asyncio.sleep(0.02)
        return web.Response()

    def _mail_session(self):
        def log_in(server, session, envelope, mechanism, login):
            return AuthResult(success=login.password == SECRET.encode(), handled=False)

        return SMTP(self, hostname="mock", authenticator=log_in, auth_require_tls=False)

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"
