"""The desk's public address, and the proxies whose word about a client is taken."""

from ipaddress import ip_network

from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port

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
