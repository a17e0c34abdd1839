import base64
import re

import pytest

from hamkeep.config.errors import HamkeepError
from hamkeep.trainer.mail.message import Fault, Link, Message, parse
from hamkeep.trainer.mail.serialization import pack, unpack
from tests.support import corpus
from tests.trainer.small_mail import mail, multipart, multipart_mail, raw_mail

HOP = "Received: from a.example (a.example [192.0.2.1]) by mx.example.org id 7"
LETTER = f"""{HOP}; Mon, 1 Jan 2024 10:00:00 +0000
From: =?utf-8?q?B=C3=BCro?= <Office@Shop.example>
To: "Help, Desk" <Help@example.org>, sales@example.org
Cc: team: press@example.org;
Bcc: archive@example.org
Subject: Your
 order
Message-ID: <3@shop.example>
In-Reply-To: <2@example.org> (a comment)
References: <1@example.org>
 <2@example.org>
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

Gr=FC=DFe, see http://shop.example/a.
Second li=
ne
--b
Content-Type: application/pdf; name="bill.pdf"
Content-Transfer-Encoding: base64

JVBERg==
--b--
""".encode()


def test_reads_addresses_identifiers_text_and_attachments():
    message = parse(LETTER)
    assert (message.sender, message.sender_name) == ("office@shop.example", "Büro")
    assert message.recipients == tuple(
        f"{name}@example.org" for name in ("help", "sales", "press", "archive")
    )
    assert (message.subject, message.message_id) == ("Your order", "<3@shop.example>")
    assert message.references == ("<2@example.org>", "<1@example.org>")
    assert message.text == "Grüße, see http://shop.example/a.\nSecond line"
    assert message.links == (Link("http://shop.example/a"),)
    assert [file[:2] for file in message.attachments] == [("application/pdf", "bill.pdf")]
    assert message.part_types == ("multipart/mixed", "text/plain", "application/pdf")
    assert message.unread == ()


SAVED_FORMS = {
    "crlf": lambda raw: re.sub(rb"\r?\n", b"\r\n", raw),
    "crlf twice": lambda raw: re.sub(rb"\r?\n", b"\r\r\n", raw),
    "bom": lambda raw: b"\xef\xbb\xbf" + raw,
    "mbox": lambda raw: b"From sales@shop.example Mon Jan  1 10:00:00 2024\n" + raw,
    "blank line": lambda raw: b"\n" + raw,
    "upper-case names": lambda raw: rename_fields(raw, bytes.upper),
    "lower-case names": lambda raw: rename_fields(raw, bytes.lower),
}


def rename_fields(raw, change):
    end = re.search(rb"\r?\n\r?\n|\Z", raw).start()
    return re.sub(rb"(?m)^[\w-]+:", lambda name: change(name[0]), raw[:end]) + raw[end:]


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_the_way_a_file_was_saved_changes_nothing(form):
    assert parse(SAVED_FORMS[form](LETTER)) == parse(LETTER)


def test_fields_in_mixed_case_keep_their_order():
    message = mail("", "Received: by a", "RECEIVED: by b", "Received: by c")
    assert message.headers["received"] == ("by a", "by b", "by c")


def test_a_header_alone_is_no_fault():
    message = parse(LETTER.partition(b"\n\n")[0] + b"\n\n")
    assert (message.subject, message.text, message.unread) == ("Your order", "", ())


def test_an_encoded_name_cannot_pose_as_the_address():
    sender = "=?utf-8?q?=3Cboss=40example.org=3E?= <sales@shop.example>"
    assert mail(sender=sender).sender == "sales@shop.example"


def test_verdict_fields_and_delivery_times_are_not_read():
    marked = b"X-Spam-Flag: YES\nX-Never-Seen: 9\nDelivery-Date: today\n" + LETTER
    assert parse(marked.replace(b"1 Jan 2024", b"2 Feb 2031")) == parse(LETTER)


@pytest.mark.parametrize(
    "tag",
    [
        *("[SPAM]", "***SPAM***", "*****SPAM*****", "*** SPAM ***", "{Spam?}", "[SPAM 7.2]"),
        *("SPAM:", "[Possible Spam]", "[SUSPECTED SPAM]", "***SPAM(5.1)***", "[Spam][95%]"),
        *("[Junk]", "(SPAM? 08.00)", "[SPAMVERDACHT]", "[Indésirable]", "[迷惑メール]", "[СПАМ]"),
        *("[SPAM] ***SPAM***", "-=SPAM=-", "[!! SPAM]", "[Norton AntiSpam]", "SPAM-LOW:"),
        *("[Bulk]", "<<SPAM>>", "[SPAM:####]", "***SPAM*** (12.3)", "[SPAM] SPAM:"),
    ],
)
def test_verdict_tags_come_off_the_subject(tag):
    assert mail("", f"Subject: {tag} Re: offer") == mail("", "Subject: Re: offer")


def test_a_subject_that_is_only_a_verdict_is_no_subject():
    assert mail("", "Subject: ***SPAM***") == mail("")


@pytest.mark.parametrize("subject", ["[spamtools] news", "Spam is up", "Junk sale: Sunday"])
def test_a_subject_about_spam_is_kept(subject):
    assert mail("", f"Subject: {subject}").subject == subject


def notice(hop):
    original = raw_mail("Buy now", HOP, "Subject: offer").decode()
    parts = ("\nThis looks like spam.", f"Content-Type: message/rfc822\n\n{original}")
    return multipart_mail("mixed", *parts, fields=(hop, "Subject: [SPAM] offer")), original


def test_a_filters_notice_gives_way_to_the_message_inside():
    wrapped, original = notice("Received: from localhost by mx.example.org with SpamAssassin")
    assert wrapped == parse(original.encode())


def test_a_sender_cannot_hide_behind_the_shape_of_a_notice():
    wrapped, _ = notice(HOP.replace("id 7", "id 8"))
    assert wrapped.text == "This looks like spam.\nBuy now"


@pytest.mark.parametrize("extra", ["", "Content-Transfer-Encoding: base64\n\n!"])
def test_the_plain_version_of_html_is_kept_apart_even_in_a_broken_message(extra):
    versions = multipart("alternative", "\nplain", "Content-Type: text/html\n\nrich", boundary="c")
    message = multipart_mail("mixed", "\n\n".join(versions), "\nfooter", extra)
    assert (message.text, message.alternative_text) == ("rich\n\nfooter", "plain")


@pytest.mark.parametrize(
    ("charset", "text"), [("gb2312", "你好"), ("koi8-r", "привет"), ("iso-2022-jp", "日本語")]
)
def test_declared_charsets_are_decoded(charset, text):
    raw = f"Content-Type: text/plain; charset={charset}\n\n{text}".encode(charset)
    assert parse(raw).text == text


def test_unescaped_letters_in_quoted_printable_are_kept():
    assert (
        mail("代开=\n发票 =C3=A9", "Content-Transfer-Encoding: Quoted-Printable").text
        == "代开发票 é"
    )


BASE64 = b"Content-Transfer-Encoding: base64\n\n" + base64.b64encode(b"cheap watches here")
MIXED = b"Content-Type: multipart/mixed; boundary=b\n\n"


@pytest.mark.parametrize(
    ("raw", "fault"),
    [
        (b"Content-Type: text/plain; charset=nonsense\n\ncheap watches", Fault.UNKNOWN_CHARSET),
        (b"Content-Type: text/plain; charset=utf-8\n\ncheap watches\xff", Fault.WRONG_CHARSET),
        (BASE64 + b"\n--\nA list's footer", Fault.BROKEN_ENCODING),
        (BASE64[:-3], Fault.BROKEN_ENCODING),
        (MIXED + b"--b\n" + BASE64[:-3], Fault.BROKEN_ENCODING),
        (MIXED + b"cheap watches", Fault.BROKEN_MIME),
        (MIXED + b"--other\n" + BASE64, Fault.BROKEN_MIME),
        (MIXED + b"--b\n bad header\n\ncheap watches\n--b--", Fault.BROKEN_MIME),
        (b"cheap watches\n", Fault.BROKEN_HEADER),
        (b" indented\n\ncheap watches", Fault.BROKEN_HEADER),
    ],
)
def test_broken_mail_is_read_and_its_fault_recorded(raw, fault):
    message = parse(raw)
    assert "cheap watches" in message.text
    assert message.faults == (fault,)
    assert len(message.unread) == 1


def test_fields_after_a_stray_line_are_read():
    assert mail("", "To: a@example.org", "not a field", "Subject : late").subject == "late"


def test_a_download_cut_anywhere_yields_what_came_before():
    text_end = LETTER.index(b"\nSecond")
    for length in range(len(LETTER)):
        message = parse(LETTER[:length])
        assert length < text_end or message.text.startswith("Grüße")


def test_an_extract_of_the_first_format_still_opens():
    stored = bytes.fromhex(
        "01789cab562a2e4dca4a4d2e51b2524a54d251cac9cccb2e56b28a8e564a02f2929562"
        "637594d2124b734a40824a25f9f9ba29a9a9054ab1b50005741212"
    )
    assert unpack(stored) == Message(subject="a", links=(Link("b", "c"),), faults=(Fault.TOO_DEEP,))


@pytest.mark.parametrize("damage", [lambda _: b"", lambda e: e[:-9], lambda e: b"\x09" + e[1:]])
def test_a_damaged_extract_is_refused(damage):
    with pytest.raises(HamkeepError, match="damaged"):
        unpack(damage(pack(parse(LETTER))))


@pytest.mark.parametrize(
    ("name", "step"), [("formats", 1), ("modern-spam", 25), ("spamassassin", 25)]
)
def test_real_mail_reads_the_same_however_saved_or_stored(name, step):
    files = sorted(corpus.folder(name).rglob("*.eml"))
    messages = [parse(file.read_bytes()) for file in files]
    assert sum(bool(message.text) for message in messages) > 0.95 * len(files)
    for file, message in list(zip(files, messages, strict=True))[::step]:
        assert unpack(pack(message)) == message, file
        for form, save in SAVED_FORMS.items():
            assert parse(save(file.read_bytes())) == message, (file, form)


@pytest.mark.parametrize(
    ("fields", "is_report"),
    [
        ("From: MAILER-DAEMON <>\nMessage-ID: <1@far.example>", True),
        ("Return-Path: <mailer-daemon@far.example>\nFrom: system@far.example", True),
        ("From: mailer-daemon@far.example\nMessage-ID: <own@example.org>", True),
        ("From: ann@far.example", False),
    ],
)
def test_a_delivery_report_names_the_mail_that_it_returns(fields, is_report):
    raw = f"{fields}\n\nIt was not delivered.\n\nMessage-ID: <own@example.org>\n"
    assert parse(raw.encode()).returned_ids == ("<own@example.org>",) * is_report
