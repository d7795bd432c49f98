"""Reading settings from the environment, with errors that say how to fix a wrong value."""

import re
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_network
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port

MIN_TOKEN_LENGTH = 16
_POSTGRESQL = ("postgres", "postgresql", "psql", "pgsql")


class Environment(environ.Env):
    """The methods added here treat an empty variable as unset."""

    def __init__(self) -> None:
        super().__init__()
        self.names: set[str] = set()  # of all that have been asked for

    def get_value(self, var: str, *args: Any, **options: Any) -> Any:
        self.names.add(var)
        return super().get_value(var, *args, **options)

    def whole_number(self, name: str, default: int, *, least: int = 0, most: int = 10**12) -> int:
        value = self._stripped(name) or str(default)
        with suppress(ValueError):
            if least <= (number := int(value)) <= most:
                return number
        raise ImproperlyConfigured(
            f"{name} is {value!r}. Set it to a whole number from {least} to {most}, "
            f"or leave it out for {default}."
        )

    def one_of(self, name: str, choices: Sequence[str], default: str) -> str:
        if (value := self._stripped(name).lower() or default) in choices:
            return value
        raise ImproperlyConfigured(f"{name} is {value!r}. Set it to one of {', '.join(choices)}.")

    def switch(self, name: str) -> bool:
        on, off = ("true", "on", "yes", "1"), ("false", "off", "no", "0")
        return self.one_of(name, on + off, "false") in on

    def token(self, name: str) -> str:
        if 0 < len(value := self._stripped(name)) < MIN_TOKEN_LENGTH:
            raise ImproperlyConfigured(
                f"{name} is too easy to guess. Give it at least {MIN_TOKEN_LENGTH} characters, "
                "as `openssl rand -hex 24` does."
            )
        return value

    def database(self, name: str) -> dict[str, Any]:
        example = "postgres://user:password@host:5432/hinomi"
        if not (url := self._url(name, (*_POSTGRESQL, "sqlite"), example)):
            return {}
        if (found := self.db_url_config(url)).get("NAME") in ("", ":memory:"):
            raise ImproperlyConfigured(f"{name} names no database. Write it as {example}.")
        return found

    def redis(self, name: str) -> str:
        example = "redis://:password@host:6379/0"
        url = self._url(name, ("redis", "rediss"), example)
        if (number := urlsplit(url).path.strip("/")) and not number.isdecimal():
            raise ImproperlyConfigured(f"{name} must end in a number. Write it as {example}.")
        return url

    def items(self, name: str) -> Sequence[str]:
        return [item for each in self._stripped(name).split(",") if (item := each.strip())]

    def openid_provider(self, prefix: str) -> dict[str, Any]:
        """As django-allauth takes it. Empty if none is named."""
        names = [f"{prefix}_{name}" for name in ("URL", "CLIENT_ID", "CLIENT_SECRET")]
        url, client_id, secret = values = list(map(self._stripped, names))
        scopes = self.items(f"{prefix}_SCOPES") or ["openid", "profile", "email"]
        if not any(values):
            return {}
        if not all(values):
            raise ImproperlyConfigured(f"Single sign-on needs all of {', '.join(names)}.")
        # The provider's answers are trusted because of how they arrive.
        if not re.match(r"https://|http://(localhost|127\.0\.0\.1)(:\d+)?(/|$)", url):
            raise ImproperlyConfigured(f"{names[0]} is {url!r}. It must be an https address.")
        return {
            "provider_id": "oidc",
            "name": "OpenID Connect",
            "client_id": client_id,
            "secret": secret,
            "settings": {
                "server_url": url.rstrip("/"),
                "scope": scopes,
                "oauth_pkce_enabled": True,
            },
        }

    def _url(self, name: str, schemes: Sequence[str], example: str) -> str:
        """Validated here because a library's error would quote the URL, and its password."""
        if not (url := self._stripped(name)):
            return ""
        with suppress(ValueError):
            parts = urlsplit(url)
            # An @ beyond the host means that a password was cut in two.
            whole = parts.port != 0 and "@" not in parts.fragment + (parts.path or parts.query)
            if parts.scheme in schemes and "://" in url and (whole or parts.scheme == "sqlite"):
                return url
        raise ImproperlyConfigured(
            f"{name} cannot be read. Write it as {example}, and any of / ? # [ ] in the password "
            "as %2F %3F %23 %5B %5D."
        )

    def _stripped(self, name: str) -> str:
        self.names.add(name)
        return self.ENVIRON.get(name, "").strip()


DEFAULT_PORTS = {"http": "80", "https": "443"}


def public_origin(url: str) -> tuple[str, str]:
    """HINOMI_URL as a browser's Origin header has it, and its host alone."""
    scheme, _, rest = url.strip().lower().partition("://")
    host, port = split_domain_port(rest.removesuffix("/"))
    if scheme not in DEFAULT_PORTS or not host:
        raise ImproperlyConfigured(
            f"HINOMI_URL is {url!r}, which is not an address such as https://desk.example.org. "
            "It takes no path: the desk needs a host name of its own."
        )
    netloc = host if port in ("", DEFAULT_PORTS[scheme]) else f"{host}:{port}"
    return f"{scheme}://{netloc}", host


def trusted_networks(proxies: list[str], origin: str) -> list[str]:
    if origin.startswith("https:") and not proxies:
        raise ImproperlyConfigured(
            "HINOMI_URL is an https address, so set HINOMI_PROXIES to the IP address of the proxy "
            "that serves it, such as 127.0.0.1."
        )
    try:
        networks = [ip_network(proxy.strip(), strict=False) for proxy in proxies]
    except ValueError as error:
        raise ImproperlyConfigured(f"HINOMI_PROXIES: {error}.") from None
    # A server that listens on both kinds sees IPv4 peers as ::ffff:192.0.2.1.
    mapped = [f"::ffff:{net[0]}/{96 + net.prefixlen}" for net in networks if net.version == 4]
    return [*map(str, networks), *mapped]
