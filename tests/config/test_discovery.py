"""No test here asks DNS or leaves loopback: `Discovery` is given both of its sources."""

import dns.rdata
import pytest

from hamkeep.config import discovery, servers
from hamkeep.config.discovery import Discovery, fetch_https
from hamkeep.config.errors import HamkeepError
from hamkeep.config.providers import PROVIDERS, Server, provider_for
from hamkeep.config.schema import Account, Smtp
from tests.config.web import serve, server_context

ADDRESS = "me@example.org"
AUTOCONFIG = "https://autoconfig.example.org/mail/config-v1.1.xml"
WELL_KNOWN = "https://example.org/.well-known/autoconfig/mail/config-v1.1.xml"
SRV = {("_imaps._tcp.example.org", "SRV"): ["5 0 993 b.example.", "1 0 994 a.example."]}


def autoconfig(*entries):
    listed = "".join(
        f'<incomingServer type="imap"><hostname>{host}</hostname><port>{port}</port>'
        f"<socketType>{kind}</socketType><username>%EMAILLOCALPART%</username></incomingServer>"
        for host, port, kind in entries
    )
    return f"<clientConfig><emailProvider>{listed}</emailProvider></clientConfig>".encode()


def world(pages=None, records=None):
    return Discovery(
        fetch=lambda url: (pages or {}).get(url, b""),
        query=lambda name, kind: [
            dns.rdata.from_text("IN", kind, text) for text in (records or {}).get((name, kind), [])
        ],
    )


@pytest.fixture
def daemon_sees(monkeypatch):
    yield lambda seen: monkeypatch.setattr(discovery, "Discovery", lambda: seen)
    servers._discovered.cache_clear()


def test_preset_needs_no_lookup():
    found = Discovery(fetch=pytest.fail, query=pytest.fail).find("Me@GMail.com")
    assert (found.server, found.authenticated) == (Server("imap.gmail.com"), True)


def test_presets_match_whole_domains_and_none_twice():
    domains = [domain for provider in PROVIDERS for domain in provider.domains]
    assert len(domains) == len(set(domains))
    assert provider_for("me@gmail.com.example", None) is None
    assert provider_for("me@gmail.com", "imap.example.org") is None
    assert provider_for(ADDRESS, "127.0.0.1") is None


@pytest.mark.parametrize("url", [AUTOCONFIG, WELL_KNOWN])
def test_autoconfig_outranks_dns_and_tls_outranks_starttls(url):
    page = autoconfig(("old.example", 143, "STARTTLS"), ("imap.%EMAILDOMAIN%", 993, "SSL"))
    found = world({url: page}, SRV).find(ADDRESS)
    assert (found.server, found.username) == (Server("imap.example.org"), "me")


@pytest.mark.parametrize(
    "page",
    [
        b"<html>Not found",
        b"<?xml version='1.0' encoding='nonsense'?><a/>",
        autoconfig(("imap.example.org", 143, "plain")),
        autoconfig(("two words", 993, "SSL")),
        autoconfig(("imap.example.org", 99999, "SSL")),
    ],
)
def test_broken_or_unencrypted_autoconfig_is_passed_over(page):
    assert world({AUTOCONFIG: page}).find(ADDRESS) is None


@pytest.mark.parametrize(
    ("exchangers", "host"),
    [
        (["1 ASPMX.L.google.com."], "imap.gmail.com"),
        (["0 example-org.mail.protection.outlook.com."], "outlook.office365.com"),
        (["20 aspmx.l.google.com.", "10 mx.example.org."], None),
        (["1 mx.notgoogle.com."], None),
    ],
)
def test_first_mx_names_the_provider(exchangers, host):
    found = world(records={("example.org", "MX"): exchangers}).find(ADDRESS)
    assert (found and found.server.host) == host


def test_srv_goes_by_priority_and_a_dot_means_no_service():
    assert world(records=SRV).find(ADDRESS).server == Server("a.example", 994)
    assert world(records={("_imaps._tcp.example.org", "SRV"): ["0 0 0 ."]}).find(ADDRESS) is None


def test_daemon_takes_a_host_from_verified_autoconfig(daemon_sees):
    daemon_sees(world({AUTOCONFIG: autoconfig(("imap.example.org", 993, "SSL"))}))
    assert servers.imap_server(Account(username=ADDRESS)) == Server("imap.example.org")


@pytest.mark.parametrize("records", [SRV, {("example.org", "MX"): ["1 smtp.google.com."]}])
def test_daemon_takes_no_host_from_dns_alone(daemon_sees, records):
    daemon_sees(world(records=records))
    with pytest.raises(HamkeepError, match=r"no password was sent.*add `host: "):
        servers.imap_server(Account(username=ADDRESS))


def test_autoconfig_comes_only_over_verified_tls(tmp_path, monkeypatch, cleanup):
    monkeypatch.setenv("no_proxy", "*")
    plain = cleanup.enter_context(serve(lambda *_: (200, {}, "forged")))
    pages = {"/": (200, {}, "real"), "/away": (302, {"Location": plain}, ""), "/no": (404, {}, "x")}
    url = cleanup.enter_context(serve(lambda path, _: pages[path], server_context(tmp_path / "ca")))
    assert fetch_https(url) == b""
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca"))
    assert [fetch_https(url + path) for path in pages] == [b"real", b"", b""]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, (993, "tls")),
        ({"port": 143}, (143, "starttls")),
        ({"security": "starttls"}, (143, "starttls")),
        ({"port": 143, "security": "tls"}, (143, "tls")),
        ({"port": 1993}, (1993, "tls")),
    ],
)
def test_port_and_security_follow_each_other(settings, expected):
    assert servers.imap_server(Account(username="a", host="h", **settings)) == Server(
        "h", *expected
    )


def test_smtp_port_465_means_tls():
    assert servers.smtp_server(Smtp(host="h")) == Server("h", 587, "starttls")
    assert servers.smtp_server(Smtp(host="h", port=465)) == Server("h", 465, "tls")


@pytest.mark.parametrize(
    ("address", "host"),
    [
        ("me@hotmail.nl", "outlook.office365.com"),
        ("me@outlook.com.au", "outlook.office365.com"),
        ("me@gmx.eu", "imap.gmx.net"),
        ("me@gmx.fr", "imap.gmx.com"),
        ("me@foxmail.com", "imap.qq.com"),
    ],
)
def test_a_providers_other_domains_have_its_preset(address, host):
    assert provider_for(address, None).imap == Server(host)


@pytest.mark.parametrize("address", ["me@icloud.com", "me@web.de", "me@qq.com"])
def test_advice_names_the_short_username_where_a_provider_uses_it(address):
    assert "before the @" in provider_for(address, None).advice
