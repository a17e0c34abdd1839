"""The made-up strangers' mail that ships with hamkeep, by routes that strangers really take."""

import re

from hamkeep.trainer.evaluation.made_up_mail import strangers_mail
from hamkeep.trainer.mail.message import parse

_WEBMAIL = re.compile(rb"(?:webmail|postbox|homenet)\.example")
_ROUTE = """\
Authentication-Results: mx.home.example; dkim=pass header.d={domain};
 dmarc=pass header.from={domain}; spf=pass smtp.mailfrom={domain}
Received: from {host} ({host} [{address}]) by mx.home.example (Postfix) with ESMTPS; 4 Jan 2027
To: me@home.example
"""


def as_sent(kind):
    """Letters come through Gmail, and each notice from its sender's own server."""
    return [
        _from_own_server(raw) if kind == "notices" else _from_gmail(raw)
        for raw in strangers_mail(kind)
    ]


def _from_gmail(raw):
    return _sent(_WEBMAIL.sub(b"gmail.com", raw), "mail-pj1-f41.google.com", "209.85.167.49")


def _from_own_server(raw):
    return _sent(raw, f"mail.{_domain(raw)}", "192.0.2.25")


def _domain(raw):
    return parse(raw).sender.partition("@")[2]


def _sent(raw, host, address):
    return _ROUTE.format(domain=_domain(raw), host=host, address=address).encode() + raw
