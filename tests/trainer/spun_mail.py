"""Made-up shop mail and spam in present-day headers, spun from the files in `drafts/`.

In a draft, {a;b} is a choice, and {name} is a slot for a number, a link or one of `words.yaml`.
Each draft is used many times, so this mail is easier to sort than real mail. It is for seeing what
a model of such a mailbox does to other good mail.
"""

import html
import re
from email.headerregistry import Address
from email.message import EmailMessage
from pathlib import Path
from random import Random

import yaml

from hamkeep.trainer.evaluation.made_up_mail import ascii_words, read_drafts

_DRAFTS = Path(__file__).parent / "drafts"
_WORDS = yaml.safe_load((_DRAFTS / "words.yaml").read_text("utf-8"))
_INNERMOST_SLOT = re.compile(r"\{([^{}]*)\}")
_LINK = "\0"
_DATE = "Mon, 4 Jan 2027 10:00:00 +0000"
# Sending hosts and their networks. Spammers use some of the same services as shops and people.
_BULK_SERVICES = [
    ("a{}.smtp-out.amazonses.com", "54.240.8"),
    ("o{}.outbound-mail.sendgrid.net", "149.72.40"),
    ("mail{}.mcsv.net", "198.2.130"),
    ("m{}.mailgun.net", "159.135.228"),
    ("o{}.mailjet.com", "87.253.233"),
]
_SPAM_SERVICES = [
    *_BULK_SERVICES[:2],
    ("mail-wr1-f{}.google.com", "209.85.221"),
    ("mail-db{}.outbound.protection.outlook.com", "40.107.21"),
    ("vps{}.cheap-hosting.example", "203.0.113"),
    ("unknown", "198.51.100"),
]


def good_mail(drafts, language, count):
    """Shops and clubs, each of which authenticates and keeps to one sending service."""
    random = Random(drafts)
    return [_good(random.choice(_drafts(drafts)), language, random) for _ in range(count)]


def spam(drafts, count):
    random = Random(drafts)
    return [_spam(random.choice(_drafts(drafts)), random) for _ in range(count)]


def _drafts(name):
    return read_drafts((_DRAFTS / f"{name}.txt").read_text("utf-8"))


def _spin(text, random, language="en"):
    def fill(slot):
        match slot[1]:
            case "n":
                return str(random.randrange(1000, 99999))
            case "price":
                return f"{random.randrange(4, 140)}.{random.choice(['00', '50', '95', '99'])}"
            case "link":
                return _LINK
            case "shop":
                return " ".join(map(random.choice, _WORDS["shop names"][language]))
        return random.choice(_WORDS.get(slot[1]) or slot[1].split(";"))

    while _INNERMOST_SLOT.search(text):
        text = _INNERMOST_SLOT.sub(fill, text)
    return text


def _good(draft, language, random):
    name = _spin(draft.name, random, language)
    domain = f"{'-'.join(ascii_words(name))}.{'de' if language == 'de' else 'com'}"
    habits = Random(name)
    sender = Address(name, habits.choice(["info", "news", "service", "hello", "noreply"]), domain)
    message = _envelope(sender, habits.choice(_BULK_SERVICES), "pass", random)
    message["Subject"] = _spin(draft.subject, random)
    if habits.random() < 0.8:
        message["List-Unsubscribe"] = f"<https://{domain}/u/{random.randbytes(8).hex()}>"
        message["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    paragraphs = [_spin(each, random) for each in draft.paragraphs]
    paragraphs += [name, f"{_WORDS['footer'][language]} {_LINK}"]
    link = f"https://{habits.choice(['www', 'click', 'links'])}.{domain}/c/{random.getrandbits(60)}"
    message.set_content("\n\n".join(paragraphs).replace(_LINK, link), cte="quoted-printable")
    message.add_alternative(_page(paragraphs, link, habits), "html", cte="quoted-printable")
    message.set_boundary(random.randbytes(12).hex())
    return message.as_bytes()


def _spam(draft, random):
    word = "".join(random.choices("abcdefghiklmnoprstuvz", k=random.randrange(5, 11)))
    service = random.choice(_SPAM_SERVICES)
    if "google" in service[0]:
        domain, mailbox, result = "gmail.com", f"{word}{random.randrange(99)}", "pass"
    else:
        domain = f"{word}.{random.choice(['com', 'de', 'shop', 'net', 'info', 'xyz'])}"
        mailbox = random.choice(["info", "support", "noreply", word[::-1]])
        result = random.choice(["pass", "none", "none", "fail"])
    sender = Address(_spin(draft.name, random), mailbox, domain)
    message = _envelope(sender, service, result, random)
    message["Subject"] = _spin(draft.subject, random)
    paragraphs = [_spin(each, random) for each in draft.paragraphs]
    host = random.choice([domain, "storage.googleapis.com", "t.co", f"{word[::-1]}.top"])
    link = f"https://{host}/{random.randbytes(5).hex()}"
    if _LINK in paragraphs[-1]:
        encoding = random.choice(["8bit", "base64", "quoted-printable"])
        message.set_content(_page(paragraphs, link, random), "html", cte=encoding)
    else:
        message.set_content("\n\n".join(paragraphs), cte="quoted-printable")
    return message.as_bytes()


def _envelope(sender, service, result, random):
    """The same receiving server as the present-day archive's, so that the two can be mixed."""
    number, domain = random.randrange(1, 60), sender.domain
    host, address = service[0].format(number), f"{service[1]}.{number}"
    message = EmailMessage()
    message["Authentication-Results"] = (
        f"mx.home.example; dkim={result} header.d={domain}; dmarc={result} header.from={domain}; "
        f"spf={'softfail' if result == 'fail' else 'pass'} smtp.mailfrom={domain}"
    )
    message["Received"] = (
        f"from {host} ({host} [{address}]) by mx.home.example (Postfix) with ESMTPS; {_DATE}"
    )
    message["To"] = "me@home.example"
    message["Return-Path"] = f"<bounce-{random.getrandbits(30)}@{domain}>"
    if result != "none":
        message["DKIM-Signature"] = f"v=1; a=rsa-sha256; d={domain}; s=s1; b=made-up"
    message["From"] = sender
    message["Date"] = _DATE
    message["Message-ID"] = f"<{random.randbytes(10).hex()}@{random.choice([domain, host])}>"
    return message


def _page(paragraphs, link, random):
    def cell(paragraph):
        text = html.escape(paragraph.replace(_LINK, ""))
        return f'<a href="{link}">{text}</a>' if _LINK in paragraph else f"<p>{text}</p>"

    pictures = [f'<img src="{link}/{n}.png" width="600">' for n in range(random.randrange(4))]
    rows = "\n".join(f"<tr><td>{each}</td></tr>" for each in [*pictures, *map(cell, paragraphs)])
    return f'<html><body><table width="600" align="center">\n{rows}\n</table></body></html>'
