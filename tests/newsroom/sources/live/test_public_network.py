"""The guard against private networks. No name is looked up and no connection is opened."""

import httpx
import pytest
from asgiref.sync import async_to_sync

from newsroom.sources.live import public_network
from newsroom.sources.live.client import ServiceClient
from newsroom.sources.live.errors import SourceError
from newsroom.sources.live.public_network import PublicOnlyTransport, is_public

PUBLIC, ALSO_PUBLIC, PRIVATE = "11.22.33.44", "2400:1::1", "10.1.2.3"


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", PRIVATE, "172.16.0.9", "192.168.0.9", "100.64.0.9"),
        *("169.254.0.9", "224.0.0.9", "255.255.255.255", "::", "::1", "fd12::9", "fe80::9%eth0"),
        *("fec0::9", "::ffff:10.1.2.3", "::10.1.2.3", "64:ff9b::10.1.2.3", "2002:a01:203::"),
    ],
)
def test_these_are_private(address):
    assert not is_public(address)


def test_these_are_public():
    assert all(map(is_public, [PUBLIC, ALSO_PUBLIC, f"64:ff9b::{PUBLIC}"]))


@pytest.fixture
def asked():
    return []


@pytest.fixture
def download(monkeypatch, asked):
    """Each look-up gets the next of `answers`. /moved redirects, and IPv6 is unreachable."""

    def serve(request):
        asked.append(
            (request.url.host, request.headers["host"], request.extensions["sni_hostname"])
        )
        if ":" in request.url.host:
            raise httpx.ConnectError("no route")
        if request.url.path == "/moved":
            return httpx.Response(302, headers={"Location": request.url.params["to"]})
        return httpx.Response(200, text="feed")

    def download(url, *answers):
        remaining = iter(answers)

        async def resolve(host):
            return next(remaining)

        monkeypatch.setattr(public_network, "resolve", resolve)
        transport = PublicOnlyTransport(httpx.MockTransport(serve))
        client = ServiceClient("", bearer=False, transport=transport)
        try:
            return async_to_sync(client.download)(url, 100).body
        except SourceError as error:
            return error.problem

    return download


def test_it_connects_to_the_address_that_it_checked_under_the_feeds_name(download, asked):
    assert download("https://news.test/rss", [ALSO_PUBLIC, PUBLIC], [PRIVATE]) == b"feed"
    assert asked == [(address, "news.test", "news.test") for address in (ALSO_PUBLIC, PUBLIC)]


def test_one_private_address_among_a_names_addresses_refuses_it(download, asked):
    assert (download("https://news.test/rss", [PUBLIC, PRIVATE]), asked) == ("private", [])


@pytest.mark.parametrize("to", ["http://wiki.test/", "/rss"])
def test_a_redirect_is_checked_anew_even_on_the_same_host(download, asked, to):
    url = f"https://news.test/moved?to={to}"
    assert download(url, [PUBLIC], [PRIVATE]) == "private"
    assert len(asked) == 1
    assert download(url, [PUBLIC], [PUBLIC]) == b"feed"
