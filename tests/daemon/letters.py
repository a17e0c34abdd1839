"""Made-up mail whose sender, route and authentication a test sets."""

import itertools
import zlib

NOTE = """Hello,

The minutes of meeting {n} are in the folder, with the budget for the garden project.
Please send me your comments on the agenda before we meet again on Thursday.
"""
CODE = """Your one-time code for signing in is 4{n}71.

It is valid for ten minutes. Nobody from our branch will ever ask you to read it out on the phone.
"""
PITCH = """Act now! You have won an exclusive cash prize, guaranteed and risk-free.

Click here to claim your jackpot and a cruise, and multiply your bitcoin. Offer {n} ends today!
"""
_numbers = itertools.count(100)


def letter(sender, body=NOTE, *, name="", checks="pass", via=None, fields=(), subject="A note"):
    """`checks` is what the receiving server found; None if it checks nothing.

    `via` is the domain of the sending server, if that is not the sender's.
    """
    number, domain = next(_numbers), sender.rpartition("@")[2]
    relay = via or domain
    address = f"{11 + zlib.crc32(relay.encode()) % 80}.0.2.7"
    results = f"spf={checks} smtp.mailfrom={domain}; dmarc={checks} header.from={domain}"
    lines = [
        *([f"Authentication-Results: mx.example.org; {results}"] if checks else []),
        f"Received: from out.{relay} (out.{relay} [{address}]) by mx.example.org with ESMTPS"
        f" id {number}; Mon, 4 Jan 2027 10:00:00 +0000",
        f"From: {name} <{sender}>",
        "To: me@example.org",
        f"Subject: {subject}",
        f"Message-ID: <{number}@{domain}>",
        "Content-Type: text/plain; charset=utf-8",
        *fields,
    ]
    return "\n".join([*lines, "", body.format(n=number)]).encode()


def own_letter(to, *fields, sender="me@example.org", subject="A question"):
    """As it lies in Sent."""
    if not any(field.startswith("Message-ID") for field in fields):
        fields = (*fields, f"Message-ID: <{next(_numbers)}@example.org>")
    lines = [f"From: {sender}", f"To: {to}", f"Subject: {subject}", *fields]
    return "\n".join([*lines, "", "Could you tell me more?", ""]).encode()
