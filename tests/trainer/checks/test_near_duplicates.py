import base64

import pytest

from hamkeep.trainer.checks.near_duplicates import sketch
from hamkeep.trainer.mail.message import parse
from tests.support import corpus
from tests.trainer.small_mail import html_mail, mail, multipart_mail
from tests.trainer.twin_index import TwinIndex

SPAM = """Dear customer,

Your parcel 88213 is held at our depot because a customs fee of 2.99 was not paid.
Confirm your address within 48 hours at https://track.example/a81 or the parcel goes back
to its sender and further charges may apply to your account.
"""
SHORT = "Your mailbox is almost full. Verify your password today to keep receiving mail."
CHINESE = (
    "尊敬的客户:\n本公司长期代开各类增值税发票,价格优惠,验证后付款,欢迎来电咨询王经理13800001111"
)
FOOTER = (
    "Example Trading is a company registered in England. The views expressed here are those of "
    "the author and need not be those of the company, which accepts no liability for any loss or "
    "damage arising from their use. Calls to our offices may be recorded for training purposes."
)
LIST_FOOTER = "\n\n____________\nTalk mailing list, for gardeners of the northern counties\n"


def is_twin(new, junked):
    ours, theirs = sketch(new), sketch(junked)
    return bool(ours and theirs and TwinIndex({7: theirs}).find(ours) == [7])


@pytest.mark.parametrize(
    ("junked", "new"),
    [
        (SPAM, SPAM),
        (SPAM, SPAM.replace("Dear customer", "Hello valued account holder")),
        (SPAM, SPAM.replace("88213", "X9-17").replace("track.example/a81", "b.example/?u=z")),
        (SPAM, SPAM.replace("held", "stuck").replace("Confirm", "Check").replace("may", "will")),
        (SPAM, SPAM + "\nAct now, this is the last notice."),
        (SPAM, "Final notice!\n" + SPAM),
        (SPAM, SPAM.upper().replace("\n", " ").replace("PARCEL", "PAR\u200bCEL")),
        (SPAM, SPAM + LIST_FOOTER),
        (SHORT, SHORT.replace("almost", "nearly").replace("today", "right now")),
        (SHORT, SHORT + " Thank you very much."),
        (CHINESE, CHINESE.replace("王经理138", "李小姐159").replace("客户", "负责人")),
    ],
)
def test_a_variant_under_another_header_is_a_twin(junked, new):
    variant = mail(new, "Subject: Re: other", "Message-ID: <2@b>", sender="x@other.example")
    assert is_twin(variant, mail(junked, "Subject: first"))


def test_markup_and_hidden_padding_change_nothing():
    padded = f"<p>{SHORT.replace('mail', 'ma<b></b>il')}</p><div hidden>{FOOTER}</div>"
    assert is_twin(html_mail(padded), mail(SHORT))


@pytest.mark.parametrize(
    ("junked", "new"),
    [
        (f"Cheap pills\n\n{FOOTER}", f"Sounds good\n\n{FOOTER}"),
        (f"Cheap pills\n{FOOTER}", f"Agreed\n{FOOTER}"),
        (f"{SHORT}\n\n{FOOTER * 4}", f"Lunch is at noon on Friday in the hall.\n\n{FOOTER * 4}"),
        (f"It works\n\n{FOOTER}", f"It is cheap today\n\n{FOOTER}"),
        (LIST_FOOTER, LIST_FOOTER),
        (
            f"{FOOTER}\nNew comment: buy cheap watches from our shop\n{FOOTER}",
            f"{FOOTER}\nNew comment: lovely photo, where was it taken\n{FOOTER}",
        ),
        (CHINESE, "尊敬的客户:\n您订购的图书已经发出,预计明天送达,如有问题欢迎来电咨询王经理"),
    ],
)
def test_a_shared_footer_or_template_makes_no_twin(junked, new):
    assert not is_twin(mail(new), mail(junked))


@pytest.mark.parametrize(
    "text",
    ["", "Thanks!", "Danke, bis morgen.", "Please find the file attached and let me know today."],
)
def test_a_stock_phrase_is_too_little_to_compare(text):
    assert sketch(mail(text)) is None


@pytest.mark.parametrize(
    "answer",
    [
        mail("Scam?\n\n> " + SPAM.replace("\n", "\n> ")),
        mail("> " + SPAM.replace("\n", "\n> ") + "\nDo not pay."),
        mail(f"FYI\n\n---------- Forwarded message ---------\n{SPAM}"),
        mail(f"Echt?\n\nVon: a@shop.example\nBetreff: Paket\n\n{SPAM}"),
        mail(f"Is this real?\n\n{SPAM}", "Subject: Fwd: parcel"),
        mail(f"{SPAM}\nNot mine.", "In-Reply-To: <1@shop.example>"),
        html_mail(f"Yours?<blockquote>{SPAM}</blockquote>"),
        multipart_mail("mixed", "\nYours?", f"Content-Type: message/rfc822\n\nTo: a@b\n\n{SPAM}"),
    ],
)
def test_a_reply_or_forward_is_no_twin(answer):
    assert not is_twin(answer, mail(SPAM))


def test_two_answers_to_one_message_are_no_twins():
    quoted = "\n\n> " + (SPAM + FOOTER).replace("\n", "\n> ")
    assert not is_twin(mail(f"I agree with that{quoted}"), mail(f"Visit my shop{quoted}"))


def test_a_linked_picture_is_known_by_its_address():
    def picture(name, reader):
        url = f"http://cdn.example/{name}.jpg?u={reader}"
        return html_mail(f"<a href='http://t.example/{reader}'><img src='{url}'></a>")

    assert is_twin(picture("offer1", "a"), picture("offer1", "b"))
    assert not is_twin(picture("offer1", "a"), picture("offer2", "a"))


def test_an_attached_picture_is_known_by_its_content():
    def picture(name, content):
        part = f"Content-Type: image/png; name={name}\nContent-Transfer-Encoding: base64\n\n"
        return multipart_mail("mixed", "\nSee attached", part + base64.b64encode(content).decode())

    assert is_twin(picture("a.png", b"offer"), picture("b.png", b"offer"))
    assert not is_twin(picture("a.png", b"offer"), picture("a.png", b"holiday"))


def test_no_real_ham_is_a_twin_of_real_spam():
    found = [(spam, sketch(parse(path.read_bytes()))) for spam, path in corpus.labelled()[:1500]]
    index = TwinIndex({key: one for key, (spam, one) in enumerate(found) if spam and one})
    assert not any(index.find(one) for spam, one in found if one and not spam)
    assert sum(len(index.find(one)) > 1 for spam, one in found if one and spam) > 50


@pytest.mark.parametrize(
    "banner",
    [
        "This email was sent to shop@alias.example from a@b.example and has been forwarded by the "
        "alias service. Click here to deactivate this alias or to block the sender.",
        "CAUTION: this message originated from outside the firm. Do not open links or attachments "
        "unless you recognise the sender and know that the content is safe.",
        "Passed on for you by our friendly service, which guards your real address against "
        "everybody who would like to have it, wherever you may be.",
    ],
)
def test_a_gateways_banner_makes_no_twin_of_picture_spam(banner):
    junked = html_mail(f"<div>{banner}</div><img src='http://x.example/a.png'>")
    assert not is_twin(html_mail(f"<div>{banner}</div><p>Your code is 481920</p>"), junked)
    assert is_twin(junked, junked)
