import hashlib
import secrets
import time
from base64 import urlsafe_b64encode
from urllib.parse import urlencode

import jwt
from aiohttp import web

from tests.mock_services.service import MockService

CLIENT_ID, CLIENT_SECRET = "hinomi", "a-client-secret-of-thirty-two-bytes"


class MockProvider(MockService):
    """An OpenID Connect provider at which the person in `claims` is logged in already."""

    def __init__(self):
        self.claims, self.id_token_claims, self._challenges = {}, {}, {}
        super().__init__()

    def routes(self):
        return [
            web.get("/.well-known/openid-configuration", self._discovery),
            web.get("/authorization", self._authorization),
            web.post("/token", self._token),
            web.get("/userinfo", self._userinfo),
        ]

    async def _discovery(self, request):
        names = ("authorization", "token", "userinfo")
        endpoints = {f"{name}_endpoint": f"{self.url}/{name}" for name in names}
        return web.json_response(endpoints | {"issuer": self.url, "jwks_uri": self.url})

    async def _authorization(self, request):
        asked, code = request.query, secrets.token_hex()
        assert (asked["client_id"], asked["code_challenge_method"]) == (CLIENT_ID, "S256")
        assert "openid" in asked["scope"].split()
        self._challenges[code] = asked["code_challenge"]
        answer = urlencode({"code": code, "state": asked["state"]})
        raise web.HTTPFound(f"{asked['redirect_uri']}?{answer}")

    async def _token(self, request):
        sent = await request.post()
        proof = urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest())
        is_proven = self._challenges.pop(sent["code"], None) == proof.decode().rstrip("=")
        if not (is_proven and sent["client_secret"] == CLIENT_SECRET):
            return web.json_response({"error": "invalid_grant"}, status=400)
        claims = {"iss": self.url, "aud": CLIENT_ID, "sub": self.claims["sub"]}
        claims |= {"iat": int(time.time()), "exp": int(time.time()) + 300} | self.id_token_claims
        id_token = jwt.encode(claims, CLIENT_SECRET)
        return web.json_response(
            {"access_token": "a", "token_type": "Bearer", "id_token": id_token}
        )

    async def _userinfo(self, request):
        assert request.headers["Authorization"] == "Bearer a"
        return web.json_response(self.claims)
