import pytest

from hamkeep.trainer.checks.forgery import is_forged_for_certain, is_genuine, route_of
from hamkeep.trainer.mail.trust_boundary import UNKNOWN_BOUNDARY
from tests.trainer import servers
from tests.trainer.servers import Origin, fails, hop, passes, report
from tests.trainer.small_mail import mail

SENDER = "office@firm.example"
PASS, FAIL = passes("firm.example"), fails("firm.example")
FORGER = Origin("dsl.isp.example", "203.0.113.9")
OWN = hop(("out.relay.example", "192.0.2.1"))
STRANGE = hop(FORGER)
LIST = (hop(("mail.lists.example", "198.51.100.7")), "List-Id: Talk <talk.lists.example>")
SIGNATURE = "DKIM-Signature: v=1; d=firm.example"


def route(*fields, sender=SENDER):
    return route_of(mail("Hello", *fields, sender=sender), UNKNOWN_BOUNDARY)


def genuine(known, *fields):
    return is_genuine(route(*fields), SENDER, known)


USUAL = [route(OWN)]
ALWAYS_PASSED = [route(report(PASS), OWN)]


@pytest.mark.parametrize("author", ["mx.example.org", "mx.google.com", "firm.example"])
def test_a_pass_that_the_sender_supplied_counts_for_nothing(author):
    assert not genuine(USUAL, STRANGE, report(PASS, author), hop(FORGER, by=author))


def test_another_servers_failure_is_ignored():
    assert genuine(USUAL, OWN, report(FAIL, "relay.example"))


@pytest.mark.parametrize(
    "fields",
    [
        servers.icloud(FORGER, FAIL, []),
        servers.yahoo(
            FORGER,
            FAIL._replace(dmarc="dmarc=unknown header.from=firm.example"),
            [
                report(PASS, "mx.bad.example"),
                hop(("a.firm.example", "192.0.2.1"), "mx.bad.example"),
            ],
        ),
        [report('spf=fail smtp.mailfrom="a\\";dmarc=pass;\\"b"@bad.example'), STRANGE],
        [report(PASS), OWN, "From: robin@example.org"],
    ],
    ids=["iCloud", "Yahoo", "escaped quotes", "two senders"],
)
def test_a_forgery_is_known_without_any_history(fields):
    assert not genuine([], *fields)
    assert not route(*fields).authenticated


@pytest.mark.parametrize(
    ("results", "sender", "authenticated"),
    [
        ("dkim=pass header.d=news.firm.example", SENDER, True),
        ("spf=pass smtp.mailfrom=a@bounce.firm.example", "a@news.firm.example", True),
        ("dkim=pass header.d=xn--grn-ioa.example", "eva@grün.example", True),
        ("dmarc=pass", SENDER, True),
        ("dmarc=pass", f"{SENDER}, a@bad.example", False),
        ("dmarc=pass header.from=bad.example", SENDER, False),
        ("dkim=pass header.d=notfirm.example; spf=pass smtp.helo=firm.example", SENDER, False),
        ("dkim=pass header.d=firm.example; dmarc=fail", SENDER, False),
        ("dkim=pass header.d=a.gouv.fr", "a@b.gouv.fr", False),
        ("dkim=pass header.d=a.onmicrosoft.com", "a@b.onmicrosoft.com", False),
    ],
)
def test_a_pass_must_be_for_the_from_domain(results, sender, authenticated):
    assert route(report(results), STRANGE, sender=sender).authenticated == authenticated


def test_without_evidence_the_sender_is_genuine():
    assert genuine(USUAL)
    assert genuine([], STRANGE)
    assert genuine([route()], STRANGE)


def test_a_providers_changing_relays_and_the_senders_own_server_are_genuine():
    assert genuine(USUAL, hop(("eu7.relay.example", "203.0.113.9")))
    assert genuine(USUAL, hop(("mail.firm.example", "203.0.113.9")))


@pytest.mark.parametrize(
    "origin", ["out.relay.example (unknown [203.0.113.9])", "firm.example ([203.0.113.9])"]
)
def test_a_borrowed_name_is_no_route(origin):
    assert not genuine(USUAL, f"Received: from {origin} by mx.example.org")


def test_a_list_is_no_strange_route_but_list_fields_alone_are_no_list():
    assert genuine(USUAL, *LIST)
    assert genuine([route(*LIST)], OWN)
    assert not genuine(USUAL, STRANGE, LIST[1])


def test_a_list_on_another_domains_server_goes_by_its_envelope_where_nothing_is_checked():
    fields = ("Return-Path: <talk@lists.example>", STRANGE, LIST[1])
    assert genuine(USUAL, *fields)
    assert not genuine(USUAL, report("spf=none"), *fields)


def test_a_list_is_named_only_if_its_domain_had_a_hand_in_the_delivery():
    signed = report("dkim=pass header.d=lists.example")
    assert route(*LIST).list_id == route(signed, STRANGE, LIST[1]).list_id == "talk.lists.example"
    assert route(LIST[0], "List-Post: <mailto:Talk@lists.example>").list_id == "talk@lists.example"
    assert not route("Return-Path: <talk@lists.example>", STRANGE, LIST[1]).list_id
    assert route(STRANGE, LIST[1], "List-Post: <mailto:a@isp.example>").list_id == "a@isp.example"


def test_failures_are_excused_only_on_a_known_list_or_forwarder():
    assert genuine([route(*LIST)], report(FAIL), *LIST)
    assert not genuine(USUAL, report(FAIL), *LIST)
    forwarded = (report("spf=softfail"), hop(("alumni.example", "198.51.100.9")))
    assert genuine([route(*forwarded)], *forwarded)
    assert not genuine([], *forwarded)


@pytest.mark.parametrize(
    ("fields", "known", "is_certain"),
    [
        ([report(FAIL), STRANGE], ALWAYS_PASSED, True),
        ([report(FAIL), STRANGE, OWN], ALWAYS_PASSED, True),
        ([report(FAIL), STRANGE, LIST[1]], ALWAYS_PASSED, True),
        ([report(FAIL), STRANGE], [], False),
        ([report(FAIL), STRANGE], ALWAYS_PASSED + USUAL, False),
        ([report("spf=temperror; dmarc=temperror"), STRANGE], ALWAYS_PASSED, False),
        ([report(FAIL), OWN], ALWAYS_PASSED, False),
        ([report(FAIL), *LIST], ALWAYS_PASSED, False),
        ([report(FAIL), STRANGE, OWN, SIGNATURE], ALWAYS_PASSED, False),
        ([report(FAIL), STRANGE, OWN], [route(report(PASS.spf), OWN)], False),
    ],
)
def test_only_a_failure_without_an_honest_cause_is_certain(fields, known, is_certain):
    assert is_forged_for_certain(route(*fields), known) == is_certain
