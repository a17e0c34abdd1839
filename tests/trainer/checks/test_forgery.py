import pytest

from hamkeep.trainer.checks import forgery
from hamkeep.trainer.mail.auth_results import Authentication, authentication, entry_hop
from hamkeep.trainer.mail.domains import registered_domain
from hamkeep.trainer.mail.received import Hop
from hamkeep.trainer.mail.trust_boundary import UNKNOWN_BOUNDARY
from tests.trainer.small_mail import mail

PASS = "spf=pass smtp.mailfrom=a@firm.example; dkim=pass header.d=firm.example; dmarc=pass"
FAIL = "spf=fail smtp.mailfrom=firm.example; dkim=none; dmarc=fail header.from=firm.example"
PASSED, FAILED = Authentication("pass", "pass", "pass"), Authentication("fail", "none", "fail")


def hop(host="out.relay.example", ip="192.0.2.1", by="mx.example.org"):
    return f"Received: from {host} ({host} [{ip}])\n\tby {by} with ESMTPS id 1; 1 Jan 2024 10:00"


def report(results, author="mx.example.org"):
    return f"Authentication-Results: {author};\n {results}"


def letter(*fields):
    return mail("Hello", *fields, sender="office@firm.example")


def route_of(message):
    return forgery.route_of(message, UNKNOWN_BOUNDARY)


def is_genuine(message, known):
    return forgery.is_genuine(route_of(message), message.sender, known)


USUAL = [route_of(letter(hop()))]
STRANGE = hop("dsl.isp.example", "203.0.113.9")
LIST = (hop("mail.lists.example", "198.51.100.7"), "List-Id: <talk.lists.example>")


@pytest.mark.parametrize(
    ("origin", "helo", "host", "ip"),
    [
        ("a.example (b.example. [192.0.2.1])", "a.example", "b.example", "192.0.2.1"),
        ("[10.0.0.1] (unknown [192.0.2.1])", "[10.0.0.1]", "unknown", "192.0.2.1"),
        ("a (b.example [192.0.2.1] (may be forged))", "a", "unknown", "192.0.2.1"),
        ("b.example ([192.0.2.1]:25 helo=[10.0.0.1])", "[10.0.0.1]", "b.example", "192.0.2.1"),
        ("[192.0.2.1] (helo=a.example)", "a.example", "unknown", "192.0.2.1"),
        ("b.example (HELO a.example) (192.0.2.1)", "a.example", "b.example", "192.0.2.1"),
        ("a (b.example [IPv6:2001:db8::1])", "a", "b.example", "2001:db8::1"),
    ],
)
def test_the_dialects_of_received_are_read(origin, helo, host, ip):
    message = letter(f"Received: from {origin} by mx.example.org with ESMTP")
    assert entry_hop(message) == Hop(helo, host, ip, "mx.example.org", "esmtp")


def test_the_entry_is_the_first_hop_from_outside():
    inside = [
        hop("localhost", "127.0.0.1"),
        hop("gate.example.org", "198.51.100.1", by="store.example.org"),
    ]
    assert entry_hop(letter(*inside, STRANGE, hop())).ip == "203.0.113.9"
    assert entry_hop(letter(*inside)) is None


@pytest.mark.parametrize(
    ("host", "name"), [("a.b.example.co.uk", "example.co.uk"), ("mx.abc.de.", "abc.de"), ("", "")]
)
def test_organisation(host, name):
    assert registered_domain(host) == name


SERVERS = {
    "gmail": lambda results: [
        "Received: by 2002:a05:6000::1 with SMTP id 1",
        hop(by="mx.google.com"),
        report(results, "mx.google.com"),
        report(PASS, "mx.google.com"),
    ],
    "microsoft": lambda results: [
        "Received: from a.prod.outlook.com (2603:10a6::1) by b.prod.outlook.com with HTTPS",
        "Received: from c.outlook.com (2603:10a6::2) by d.outlook.office365.com with Microsoft",
        f"Authentication-Results: {results}",
        "Received: from a.example (192.0.2.1) by e.mail.protection.outlook.com (10.0.0.1)",
        f"Authentication-Results: {PASS}",
    ],
    "fastmail": lambda results: [
        "Received: from mx4 ([10.202.2.203]) by compute1.internal (LMTPProxy)",
        *(report(result, "mx4.messagingengine.com") for result in results.split("; ")),
        hop(by="mx4.messagingengine.com"),
        report(PASS, "mx4.messagingengine.com"),
    ],
    "postfix": lambda results: [report(results), hop(), report(PASS)],
}


@pytest.mark.parametrize("server", SERVERS)
def test_only_the_receivers_report_counts(server):
    good, forged = letter(*SERVERS[server](PASS)), letter(*SERVERS[server](FAIL))
    assert (authentication(good), authentication(forged)) == (PASSED, FAILED)
    assert is_genuine(good, [route_of(letter(STRANGE))])
    assert not is_genuine(forged, [route_of(good)])


@pytest.mark.parametrize("author", ["mx.example.org", "mx.google.com", "firm.example"])
def test_a_pass_that_the_sender_supplied_counts_for_nothing(author):
    forged = letter(STRANGE, report(PASS, author), hop(by=author))
    assert authentication(forged) == Authentication()
    assert not is_genuine(forged, USUAL)


def test_a_milter_that_reports_below_its_hop_is_believed_once_known_to():
    known = [route_of(letter(hop(), report(PASS)))]
    assert is_genuine(letter(hop(), report(PASS)), known)
    assert not is_genuine(letter(hop(), report(FAIL), report(PASS)), known)


def test_a_nameless_report_below_the_hop_is_not_the_milters():
    known = [route_of(letter(hop(), report(PASS)))]
    assert not is_genuine(letter(STRANGE, f"Authentication-Results: {PASS}"), known)


def test_another_servers_failure_is_ignored():
    assert is_genuine(letter(hop(), report(FAIL, "relay.example")), USUAL)


def test_a_result_inside_a_comment_is_not_one():
    results = 'spf=none (x; dmarc=pass) smtp.mailfrom="; dkim=pass "@a.example'
    assert authentication(letter(report(results), hop())) == Authentication(spf="none")


def test_a_pass_for_another_domain_proves_nothing():
    results = "dkim=pass header.d=notfirm.example; spf=pass smtp.mailfrom=notfirm.example"
    assert not is_genuine(letter(report(results), STRANGE), USUAL)


def test_without_evidence_the_sender_is_genuine():
    assert is_genuine(letter(), USUAL)
    assert is_genuine(letter(STRANGE), [])
    assert is_genuine(letter(STRANGE), [route_of(letter())])


def test_a_providers_changing_relays_and_the_senders_own_server_are_genuine():
    assert is_genuine(letter(hop("eu7.relay.example", "203.0.113.9")), USUAL)
    assert is_genuine(letter(hop("mail.firm.example", "203.0.113.9")), USUAL)


@pytest.mark.parametrize(
    "origin", ["out.relay.example (unknown [203.0.113.9])", "firm.example ([203.0.113.9])"]
)
def test_a_borrowed_name_is_no_route(origin):
    assert not is_genuine(letter(f"Received: from {origin} by mx.example.org"), USUAL)


def test_a_list_is_no_strange_route_but_list_fields_alone_are_no_list():
    assert is_genuine(letter(*LIST), USUAL)
    assert is_genuine(letter(hop()), [route_of(letter(*LIST))])
    assert not is_genuine(letter(STRANGE, LIST[1]), USUAL)


def test_failures_are_excused_only_on_a_known_list_or_forwarder():
    assert is_genuine(letter(report(FAIL), *LIST), [route_of(letter(*LIST))])
    assert not is_genuine(letter(report(FAIL), *LIST), USUAL)
    forwarded = letter(report("spf=softfail"), hop("alumni.example", "198.51.100.9"))
    assert is_genuine(forwarded, [route_of(forwarded)])
    assert not is_genuine(forwarded, [])
