import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hamkeep.trainer.checks.forgery import route_of
from hamkeep.trainer.mail.auth_results import Check, read_report, spf_as_report
from hamkeep.trainer.mail.domains import is_shared_domain, normalise_address, registered_domain
from hamkeep.trainer.mail.received import Hop, is_from_outside, read_hop
from hamkeep.trainer.mail.trust_boundary import TrustBoundary, learn_boundary
from tests.trainer.small_mail import mail

fuzz = settings(max_examples=100, derandomize=True, database=None, deadline=None)


@pytest.mark.parametrize(
    ("origin", "helo", "host", "ip"),
    [
        ("a.example (b.example. [192.0.2.1])", "a.example", "b.example", "192.0.2.1"),
        ("[10.0.0.1] (unknown [192.0.2.1])", "[10.0.0.1]", "unknown", "192.0.2.1"),
        ("a (b.example [192.0.2.1] (may be forged))", "a", "unknown", "192.0.2.1"),
        ("b.example ([192.0.2.1]:25 helo=[10.0.0.1])", "[10.0.0.1]", "b.example", "192.0.2.1"),
        ("[192.0.2.1] (helo=a.example)", "a.example", "unknown", "192.0.2.1"),
        ("b.example (HELO a.example) (192.0.2.1)", "a.example", "b.example", "192.0.2.1"),
        ("192.0.2.1 (EHLO [10.0.0.1])", "[10.0.0.1]", "", "192.0.2.1"),
        ("a.example [192.0.2.1]", "a.example", "", "192.0.2.1"),
        ("a (b.example [IPv6:2001:db8::1])", "a", "b.example", "2001:db8::1"),
        ("by (b.example [192.0.2.1]) (Client CN by c with LMTP)", "by", "b.example", "192.0.2.1"),
        ("a ([10.0.0.1] x@b.example [192.0.2.1])", "a", "", "192.0.2.1"),
    ],
)
def test_the_dialects_of_received_are_read(origin, helo, host, ip):
    hop = read_hop(f"from {origin} by mx.example.org (10.0.0.2) with ESMTP")
    assert hop == Hop(helo, host, ip, "mx.example.org", "esmtp")
    assert is_from_outside(hop)


@pytest.mark.parametrize(
    ("text", "checks"),
    [
        ("mx; none", []),
        ("mx 1; dkim / 1 = pass header . d = a.example", [("dkim", "pass", "a.example")]),
        ('"mx"; spf=pass smtp.mailfrom="b@a.example"', [("spf", "pass", "a.example")]),
        ("mx; dkim=pass header.i=@b.example header.d=a.example", [("dkim", "pass", "a.example")]),
        ("mx; dmarc=pass(p=none) header.from=ä.example", [("dmarc", "pass", "xn--4ca.example")]),
        ("mx; spf=pass smtp.helo=a.example", [("spf", "pass", "")]),
        ("mx; spf=none (a (b (c; dmarc=pass) ; dkim=pass) \\); dkim=pass)", [("spf", "none", "")]),
        (
            'mx; spf=fail smtp.mailfrom="a\\";dmarc=pass;\\"b"@b.example',
            [("spf", "fail", "b.example")],
        ),
        ('mx; spf=pass smtp.mailfrom="a@a.example ("@b.example', [("spf", "pass", "b.example")]),
        ('mx; dkim=pass reason="x header.d=a.example" header.d=b.c', [("dkim", "pass", "b.c")]),
        (
            'mx; spf=none (it"s); dkim=pass header.d=a.example',
            [("spf", "none", ""), ("dkim", "pass", "a.example")],
        ),
        ("mx; spf=fail (a); dkim=pass header.d=a.example; b)", [("spf", "fail", "")]),
        ("mx; x-arc-dkim=pass header.d=a.example; arc=pass (dkim=pass)", []),
    ],
)
def test_a_report_is_read_by_its_grammar(text, checks):
    assert read_report(text) == ("mx", tuple(Check(*check) for check in checks))


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("pass (mailfrom) identity=mailfrom; envelope-from=a@a.example; helo=b", "a.example"),
        ('pass (x) client-ip=192.0.2.1; envelope-from="a@a.example"', "a.example"),
        ("pass (helo) identity=helo; envelope-from=a@a.example", ""),
        ("pass helo=b;envelope-from=a@a.example; envelope-from=b@b.example", ""),
    ],
)
def test_received_spf_speaks_only_for_the_envelope(text, domain):
    assert read_report(spf_as_report(text)).checks == (Check("spf", "pass", domain),)


@fuzz
@given(st.text(st.sampled_from([*'()"\\; =@', "a"]) | st.characters(), max_size=20))
def test_a_senders_words_in_a_quoted_string_or_comment_change_no_result(noise):
    words = f"{noise}; dmarc=pass {noise}".replace("\\", "\\\\")
    quoted, comment = words.replace('"', '\\"'), words.replace("(", "\\(").replace(")", "\\)")
    text = f'mx; spf=fail ({comment}) smtp.mailfrom="{quoted}"@b.example; dkim=none'
    assert read_report(text).checks == (Check("spf", "fail", "b.example"), Check("dkim", "none"))


WORDS = st.sampled_from(
    [
        *'()[]"\\;=@.:<> \t/ßä',
        *("from ", " by ", " with ", "helo=", "EHLO ", "192.0.2.1", "::1", "a.example", "xn--"),
        *("dkim=pass ", "dmarc=", "header.d=", "smtp.mailfrom=", "envelope-from=", "=?utf-8?q?"),
        *("\nReceived: from ", "\nAuthentication-Results: ", "\nReceived-SPF: ", "\nList-Id: "),
    ]
)


@fuzz
@given(st.lists(st.lists(WORDS, max_size=40).map("".join), max_size=6))
def test_any_fields_can_be_learned_from_and_read(texts):
    messages = [
        mail("", f"Received: from {text}", sender=f"a@{n}{text[:9]}")
        for n, text in enumerate(texts)
    ]
    boundary = learn_boundary((message, True) for message in messages)
    assert TrustBoundary.from_json(boundary.to_json()) == boundary
    for message in messages:
        route = route_of(message, boundary)
        assert not (route.authenticated and route.has_failed)


@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("a.b.example.co.uk", "example.co.uk"),
        ("mx.abc.de.", "abc.de"),
        ("dgfip.finances.gouv.fr", "finances.gouv.fr"),
        ("a.shop.firebaseapp.com", "shop.firebaseapp.com"),
        ("mail.Bücher.example", "xn--bcher-kva.example"),
        ("co.uk", "co.uk"),
        ("", ""),
    ],
)
def test_registered_domain(host, name):
    assert registered_domain(host) == name


@pytest.mark.parametrize(
    "written", ["Eva@GRÜN.example", "eva@gru\u0308n.example", "eva@XN--GRN-IOA.example"]
)
def test_a_domain_is_the_same_in_unicode_and_in_ascii(written):
    message = mail("", f"To: {written}", sender=written)
    assert {normalise_address(written), message.sender, *message.recipients} == {
        "eva@xn--grn-ioa.example"
    }


def test_a_providers_domain_is_shared_and_a_firms_is_not():
    assert all(map(is_shared_domain, ["gmail.com", "gmx.de", "mailbox.org", "a.onmicrosoft.com"]))
    assert not any(map(is_shared_domain, ["google.com", "example.org", ""]))
