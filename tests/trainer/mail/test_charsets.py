from base64 import encodebytes

import pytest

from hamkeep.trainer.mail.message import Fault, parse
from tests.trainer.small_mail import html_mail, mail


def read(content, content_type):
    header = f"Content-Type: {content_type}\nContent-Transfer-Encoding: base64\n\n"
    return parse(header.encode() + encodebytes(content))


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("cp932", "cp932", "本日①"),
        ("Shift_JIS", "cp932", "本日①"),
        ("x-sjis", "cp932", "本日"),
        ("CP936", "gbk", "你好"),
        ("gb2312", "gb18030", "朱镕基😀"),
        ("ks_c_5601-1987", "cp949", "똠방"),
        ("cp949", "cp949", "똠방"),
        ("cp950", "cp950", "您好"),
        ("iso-2022-kr", "iso-2022-kr", "안녕"),
        ("cp850", "cp850", "Grüße"),
        ("latin-1", "latin-1", "Grüße"),
        ("iso-8859-1", "cp1252", "“5 €”"),
        ("utf_8", "utf-8", "Grüße"),
        ("koi8-r", "utf-8-sig", "Grüße"),
    ],
)
def test_labels_mean_what_mail_programs_take_them_for(label, codec, text):
    message = read(text.encode(codec), f"text/plain; charset={label}")
    assert (message.text, message.faults) == (text, ())


@pytest.mark.parametrize("label", ["punycode", "unicode_escape", "base64", "rot13", "undefined"])
def test_a_python_codec_that_is_no_charset_is_unknown(label):
    message = read(b"a\\ud800", f"text/plain; charset={label}")
    assert (message.text, message.faults) == ("a\\ud800", (Fault.UNKNOWN_CHARSET,))


@pytest.mark.parametrize(
    ("parameter", "head", "codec"),
    [
        ("", '<meta http-equiv="Content-Type" content="text/html; charset=gb2312">', "gbk"),
        ("", "<META CHARSET=Big5>", "big5"),
        ("", "<meta charset=iso-2022-jp>", "iso-2022-jp"),
        ("", "<!-- <meta charset=koi8-r> --><meta charset=x><meta charset='cp932'>", "cp932"),
        ("", "<meta charset=utf-16>", "utf-8"),
        ("; charset=default", "<meta charset=gbk>", "gbk"),
        ("; charset=utf-8", "<meta charset=gbk>", "utf-8"),
        ("", "<meta charset=gbk>", "utf-16"),
    ],
)
def test_meta_counts_after_a_byte_order_mark_and_a_known_label(parameter, head, codec):
    assert read(f"{head}<p>日本".encode(codec), f"text/html{parameter}").text == "日本"


def test_without_a_label_nothing_is_guessed():
    assert read("<meta charset=utf-8>é".encode(), "text/plain").text.endswith("Ã©")


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("\u202e,dneirf raeD\u202c\n\u202e(eerf) hsac\nnow", "Dear friend,\ncash (free)\nnow"),
        ("ch\u202eae\u202cp", "cheap"),
        ("\u202eelas \u202dfor\u202c paehc\u202c", "cheap for sale"),
        ("\u202eמלך\u202c", "מלך"),
    ],
)
def test_right_to_left_overrides_read_as_shown(written, shown):
    assert mail(written).text == shown


@pytest.mark.parametrize(
    "html",
    [
        "&#x202E;sehctaw paehc",
        "<bdo dir=RTL>seh<b>ctaw</b> <i>paehc</i></bdo>",
        "<style>p{direction:rtl;unicode-bidi:bidi-override}</style><p>sehctaw paehc",
        "<p dir=rtl>cheap watches",
    ],
)
def test_overrides_in_html_read_as_shown(html):
    assert html_mail(html).text == "cheap watches"


def test_overrides_in_the_subject_and_name_read_as_shown():
    message = mail("", "Subject: \u202ereffo", sender="\u202eknaB <a@shop.example>")
    assert (message.subject, message.sender_name) == ("offer", "Bank")
