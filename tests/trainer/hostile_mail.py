"""Made-up messages built to exhaust a parser or to push their pitch out of its reach.

Each is built at 1/scale of its full size, so that tests can use small ones.
"""

import zlib

from tests.trainer.attachments import UNTYPED, file, letter, pdf_of, several

PITCH = "cheap watches for sale"
TOP = "From: seller@shop.example\nSubject: offer\n"
MB = 1_000_000


def plain(body, fields=""):
    return f"{fields}{TOP}\n{body}\n".encode()


def html(body):
    return plain(body, "Content-Type: text/html\n")


def multipart(*parts):
    body = "".join(f"--b\n{part}\n" for part in parts)
    return plain(f"{body}--b--", "Content-Type: multipart/mixed; boundary=b\n")


def attachment(size):
    lines = ("QUJD" * 19 + "\n") * (size // 77)
    return f"Content-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n{lines}"


def nested_parts(depth, text=PITCH):
    opening = "".join(
        f"Content-Type: multipart/mixed; boundary=b{n}x\n\n--b{n}x\n" for n in range(depth)
    )
    closing = "".join(f"--b{n}x--\n" for n in reversed(range(depth)))
    return f"{TOP}{opening}Content-Type: text/plain\n\n{text}\n{closing}".encode()


def nested_messages(depth, text=PITCH):
    return (TOP + "Content-Type: message/rfc822\n\n" * depth + f"Subject: s\n\n{text}").encode()


def numbered(template, count):
    return "".join(template.format(n) for n in range(count))


def reopened_tags(count, padding=""):
    return html(f"<p>{numbered('<b x={}' + padding + '>', count)}{'<p>x' * count} {PITCH}")


def pdf_bomb(operators, megabytes):
    """A page that unpacks to so many megabytes of these operators."""
    packer, block = zlib.compressobj(), operators * (MB // len(operators))
    first, repeated = (packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return pdf_of(first + repeated * (megabytes - 1))


def attached(content, name, copies=1):
    return multipart(f"\n{PITCH}", *[file(content, UNTYPED, name)] * copies)


def styled(sheet, page):
    return html(f"<style>{sheet}</style>{page}{PITCH}")


def messages_within(depth):
    inner = file(messages_within(depth - 1), UNTYPED, "a.eml") if depth else "\nx"
    return letter(several(inner, inner))


HOSTILE = {
    "100 MB attachment after the text": lambda s: multipart(
        f"\n{PITCH}", attachment(100 * MB // s)
    ),
    "9 MB attachment before the text": lambda s: multipart(attachment(9 * MB // s), f"\n{PITCH}"),
    "100 MB of text": lambda s: plain(PITCH + " filler words\n" * (7 * MB // s)),
    "100 MB of HTML": lambda s: html(PITCH + "<p>filler</p>\n" * (7 * MB // s)),
    "100 MB of header fields": lambda s: plain(PITCH, "X-A: b\n" * (14 * MB // s)),
    "10,000 nested parts": lambda s: nested_parts(10_000 // s),
    "10,000 nested messages": lambda s: nested_messages(10_000 // s),
    "250 nested parts round 9 MB": lambda s: nested_parts(250, PITCH + " a\n" * (3 * MB // s)),
    "250 nested messages round 9 MB": lambda s: nested_messages(
        250, PITCH + " a\n" * (3 * MB // s)
    ),
    "10,000 empty parts first": lambda s: multipart(*["\n"] * (10_000 // s), f"\n{PITCH}"),
    "10,000 parts of text first": lambda s: multipart(*["\nx"] * (10_000 // s), f"\n{PITCH}"),
    "a million parts first": lambda s: multipart(*["\nx"] * (MB // s), f"\n{PITCH}"),
    "a part with a million fields": lambda s: multipart(
        numbered("X{}:\n", 900_000 // s) + f"\n{PITCH}"
    ),
    "a part with a megabyte type": lambda s: multipart(
        "Content-Type: text/plain" + numbered(";n*{}=a", 100_000 // s) + f"\n\n{PITCH}"
    ),
    "megabyte header field": lambda s: plain(PITCH, f"X-Padding: {'a' * (MB // s)}\n"),
    "megabyte subject": lambda s: plain(PITCH, f"Subject: {'[(*-' * (MB // 4 // s)}\n"),
    "megabyte of encoded words": lambda s: plain(PITCH, f"Subject: {'=?a?q?' * (MB // 6 // s)}\n"),
    "megabyte of recipients": lambda s: plain(PITCH, f"To: {'a@b.example, ' * (MB // 13 // s)}\n"),
    "20,000 Received fields": lambda s: plain(
        PITCH, "Received: from a (a [192.0.2.1]) by b\n" * (20_000 // s)
    ),
    "megabyte word": lambda s: plain(f"{'a' * (MB // s)} {PITCH}"),
    "megabyte of links": lambda s: plain(f"{'http://a.b ' * (MB // 11 // s)}{PITCH}"),
    "9 MB of broken base64": lambda s: plain(
        "Y2hlYXAgd2F0Y2hlcyBmb3Igc2FsZSAg\n" + "QQ\n" * (3 * MB // s) + "!",
        "Content-Transfer-Encoding: base64\n",
    ),
    "200,000 nested tags": lambda s: html("<div>" * (200_000 // s) + PITCH),
    "nested tags, then stray end tags": lambda s: html(
        "<span>" * (10_000 // s) + "</h1>" * (10_000 // s) + PITCH
    ),
    "200,000 attributes": lambda s: html(f"<p{numbered(' a{}', 200_000 // s)}>{PITCH}"),
    "7,000 attributes": lambda s: html(f"<p{numbered(' a{}', 7_000 // s)}>{PITCH}"),
    "10,000 tags reopened 10,000 times": lambda s: reopened_tags(10_000 // s),
    "400 tags reopened 400 times": lambda s: reopened_tags(400 // s),
    "megabyte comment": lambda s: html(f"<!--{'a ' * (MB // s)}-->{PITCH}"),
    "megabyte style sheet": lambda s: html(
        f"<style>{'.a{color:red;font-size:9px}' * (30_000 // s)}</style>"
        + numbered("<p class='a a a a' style='top:{}'>x", 4_000 // s)
        + PITCH
    ),
    "selectors that backtrack": lambda s: styled(
        numbered("q{} " + "div " * 30 + "{{color:red}}", 100) + f"p {'div ' * 99}{{top:0}}",
        "<p></p>" + "<div>" * (5_000 // s),
    ),
    "selectors within selectors": lambda s: styled(
        f":is(q {'div ' * 30}),div:has({'div ' * 30}q),:nth-child(1 of q {'div ' * 30}){{top:0}}",
        "<div>" * (500 // s),
    ),
    "selectors that count siblings": lambda s: styled(
        numbered("p:nth-last-of-type({}){{top:0}}", 1_000), "<p>x" * (9_000 // s)
    ),
    "20,000 rules on 9,000 elements": lambda s: styled(
        numbered("p:not(.a{0}){{top:{0}px}}", 20_000 // s), "<p>x" * (9_000 // s)
    ),
    "rules that search long attributes": lambda s: styled(
        numbered("[a*=aaaaaaaab{}]{{top:0}}", 10_000 // s), f"<p a={'a' * (700_000 // s)}>"
    ),
    "rules that search long lists of classes": lambda s: styled(
        numbered(".aaaaa{}{{top:0}}", 10_000 // s), f"<p class='{'aaaaaaaaa ' * (70_000 // s)}'>"
    ),
    "20,000 media queries": lambda s: styled(
        numbered("@media (min-width:{}px){{p{{top:0}}}}", 20_000 // s), "<p>"
    ),
    "style nested 100,000 deep": lambda s: styled(
        "@media all{" * (20_000 // s) + "p{color:" + "rgb(" * (100_000 // s), "<p>"
    ),
    "56,000 different colours": lambda s: html(
        numbered(f"<p style='{numbered('color:#{{0:05x}}{};', 8)}'>", 7_000 // s) + PITCH
    ),
    "9,000 different colour attributes": lambda s: html(
        numbered("<p bgcolor='a((((((((((((((((((((((({}'>", 9_000 // s) + PITCH
    ),
    "megabyte of overrides": lambda s: plain(
        PITCH + "\u202ea" * (MB // 4 // s), "Content-Type: text/plain; charset=utf-8\n"
    ),
    "PDF that unpacks to 1 GB": lambda s: attached(pdf_bomb(b" ", 1_000 // s), "a.pdf"),
    "10 PDFs of 5 million words": lambda s: attached(
        pdf_bomb(b"BT /F 9 Tf (a)Tj ET ", 100 // s), "a.pdf", 10 // s
    ),
    "calendars of 20,000 events": lambda s: attached(
        numbered("SUMMARY:{}\n", 20_000 // s), "a.ics", 10 // s
    ),
    "20 attached pages of nested tags": lambda s: attached("<div>" * (50_000 // s), "a.htm", 20),
    "attached pages with costly styles": lambda s: attached(
        f"<style>{numbered('p:not(.a{0}){{top:{0}px}}', 2_000 // s)}</style>"
        + numbered("<p style='color:#{:06x}'>x", 7_000 // s),
        "a.htm",
        5,
    ),
    "attached tags that end in a carriage return": lambda s: attached(
        "<p>" + numbered("<b\rx={}>", 4_000 // s) + "<p>x" * (4_000 // s), "a.htm"
    ),
    "SVG of nested entities": lambda s: attached(
        "<!DOCTYPE svg [" + numbered('<!ENTITY a{0}x "&a{0};&a{0};">', 99) + "]><svg>&a9x;", "a.svg"
    ),
    "messages attached 8 deep": lambda s: attached(messages_within(8 // s), "a.eml", 5),
    "60 MB of files before the text": lambda s: multipart(
        *[attachment(3 * MB // s).replace("application/pdf", "image/png")] * 20, f"\n{PITCH}"
    ),
}
