import os
import re
import shutil
import ssl
import subprocess
from contextlib import ExitStack, suppress

import httpx
import pytest
import trustme
from django.core.exceptions import ImproperlyConfigured

from newsroom.config.environment import public_origin, trusted_networks
from tests.running_desk import HINOMI, MANAGE, PASSWORD, eventually
from tests.servers import free_port
from tests.watching import event_stream

NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; scgi_temp_path .;
    uwsgi_temp_path .;
    {site}
}}
"""
# Each party has a loopback address of its own, so that the desk can tell them apart.
PROXY, CLIENT = "127.0.0.1", "127.0.0.7"


@pytest.mark.parametrize(
    ("url", "origin", "host"),
    [
        ("https://Desk.Example.org/", "https://desk.example.org", "desk.example.org"),
        ("https://desk.example.org:443", "https://desk.example.org", "desk.example.org"),
        ("http://[::1]:8080", "http://[::1]:8080", "[::1]"),
    ],
)
def test_the_public_address_is_read_as_a_browser_writes_it(url, origin, host):
    assert public_origin(url) == (origin, host)


@pytest.mark.parametrize(
    "url", ["desk.example.org", "ftp://desk", "https://", "https://a.org/desk"]
)
def test_another_address_names_the_setting(url):
    with pytest.raises(ImproperlyConfigured, match="HINOMI_URL"):
        public_origin(url)


@pytest.mark.parametrize("proxies", [[], ["*"], ["proxy.example.org"]])
def test_https_needs_the_proxys_ip_address(proxies):
    with pytest.raises(ImproperlyConfigured, match="HINOMI_PROXIES"):
        trusted_networks(proxies, "https://desk.example.org")


def test_no_proxy_is_trusted_by_default(settings):
    assert settings.PROXIES == []


def site_for(desk, port, authority):
    """The documented file, with this test's ports and certificate."""
    certificate = desk.folder / "certificate.pem"
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(certificate)
    site = (MANAGE.parent / "docker" / "nginx.conf").read_text()
    site = site.replace("listen 443", f"listen {PROXY}:{port}").replace(":8000", f":{desk.port}")
    return re.sub(r"/etc/ssl/[^;]+", str(certificate), site)


@pytest.mark.skipif(not (shutil.which("nginx") or os.environ.get("CI")), reason="needs nginx")
def test_behind_nginx_an_admin_is_set_up_over_https(new_desk):
    desk, port, authority = new_desk.migrated(), free_port(), trustme.CA()
    origin = f"https://localhost:{port}"
    desk.environment |= {"HINOMI_URL": origin, "HINOMI_PROXIES": PROXY}
    desk.run("check", "--deploy", "--fail-level=WARNING")
    link = desk.run("setup_link").stdout.strip()
    (desk.folder / "nginx.conf").write_text(NGINX.format(site=site_for(desk, port, authority)))
    trust = ssl.create_default_context()
    authority.configure_trust(trust)
    transport = httpx.HTTPTransport(verify=trust, local_address=CLIENT)

    def healthy():
        with suppress(httpx.TransportError):
            return client.get(f"{desk.url}/healthz").is_success

    with ExitStack() as stack:
        for command in (
            ["nginx", "-p", desk.folder, "-c", "nginx.conf", "-e", "stderr"],
            [*HINOMI, "part", "web", f"--port={desk.port}"],
        ):
            process = stack.enter_context(subprocess.Popen(command, env=desk.environment))
            stack.callback(process.terminate)
        forged = {"X-Forwarded-For": "192.0.2.1", "X-Forwarded-Proto": "https"}
        client = stack.enter_context(httpx.Client(transport=transport, headers=forged, timeout=90))
        eventually(healthy, "the web server", pause=0.2)

        bypassing = client.get(f"{desk.url}/login/")
        assert bypassing.headers["Location"] == f"{origin}/login/"

        assert "max-age" in client.get(link).headers["Strict-Transport-Security"]
        form = {"username": "night", "password1": PASSWORD, "password2": PASSWORD}
        form["csrfmiddlewaretoken"] = client.cookies["csrftoken"]
        assert client.post(link, data=form, headers={"Origin": "https://a.test"}).status_code == 403
        assert client.post(link, data=form, headers={"Origin": origin}).is_redirect
        assert client.get(origin).status_code == 200
        with event_stream(client, "/banner/", origin=origin) as events:  # nginx holds nothing back
            assert "No worker" in next(events)["body"]
        assert {cookie.secure for cookie in client.cookies.jar} == {True}
    assert {str(address) for (address,) in desk.sql("SELECT address FROM audit_entry")} == {CLIENT}
