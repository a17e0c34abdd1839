"""Made-up headers and markup for a text, in the forms that common mail services give it.

Everything that can vary is drawn at random. Whatever all the messages shared, a model could take
for the mark of good mail, and real mail would lack it.
"""

import base64
import html
import string
import uuid
from datetime import UTC, datetime, timedelta, timezone
from email.message import EmailMessage
from email.policy import default
from email.utils import format_datetime

from scripts.general_mail.layout import as_generated, as_typed

_POLICY = default.clone(max_line_length=998)
_COUNTRIES = {
    "cs": "cz", "da": "dk", "el": "gr", "et": "ee", "he": "il", "hi": "in", "ja": "jp", "ko": "kr",
    "pt": "com.br", "sl": "si", "sv": "se", "tr": "com.tr", "uk": "ua", "vi": "vn", "zh": "cn",
}  # fmt: skip
_ROLES = ["no-reply", "noreply", "info", "support", "service", "notifications", "hello", "account"]
_PROGRAMS = [
    "X-Mailer: Apple Mail (2.3774.500.171)",
    "X-Mailer: iPhone Mail (21F90)",
    "X-Mailer: Microsoft Outlook 16.0",
    "User-Agent: Mozilla Thunderbird",
    "User-Agent: Roundcube Webmail/1.6.5",
]
_NETWORKS = {
    "google.com": [
        f"209 85 {third}" for third in (128, 160, 161, 166, 167, 208, 210, *range(214, 223))
    ],
    "outlook.com": ["40 92", "40 107", "52 100", "52 101", "52 103"],
    "yahoo.com": ["66 163", "74 6", "77 238", "98 137"],
    "me.com": ["17 58", "17 57"],
    "gmx.net": ["212 227"],
    "web.de": ["212 227"],
    "amazonses.com": ["54 240", "23 249", "23 251"],
    "sendgrid.net": ["149 72", "159 183", "167 89", "168 245"],
    "mailgun.net": ["69 72", "159 135", "161 38"],
}
_ENCRYPTION = [
    "",
    "(using TLSv1.3 with cipher TLS_AES_256_GCM_SHA384 (256/256 bits)) ",
    "(using TLSv1.2 with cipher ECDHE-RSA-AES128-GCM-SHA256 (128/128 bits)) ",
]
_ATTACHMENTS = [
    ("application", "pdf", "pdf"),
    ("image", "jpeg", "jpg"),
    ("text", "calendar", "ics"),
]


class Sender:
    """Someone who writes one message."""

    def __init__(self, random, language):
        self.random = random
        country = _COUNTRIES.get(language[:2], language[:2])
        endings = (
            ["com", "com", "org", "net", "co.uk", "io"] if country == "en" else [country, "com"]
        )
        self.domain = f"{self.word()}{self.word()}.{random.choice(endings)}"
        zone = timezone(
            timedelta(hours=random.choice([0, 0, 0, 1, 2, 3, 8, 9, -3, -4, -5, -7, -8]))
        )
        moment = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(seconds=random.randrange(30_000_000))
        self.date = format_datetime(moment.astimezone(zone))

    def word(self):
        pick = self.random.choice
        return "".join(pick("bdfghklmnprstv") + pick("aeiou") for _ in range(pick([2, 3])))

    def code(self, length, alphabet=string.ascii_letters + string.digits):
        return "".join(self.random.choices(alphabet, k=length))

    def hex(self, length):
        return self.code(length, "0123456789abcdef")

    def number(self, length):
        return self.code(length, "123456789")

    def uuid(self):
        return str(uuid.UUID(self.hex(32)))

    def maybe(self, chance):
        return self.random.random() < chance

    def address(self, host=""):
        """An IP address, from the ranges of the host's service where that has its own."""
        ranges = next((each for name, each in _NETWORKS.items() if host.endswith(name)), [""])
        start = self.random.choice(ranges).split()
        rest = [str(self.random.randrange(1, 250)) for _ in range(4 - len(start))]
        return ".".join(start + rest)


def letter(random, language, subject, text):
    """The bytes of a message that a person sent."""
    sender = Sender(random, language)
    service = random.choice([_gmail] * 5 + [_outlook] * 2 + [_yahoo, _icloud, _gmx, _own, _own])
    domain, host, fields = service(sender)
    first, last = sender.word(), sender.word()
    local = random.choice([f"{first}.{last}", first + last, first]) + sender.number(
        random.choice([0, 0, 2, 4])
    )
    if sender.maybe(0.2):
        fields += [
            f"{name}: <{sender.code(20)}@{domain}>" for name in ("In-Reply-To", "References")
        ]
        subject = f"Re: {subject}"
    text = as_typed(sender, text, f"{first.title()} {last.title()}", f"{local}@{domain}")
    bounces = f"{local}@{domain}"
    if sender.maybe(0.25):
        host, bounces, subject, text = _through_a_list(sender, host, fields, subject, text)
    page = "".join(f"<div>{html.escape(line)}<br></div>" for line in text.splitlines())
    if sender.maybe(0.25):
        link = f"https://www.{sender.word()}.com/{sender.word()}"
        text, page = f"{text}\n{link}", f'{page}<a href="{link}">{link}</a>'
    wrapper = random.choice(['<div dir="ltr">{}</div>'] * 2 + [_document("<p><span>{}</span></p>")])
    body = _body(sender, text, wrapper.replace("{}", page), random.choice(["both"] * 3 + ["plain"]))
    author = f"{first.title()} {last.title()}", f"{local}@{domain}"
    return _delivered(sender, author, bounces, host, fields, subject, body)


def _through_a_list(sender, host, fields, subject, text):
    """Add a discussion list's fields. Gives its host and bounce address, the subject and text."""
    name, site = sender.word(), f"lists.{sender.word()}.{sender.random.choice(['org', 'net'])}"
    page = f"http://{site}/mailman/listinfo/{name}"
    fields[:0] = [
        f"Received: from {origin} by {site} (Postfix) with ESMTP id {sender.code(10)} for "
        f"<{name}@{site}>; {sender.date}"
        for origin in ["localhost (localhost [127.0.0.1])"] * sender.random.randrange(3) + [host]
    ]
    optional = [
        f"List-Id: <{name}.{site}>",
        f"List-Post: <mailto:{name}@{site}>",
        *(f"List-{field}: <{page}>" for field in ("Help", "Archive", "Subscribe", "Unsubscribe")),
        f"Precedence: {sender.random.choice(['list', 'bulk'])}",
        f"Sender: {name}-bounces@{site}",
        f"Errors-To: {name}-bounces@{site}",
        f"Reply-To: {name}@{site}",
        f"X-BeenThere: {name}@{site}",
        "X-Mailman-Version: 2.1.29",
    ]
    fields += [field for field in optional if sender.maybe(0.75)]
    footer = sender.random.choice(
        [
            f"{'_' * 47}\n{name.title()} mailing list\n{name}@{site}\n{page}",
            f"-- \nTo unsubscribe from this list, send an email to {name}-leave@{site}",
            f"-- \nYou received this message because you are subscribed to this group.\n{page}",
            page,
        ]
    )
    tag = f"[{name}] " if sender.maybe(0.6) else ""
    return site, f"{name}-bounces@{site}", tag + subject, f"{text}\n\n{footer}"


def notice(random, language, subject, text):
    """The bytes of a message that a firm's program sent."""
    sender = Sender(random, language)
    name = sender.domain.partition(".")[0].title()
    service = random.choice([_own, _own, _own, _amazon, _amazon, _sendgrid, _sendgrid, _mailgun])
    bounce_domain, host, fields = service(sender)
    address = f"{random.choice(_ROLES)}@{random.choice(['', '', '', 'mail.'])}{sender.domain}"
    fields += [
        field
        for chance, field in (
            (0.3, f"Reply-To: {random.choice(_ROLES)}@{sender.domain}"),
            (0.2, f"List-Unsubscribe: <https://{sender.domain}/{sender.code(12)}>"),
            (0.1, "Auto-Submitted: auto-generated"),
        )
        if sender.maybe(chance)
    ]
    site = random.choice([f"www.{sender.domain}"] * 4 + [f"click.{bounce_domain}", host])
    text = as_generated(sender, text, name)
    page = _firms_page(sender, text, site, name)
    body = _body(sender, text, page, random.choice(["both", "both", "html", "html", "plain"]))
    bounces = address if bounce_domain == sender.domain else f"{sender.hex(16)}@{bounce_domain}"
    return _delivered(sender, (name, address), bounces, host, fields, subject, body)


# Each service gives its domain, the host that hands the message over, and its own fields.


def _gmail(sender):
    random = sender.random
    host = (
        f"mail-{random.choice(['ed', 'ej', 'lf', 'lj', 'oi', 'pj', 'pl', 'qk', 'wm', 'wr', 'yw'])}1"
    )
    host += f"-f{random.randrange(40, 182)}.google.com"
    fields = [f"Message-ID: <CA{sender.code(49)}@mail.gmail.com>"]
    if sender.maybe(0.7):
        fields.append(
            f"Received: by {host} with SMTP id {sender.hex(13)}-{sender.hex(11)}so"
            f"{sender.number(7)}.1 for <you@receiver.invalid>; {sender.date} (PDT)"
        )
    return ("gmail.com" if sender.maybe(0.85) else sender.domain), host, fields


def _outlook(sender):
    box = f"{sender.code(2, 'ADMSB')}{sender.number(1)}PR0{sender.number(1)}MB{sender.number(4)}"
    store = f"{box}.{sender.random.choice(['eur', 'nam'])}prd0{sender.number(1)}.prod.outlook.com"
    fields = [
        f"Received: from {store} ([fe80::{sender.hex(4)}:{sender.hex(4)}]) by {store} with "
        + sender.random.choice(["mapi", "Microsoft SMTP Server (version=TLS1_2)"])
        + f" id 15.20.{sender.number(4)}.0{sender.number(2)}; {sender.date}",
        f"Message-ID: <{box}{sender.hex(28).upper()}@{store}>",
        f"Thread-Index: AQ{sender.code(28)}",
        "Content-Language: en-US",
    ]
    host = f"mail-{sender.code(5).lower()}olkn{sender.number(4)}.outbound.protection.outlook.com"
    return sender.random.choice(["outlook.com", "hotmail.com", sender.domain]), host, fields


def _yahoo(sender):
    host = f"sonic3{sender.number(2)}-{sender.number(2)}.consmr.mail.ne1.yahoo.com"
    fields = [
        f"Received: from sonic.gate.mail.ne1.yahoo.com by {host} with HTTP; {sender.date}",
        f"Message-ID: <{sender.number(9)}.{sender.number(7)}.{sender.number(13)}@mail.yahoo.com>",
        "X-Mailer: WebService/1.1.22407 YMailNorrin",
    ]
    return sender.random.choice(["yahoo.com", "yahoo.com", "aol.com"]), host, fields


def _icloud(sender):
    domain = sender.random.choice(["icloud.com", "me.com"])
    host = f"pv50p00im-ztdg{sender.number(8)}.me.com"
    fields = [
        f"Received: from smtpclient.apple (unknown [{sender.address()}]) by {host} (Postfix) "
        f"with ESMTPSA id {sender.hex(10).upper()}; {sender.date}",
        f"Message-ID: <{sender.uuid().upper()}@{domain}>",
        sender.random.choice(_PROGRAMS[:2]),
    ]
    return domain, host, fields


def _gmx(sender):
    domain = sender.random.choice(["gmx.de", "gmx.net", "web.de"])
    fields = [
        f"Received: from [{sender.address()}] by web-mail.{domain} (via HTTP); {sender.date}",
        f"Message-ID: <trinity-{sender.uuid()}-{sender.number(13)}@msvc-mesg-gmx001>",
    ]
    return domain, "mout.web.de" if domain == "web.de" else "mout.gmx.net", fields


def _own(sender):
    random = sender.random
    hoster = sender.domain if sender.maybe(0.7) else f"{sender.word()}.net"
    host = f"{random.choice(['mail', 'smtp', 'mx1', 'out', 'relay2'])}.{hoster}"
    local = random.choice(
        [sender.uuid(), sender.hex(32), f"{sender.number(14)}.{sender.hex(10).upper()}"]
    )
    fields = [f"Message-ID: <{local}@{random.choice([sender.domain, host])}>"]
    if sender.maybe(0.6):
        origin = random.choice(["localhost (localhost [127.0.0.1])", f"[{sender.address()}]"])
        fields.append(
            f"Received: from {origin} by {host} {random.choice(['(Postfix) ', ''])}with "
            f"{random.choice(['ESMTP', 'ESMTPSA', 'SMTP'])} id {sender.code(10)}; {sender.date}"
        )
    if sender.maybe(0.35):
        fields.append(random.choice(_PROGRAMS))
    return sender.domain, host, fields


def _amazon(sender):
    fields = [
        f"Message-ID: <0100{sender.hex(12)}-{sender.uuid()}-000000@email.amazonses.com>",
        "DKIM-Signature: v=1; a=rsa-sha256; d=amazonses.com; s=a; b=x",
        f"Feedback-ID: 1.us-east-1.{sender.code(40)}:AmazonSES",
    ]
    host = f"a{sender.number(2)}-{sender.number(2)}.smtp-out.amazonses.com"
    return sender.random.choice(["amazonses.com", f"bounce.{sender.domain}"]), host, fields


def _sendgrid(sender):
    identifier = sender.code(22)
    fields = [
        f"Received: from {sender.code(8)} (unknown) by geopod-ismtpd-{sender.number(1)} (SG) "
        f"with HTTP id {identifier}; {sender.date}",
        f"Message-ID: <{identifier}@geopod-ismtpd-{sender.number(1)}>",
    ]
    host = f"{sender.word()}.outbound-mail.sendgrid.net"
    return sender.random.choice(["sendgrid.net", f"em.{sender.domain}"]), host, fields


def _mailgun(sender):
    fields = [
        f"Received: by {sender.hex(12)} with HTTP id {sender.hex(24)}; {sender.date}",
        f"Message-ID: <{sender.number(14)}.{sender.hex(16)}@mg.{sender.domain}>",
    ]
    return f"mg.{sender.domain}", f"m{sender.number(3)}-{sender.number(1)}.mailgun.net", fields


def _document(content):
    head = '<meta charset="utf-8"><title></title><style>p { margin: 0 }</style>'
    return f"<html><head>{head}</head><body>{content}</body></html>"


def _firms_page(sender, text, site, name):
    random = sender.random
    blocks = []
    for sentence in html.escape(text).splitlines():
        inner = random.choice(["span"] * 4 + ["strong", "b", "em", "font", "u", "i"])
        outer = random.choice(["p"] * 5 + ["div"] * 3 + ["h1", "h2", "h3", "li", "center"])
        if sender.maybe(0.25):
            sentence = f'<a href="https://{site}/{sender.code(12)}">{sentence}</a>'
        blocks.append(f"<{outer}><{inner}>{sentence}</{inner}></{outer}>")
    for _ in range(random.choice([0, 1, 1, 2, 4, 8, 16])):
        described = random.choice(["", name])
        image = f'<img src="https://{site}/{sender.word()}.png" alt="{described}"><br>'
        target = random.choice([site] * 4 + ["www.facebook.com", "www.instagram.com", "x.com"])
        blocks.append(f'<a href="https://{target}/{sender.word()}">{image}</a>')
    if sender.maybe(0.4):
        blocks.append(f'<hr><img src="https://{site}/{sender.code(20)}" width="1" height="1">')
    if sender.maybe(0.3):
        blocks.insert(0, f'<div style="display:none">{html.escape(text[:80])}</div>')
    page = "".join(blocks)
    if sender.maybe(0.7):
        page = f"<table><tbody><tr><td>{page}</td></tr></tbody></table>"
    return _document(page) if sender.maybe(0.85) else page


def _body(sender, text, page, versions):
    random = sender.random
    encodings = ["quoted-printable"] * 3 + ["base64", "7bit" if text.isascii() else "8bit"]
    charsets = ["utf-8"] * 4 + (["us-ascii", "iso-8859-1"] if text.isascii() else [])
    options = {"cte": random.choice(encodings), "charset": random.choice(charsets)}
    body = EmailMessage(_POLICY)
    if versions == "html":
        body.set_content(page, subtype="html", **options)
    else:
        body.set_content(text, **options)
    if versions == "both":
        body.add_alternative(page, subtype="html", **options)
    if sender.maybe(0.12):
        kind, subtype, ending = random.choice(_ATTACHMENTS)
        body.add_attachment(b"\0", kind, subtype, filename=f"{sender.word()}.{ending}")
    for part in body.walk():
        if part.is_multipart():
            start = random.choice(["000000000000", "----=_Part_", "_000_", "b1_", "=====", ""])
            part.set_boundary(start + random.choice([sender.hex, sender.number])(16))
    charset = options["charset"]
    written = random.choice(['"{}"', "{}"]).format(random.choice([charset, charset.upper()]))
    return body.as_bytes().replace(f'charset="{charset}"'.encode(), f"charset={written}".encode())


def _encoded(text):
    return text if text.isascii() else f"=?UTF-8?B?{base64.b64encode(text.encode()).decode()}?="


def _delivered(sender, author, bounces, host, fields, subject, body):
    random = sender.random
    name, address = author
    domain = address.partition("@")[2]
    receiver = f"{sender.word()}.{sender.word()}.invalid"
    results = [f"spf=pass smtp.mailfrom={bounces}"]
    if sender.maybe(0.9):
        fields.append(f"DKIM-Signature: v=1; a=rsa-sha256; d={domain}; s=a; b=x")
        results.append(f"dkim=pass header.d={domain}")
    results.append(f"dmarc={'pass' if sender.maybe(0.85) else 'none'} header.from={domain}")
    shown = random.choice([f"{name} <{address}>"] * 4 + [f'"{name}" <{address}>'] * 2 + [address])
    lines = [
        f"Return-Path: <{bounces}>",
        *([f"Authentication-Results: {receiver}; {'; '.join(results)}"] * sender.maybe(0.8)),
        f"Received: from {host} ({host} [{sender.address(host)}]) {random.choice(_ENCRYPTION)}by "
        f"{receiver} {random.choice(['(Postfix) ', ''])}with ESMTPS id {sender.code(10)} for "
        f"<you@{receiver}>; {sender.date}",
        *fields,
        f"From: {shown}",
        f"To: you@{receiver}",
        f"Date: {sender.date}",
        f"Subject: {_encoded(subject)}",
    ]
    return "\n".join([*lines, ""]).encode() + body
