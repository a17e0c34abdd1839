"""Made-up messages built to exhaust a parser or to push their pitch out of its reach.

Each is built at 1/scale of its full size, so that tests can use small ones.
"""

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
}
