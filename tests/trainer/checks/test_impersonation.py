import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hamkeep.trainer.checks.impersonation import KnownSenders
from hamkeep.trainer.mail.message import Message
from tests.trainer.servers import hop, report
from tests.trainer.small_mail import mail

BANK, ANN, SAM = "alerts@mail.northbank.example", "ann@leefamily.example", "sam.okoro@gmail.com"
KNOWN = KnownSenders(
    [
        (BANK, "Northbank Alerts"),
        (ANN, "Ann Lee"),
        (SAM, ""),
        ("info@parker.example", "Parker"),
        ("shop@müller.example", "Müller"),
        ("news@ing.example", "ING"),
    ]
)


@pytest.mark.parametrize(
    ("sender", "imitated"),
    [
        ("Northbank <a@n0rthbank.example>", BANK),
        ("Anyone <a@n\u043erthbank.example>", BANK),
        ("Northbank <a@nörthbank.example>", BANK),
        ("N\u043erth\u200bbank <a@northbnak.example>", BANK),
        ("North Bank Fraud Team <a@northbanc.test>", BANK),
        ("Northbank <a@north-bank.example>", BANK),
        ("Northbank <a@northbank-login.example>", BANK),
        ("Security Team <a@secure-northbank.example>", BANK),
        ("service@northbanklogin.example", BANK),
        ("Northbank <a@mynorthbanksecureupdate24.example>", BANK),
        ("Northbank <a@northbank-xq7-verify.web.app>", BANK),
        ("Northbank <a@northbank-support.example>", BANK),
        ("Northbank <a@n0rthbank-mail.example>", BANK),
        ("Northbank <a@northbank.example.bad.test>", BANK),
        ("Northbank <a@northbank.secure-login.example>", BANK),
        ('"Lee, Ann" <x@leefarnily.example>', ANN),
        ("ann@leefamilly.example", ANN),
        (f'"{ANN}" <x@leefamly.example>', ANN),
        ("Sam Okoro <sam.okoro@gmai1.com>", SAM),
        ("ING <a@ing-inloggen.example>", "news@ing.example"),
    ],
)
def test_a_known_name_from_a_look_alike_domain_is_an_impostor(sender, imitated):
    assert KNOWN.imitated_by(mail(sender=sender)) == imitated


@pytest.mark.parametrize(
    "sender",
    [
        "Northbank <a@login.northbank.example>",
        "Northbank <a@northbank.co.uk>",
        "Northbank <a@northbank-mail.example>",
        "Northbank <a@northbanknews.example>",
        "Northbank <a@e-northbank.example>",
        "Northbank <a@northbank2.example>",
        "Northbank <a@northbank-authors.example>",
        "Northbank <a@northbank.zendesk.com>",
        "Ann Lee <ann@leefamily-photos.example>",
        "Ann Lee <ann.lee@gmail.com>",
        "Sam Okoro <sam.okoro@ymail.com>",
        "Barker <info@barker.example>",
        "info@barker.example",
        "Joe's Alarms <joe@parker-security.example>",
        "Müller <shop@mueller.example>",
        "Müller <shop@muller.example>",
        "ING <a@inc.example>",
        "Support <a@booking-login.example>",
        "",
    ],
)
def test_sister_domains_new_addresses_and_strangers_are_not(sender):
    assert KNOWN.imitated_by(mail(sender=sender)) is None


def test_a_help_desk_that_links_to_the_firm_and_not_to_itself_is_the_firms():
    def imitated(*hosts, domain="northbank-support.example"):
        body = " ".join(f"https://{host}/a" for host in hosts)
        return KNOWN.imitated_by(mail(body, sender=f"Northbank <a@{domain}>"))

    assert imitated("help.northbank.example") is None
    assert imitated("help.northbank.example", "northbank-support.example") == BANK
    assert imitated("help.northbank.example", domain="northbank-login.example") == BANK


def test_the_firms_own_signature_vouches_for_its_other_domain():
    fields = [report("dkim=pass header.d=northbank.example"), hop(("a.example", "192.0.2.1"))]
    sender = "Northbank <a@northbank-secure.example>"
    assert KNOWN.imitated_by(mail("", *fields, sender=sender)) is None
    assert KNOWN.imitated_by(mail("", *reversed(fields), sender=sender)) == BANK


@pytest.mark.parametrize(
    ("sender", "namesake"),
    [
        ("Ann Lee <x7@gmail.com>", ANN),
        (f'"{SAM}" <x7@gmail.com>', SAM),
        ("Northbank Security <a@bad.example>", BANK),
        (f"Ann Lee <{ANN}>", None),
        ("Ann Lee <a.lee@leefamily.example>", None),
        ("Northbank <a@northbank-mail.example>", None),
        ("Ann <ann@other.example>", None),
        ("Alerts <alerts@other.example>", None),
    ],
)
def test_a_familiar_name_on_an_unrelated_address_is_pointed_out(sender, namesake):
    assert KNOWN.namesake_of(mail(sender=sender)) == namesake


PIECES = st.sampled_from(["northbank", "login", "xn--", "@", ".", "-", " ", "example", "\u200b"])
TEXTS = st.lists(PIECES | st.text(max_size=3), max_size=8).map("".join)


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(TEXTS, TEXTS)
def test_nobody_imitates_themselves(address, name):
    message = Message(sender=address, sender_name=name)
    known = KnownSenders([(BANK, "Northbank"), (address, name)])
    assert known.imitated_by(message) is known.namesake_of(message) is None
    assert KnownSenders([(BANK, "Northbank")]).imitated_by(message) in (None, BANK)
