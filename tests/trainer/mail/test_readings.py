"""Text that is not in the body: in attachments, descriptions of pictures and the plain version."""

import multiprocessing
import os
import re
import sys
import time
from dataclasses import replace

import pytest

from hamkeep.trainer.mail import limits
from hamkeep.trainer.mail.documents import client
from hamkeep.trainer.mail.file_kinds import bytes_to_read
from hamkeep.trainer.mail.message import parse
from hamkeep.trainer.mail.serialization import pack, unpack
from hamkeep.trainer.scoring.explanation import explain
from tests.support import corpus
from tests.trainer.attachments import (
    ELSEWHERE,
    FILES,
    UNTYPED,
    file,
    html_part,
    letter,
    part,
    pdf,
    several,
)
from tests.trainer.hostile_mail import pdf_bomb
from tests.trainer.made_up import labelled, messages, trained, usual_model

PITCH = """Dear friend,
You have been selected to receive a guaranteed cash loan at the lowest mortgage rates ever offered.
Bad credit is no problem! There is no obligation and no cost, and your quote is absolutely FREE.
Our lenders will save you thousands of dollars every year. Act now, this limited offer ends today!
Why pay more? Refinance your home, consolidate your debt and get the extra cash you need!
We guarantee the best insurance and investment opportunity available, 100% risk free.
Click here to claim your money: http://loans.example.net/apply
This is not spam. You are receiving this email because you opted in to receive special offers.
To be removed from our mailing list, reply with REMOVE in the subject."""
SHORT_PITCH = "Guaranteed cash loan, absolutely FREE! Click here to claim your money now!"
INNOCENT = """Hi Sam,
I tried the patch you sent on Tuesday and I think the bug is still there, but only when the cache is
empty. I guess the script reads the old config file first. Not sure why. I'll look at it again
tomorrow, after the meeting, and let you know what I find. Anyway, thanks for the notes."""
INVOICE = """INVOICE 2027-0142
Due date: 3 February 2027
Replace kitchen tap $85.00
Labour, 2 hours $120.00
Total due $205.00
Payment within 30 days by bank transfer or credit card. Please quote the invoice number.
If you have any questions, please contact us. Thank you for your business!"""
INVITATION = """Quarterly planning
Join the meeting now: https://meet.example.com/abc
Meeting ID: 123 456 789. Or call in (audio only). Need help? Click here.
You are receiving this email because you are an attendee of the event."""


def said(message):
    return [" ".join(reading.text.split()) for reading in message.readings()]


def says(message, text):
    return any(" ".join(text.split()) in reading for reading in said(message))


def real_model():
    stream = [(is_spam, parse(path.read_bytes())) for is_spam, path in corpus.labelled()[:3000]]
    ham, spam = ([message for label, message in stream if label == kind] for kind in (0, 1))
    return trained(labelled(ham, spam)).model


@pytest.mark.parametrize("place", ELSEWHERE)
def test_what_stands_beside_a_short_body_is_read_and_stored(place):
    message = parse(letter(ELSEWHERE[place]("See this.", f"{PITCH}\nGrüße")))
    assert says(message, f"{PITCH}\nGrüße")
    assert unpack(pack(message)) == message


@pytest.mark.parametrize("place", ELSEWHERE)
def test_innocent_text_elsewhere_cannot_lower_a_score(place):
    model = usual_model()
    padded = parse(letter(ELSEWHERE[place](SHORT_PITCH, INNOCENT)))
    assert SHORT_PITCH in said(padded)
    body_alone = replace(padded, text=SHORT_PITCH, other_readings=())
    assert model.score(padded) >= model.score(body_alone)
    assert explain(model, padded).score == model.score(padded)


def test_an_explanation_names_the_reading_that_decides():
    spam = messages("spam", 1)[0].text
    message = parse(letter(several(part("See this."), FILES["text"](spam))))
    assert explain(usual_model(), message).reading == "the text with the attachment a.txt"


def test_on_real_mail_a_pitch_is_spam_wherever_it_stands_and_invoices_are_not():
    model = real_model()

    def score(place, body, text, **header):
        return model.score(parse(letter(ELSEWHERE[place](body, text), **header)))

    for place in ELSEWHERE:
        assert score(place, "See attached.", PITCH) > model.threshold, place
        assert score(place, SHORT_PITCH, INNOCENT) >= score(place, SHORT_PITCH, ".") - 0.05, place
        for text in (INVOICE, INVITATION):
            header = {"subject": text.partition("\n")[0], "domain": "reed.example.com"}
            assert score(place, "See attached.", text, **header) < model.threshold, place


def test_beside_a_body_that_says_enough_nothing_is_opened():
    for place in ELSEWHERE.keys() - {"plain version last", "enclosed message"}:
        assert parse(letter(ELSEWHERE[place](PITCH, INNOCENT))).other_readings == ()


def test_blanks_and_links_do_not_make_a_body_long():
    body = "See this. " + "\u200c\u00a0" * 500 + "http://x.example.net/" + "a" * 500
    assert says(parse(letter(ELSEWHERE["text"](body, PITCH))), PITCH)


def test_a_plain_version_that_comes_last_is_read_beside_any_html():
    message = parse(letter(ELSEWHERE["plain version last"](INNOCENT * 3, PITCH)))
    assert says(message, PITCH) and says(message, INNOCENT)


def test_descriptions_of_hidden_pictures_are_not_read():
    message = parse(letter(html_part("See this.<img alt=padding style='display:none'>")))
    assert said(message) == ["See this."]


def test_only_the_first_pages_of_a_pdf_are_read():
    attachment = file(pdf("one", "two", "three", "four"), "application/pdf", "a.pdf")
    assert said(parse(letter(attachment))) == ["", "one two three"]


@pytest.mark.parametrize(
    "bad",
    [
        lambda: file(b"%PDF-1.4 damaged", "application/pdf", "a.pdf"),
        lambda: file(pdf_bomb(b"BT /F 9 Tf (a)Tj ET ", 100), "application/pdf", "a.pdf"),
        lambda: file(pdf_bomb(b" ", 400), "application/pdf", "a.pdf"),
        lambda: file(b"\xff\0BEGIN", "text/calendar; charset=nonsense", "a.ics"),
        lambda: "Content-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n!",
    ],
)
def test_a_bad_attachment_costs_only_its_own_text(bad):
    message = parse(letter(several(part("See this."), bad(), FILES["pdf"](PITCH))))
    assert (message.text, message.faults) == ("See this.", ())
    assert says(message, PITCH)


@pytest.mark.parametrize("attach", [FILES["pdf"], FILES["html"]])
@pytest.mark.parametrize(
    "slip",
    [
        lambda raw: re.sub(rb"(?<=.)\n", b" \n", raw),
        lambda raw: raw.replace(b": base64", b': "Base64" (a comment)'),
        lambda raw: re.sub(rb"(?m)^([\w+/]{9})(?=[\w+/]{60})", rb"\1!*", raw),
    ],
    ids=["trailing blanks", "comment", "stray characters"],
)
def test_sloppy_base64_is_read_as_mail_programs_read_it(attach, slip):
    assert says(parse(slip(letter(several(part("See this."), attach(PITCH))))), PITCH)
    shown = attach(PITCH).replace("attachment", "inline")
    assert says(parse(slip(letter(shown))), PITCH)


def test_empty_files_cannot_push_out_the_pitch():
    decoys = [FILES["text"](str(number)) for number in range(20)]
    assert says(parse(letter(several(*decoys, FILES["html"](PITCH), *decoys))), PITCH)


def test_the_libraries_for_documents_do_not_stay_in_memory(monkeypatch):
    monkeypatch.setattr(client, "_IDLE_SECONDS", 0.2)
    assert says(parse(letter(FILES["pdf"](PITCH))), PITCH)
    pid = client._worker._process.pid
    assert not {"pypdfium2", "icalendar"} & set(sys.modules)
    with pytest.raises(ProcessLookupError):
        for _ in range(200):
            os.kill(pid, 0)
            time.sleep(0.05)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_processes_each_read_their_own_documents():
    raws = [letter(FILES["pdf"](f"page {number}")) for number in range(8)]
    expected = list(map(parse, raws))
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(parse, raws, 1) == expected


@pytest.mark.parametrize(
    ("content_type", "name", "size"),
    [
        ("image/jpeg", "a.jpg", 12_000_000),
        ("application/pdf", "a.pdf", limits.MAX_ATTACHMENT_BYTES + 3),
        (UNTYPED, "a.txt", 400_000),
    ],
)
def test_only_the_checksum_depends_on_bytes_that_are_not_read(content_type, name, size):
    content = (b"word " * size)[:size]
    enclosed = part(
        letter(several(part(INNOCENT), part("b")), domain="b.example").decode(), "message/rfc822"
    )
    needed = content[: bytes_to_read(content_type, name, "attachment", size)]
    others = [part("See this."), *([enclosed] if not needed else [])]
    whole, fetched = (
        parse(letter(several(file(data, content_type, name), *others, boundary="outer")))
        for data in (content, needed)
    )
    assert whole.attachments[0].checksum != fetched.attachments[0].checksum
    assert replace(whole, attachments=()) == replace(fetched, attachments=())
    assert whole.text.startswith("See this.")
