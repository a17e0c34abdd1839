"""Made-up messages that carry their text in an attachment or another version of the body."""

import zlib
from base64 import encodebytes
from html import escape

TOP = """Return-Path: <dana@{0}>
Received: from out.{0} (out.{0} [203.0.113.7])
\tby mx.example.org with ESMTP id 4F0A1; Mon, 4 Jan 2027 10:00:00 +0000
From: Dana Reed <dana@{0}>
To: me@example.org
Subject: {1}
Date: Mon, 4 Jan 2027 10:00:00 +0000
Message-ID: <k08812@{0}>
MIME-Version: 1.0
"""


def part(content, content_type="text/plain; charset=utf-8"):
    return f"Content-Type: {content_type}\n\n{content}"


def html_part(content):
    return part(content, "text/html; charset=utf-8")


def file(content, content_type, name):
    content = content if isinstance(content, bytes) else content.encode()
    return (
        f"Content-Type: {content_type}\nContent-Disposition: attachment; filename={name}\n"
        f"Content-Transfer-Encoding: base64\n\n{encodebytes(content).decode()}"
    )


def several(*parts, kind="mixed", boundary=None):
    boundary = boundary or f"b{zlib.crc32(''.join(parts).encode()):x}"
    body = "".join(f"--{boundary}\n{part}\n" for part in parts)
    return part(f"{body}--{boundary}--", f"multipart/{kind}; boundary={boundary}")


def letter(body, subject="Your application", domain="offers.example.net"):
    return f"{TOP.format(domain, subject)}{body}\n".encode()


def pdf_of(*streams):
    """A page for each content stream, which must be compressed already."""
    kids = b" ".join(b"%d 0 R" % (4 + 2 * n) for n in range(len(streams)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[%b]/Count %d>>" % (kids, len(streams)),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for stream in streams:
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 900 842]/Contents %d 0 R"
            b"/Resources<</Font<</F 3 0 R>>>>>>" % (len(objects) + 2),
            b"<</Length %d/Filter/FlateDecode>>\nstream\n%b\nendstream" % (len(stream), stream),
        ]
    content, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(content)
        content += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    trailer = b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n"
    return content + table + trailer % (len(objects) + 1, len(content))


def pdf(*pages):
    def stream(text):
        lines = "".join(
            f"<{line.encode('latin-1', 'replace').hex()}>' " for line in text.split("\n")
        )
        return zlib.compress(f"BT /F 10 Tf 12 TL 20 820 Td {lines}ET".encode())

    return pdf_of(*map(stream, pages))


def calendar(text):
    line = "DESCRIPTION:" + text.replace(",", "\\,").replace("\n", "\\n")
    folded = "\r\n ".join(line[at : at + 70] for at in range(0, len(line), 70))
    event = f"BEGIN:VEVENT\r\nDTSTART:soon\r\nnot a property\r\n{folded}\r\nEND:VEVENT"
    return f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{event}\r\nEND:VCALENDAR\r\n"


def each_line(template, text):
    return "".join(template.format(escape(line)) for line in text.split("\n"))


UNTYPED = "application/octet-stream"
FILES = {
    "html": lambda text: file(each_line("<p>{}", text), "text/html", "a.html"),
    "untyped html": lambda text: file(each_line("<p>{}", text), UNTYPED, "A.SHTML"),
    "text": lambda text: file(text, "text/plain", "a.txt"),
    "text in UTF-16": lambda text: file(text.encode("utf-16"), UNTYPED, "a.txt"),
    "svg": lambda text: file(
        f"<?xml version='1.0'?><svg>{each_line('<text>{}</text>', text)}</svg>",
        "image/svg+xml",
        "a",
    ),
    "pdf": lambda text: file(pdf(text), "application/pdf", "a"),
    "untyped pdf": lambda text: file(pdf("", text), UNTYPED, "a.pdf"),
    "untyped message": lambda text: file(letter(part(text)), UNTYPED, "a.eml"),
    "pdf in an untyped message": lambda text: file(letter(FILES["pdf"](text)), UNTYPED, "a.eml"),
    "invitation": lambda text: part(calendar(text), "text/calendar; method=REQUEST"),
    "calendar file": lambda text: file(calendar(text), "application/ics", "a.ics"),
}
PICTURE = "<a href='http://x.example.net/a'><img src='http://x.example.net/a.png'></a>"

# Each takes the body that is shown and the text that is put elsewhere.
ELSEWHERE = {
    **{
        name: lambda body, text, attach=attach: several(part(body), attach(text))
        for name, attach in FILES.items()
    },
    "enclosed message": lambda body, text: several(
        part(body), part(letter(part(text), domain="other.example").decode(), "message/rfc822")
    ),
    "descriptions of pictures": lambda body, text: html_part(
        body + each_line('<img src="http://x.example.net/a.png" alt="{}">', text)
    ),
    "plain version": lambda body, text: several(
        part(text), html_part(body + PICTURE), kind="alternative"
    ),
    "plain version last": lambda body, text: several(
        html_part(body), part(text), kind="alternative"
    ),
}
