"""Made-up mail for the demo and the tests. It says nothing about accuracy on real mail.

Addresses are roles at reserved domains, and IP addresses come from the documentation ranges.
"""

import html
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email import message_from_bytes
from email.message import Message
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.policy import compat32
from email.utils import format_datetime
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

import yaml

_WIRE_FORMAT = compat32.clone(linesep="\r\n")
_NETWORKS = ("192.0.2", "198.51.100", "203.0.113")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_SLOT = re.compile(r"\$([a-z]+)")


@dataclass(frozen=True)
class Topic:
    """One kind of mail; phrases.yaml explains the fields."""

    roles: list[str]
    domains: list[str]
    subjects: list[str]
    sentences: list[str]
    closing: str
    html_share: float
    authentication: str = "pass"
    is_list: bool = False


class MadeUpMail:
    """Writes a new message at each call. The same seed gives the same messages.

    Each kind of message takes the keywords of `write`.
    """

    def __init__(self, seed: int = 0, recipient: str = "me@example.org") -> None:
        self._random = Random(seed)
        self._recipient = recipient
        self._clock = datetime(2026, 1, 5, tzinfo=UTC)

    def ham(self, **fixed: Any) -> bytes:
        return self.write(self._topic("ham"), **fixed)

    def spam(self, **fixed: Any) -> bytes:
        return self.write(self._topic("spam"), **fixed)

    def spammy_ham(self, **fixed: Any) -> bytes:
        """Wanted mail that reads like spam, always from the same sender."""
        return self.write(self._topic("spammy_ham"), **fixed)

    def hammy_spam(self, **fixed: Any) -> bytes:
        """A sales pitch that reads like a colleague's note."""
        return self.write(self._topic("hammy_spam"), **fixed)

    def twin(self, raw: bytes, subject: str = "Following up") -> bytes:
        """The same body again, under another subject and Message-ID."""
        message = message_from_bytes(raw)
        message.replace_header("Subject", subject)
        message.replace_header("Message-ID", self._message_id(message["Message-ID"].rstrip(">")))
        return message.as_bytes(policy=_WIRE_FORMAT)

    def write(
        self,
        topic: Topic,
        *,
        sender: str | None = None,
        subject: str | None = None,
        body: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> bytes:
        """A message on the topic. What is given is used as it is; the rest is made up."""
        self._clock += timedelta(seconds=self._random.randrange(60, 7200))
        sender = sender or f"{self._pick(topic.roles)}@{self._pick(topic.domains)}"
        domain = sender.rpartition("@")[2]
        message = self._content(topic, body or self._body(topic, domain))
        fields = {
            "From": sender,
            "To": self._recipient,
            "Subject": subject or self._pick(topic.subjects),
            "Date": format_datetime(self._clock),
            "Message-ID": self._message_id(sender),
            "X-Made-Up": "by hamkeep, for its demo and tests",
        }
        if topic.is_list:
            fields["List-Id"] = f"<list.{domain}>"
            fields["List-Unsubscribe"] = f"<mailto:leave@{domain}>"
        envelope = Message()
        for name, value in [*self._route(topic, sender), *{**fields, **(headers or {})}.items()]:
            envelope[name] = value
        head = envelope.as_bytes(policy=_WIRE_FORMAT).removesuffix(b"\r\n")
        return head + message.as_bytes(policy=_WIRE_FORMAT)

    def _route(self, topic: Topic, sender: str) -> list[tuple[str, str]]:
        """What the servers on the way add. A domain always sends from the same address."""
        domain = sender.rpartition("@")[2]
        number = zlib.crc32(domain.encode())
        address = f"{_NETWORKS[number % len(_NETWORKS)]}.{number % 251 + 1}"
        result = self._expand(topic.authentication)
        name = f"mail.{domain}" if result == "pass" else "unknown"
        date = format_datetime(self._clock)
        checks = (
            f"spf={result} smtp.mailfrom={domain}; dkim={result} header.d={domain}; "
            f"dmarc={result} header.from={domain}"
        )
        return [
            ("Return-Path", f"<{sender}>"),
            ("Received", f"from mx.example.org ([10.0.0.2]) by imap.example.org with LMTP; {date}"),
            ("Authentication-Results", f"mx.example.org; {checks}"),
            (
                "Received",
                f"from mail.{domain} ({name} [{address}]) by mx.example.org with ESMTPS "
                f"id {self._random.getrandbits(40):010X}; {date}",
            ),
            ("Received", f"from localhost ([127.0.0.1]) by mail.{domain} with ESMTP; {date}"),
        ]

    def _body(self, topic: Topic, domain: str) -> str:
        chosen = self._random.sample(topic.sentences, self._random.randint(4, 6))
        sentences = [self._expand(sentence) for sentence in chosen]
        link = f"https://{domain}/{self._random.getrandbits(32):08x}"
        closing = self._expand(topic.closing.replace("$link", link))
        return "\n\n".join([" ".join(sentences[:2]), " ".join(sentences[2:]), closing]) + "\n"

    def _content(self, topic: Topic, body: str) -> Message:
        plain = MIMEText(body)
        if self._random.random() >= topic.html_share:
            return plain
        linked = re.sub(
            r"https://\S+", r'<a href="\g<0>">\g<0></a>', html.escape(body, quote=False)
        )
        paragraphs = "".join(f"<p>{paragraph}</p>\n" for paragraph in linked.split("\n\n"))
        page = MIMEText(f"<html><body>\n{paragraphs}</body></html>\n", "html")
        return MIMEMultipart("alternative", f"={self._random.getrandbits(64):x}", [plain, page])

    def _message_id(self, address: str) -> str:
        return f"<{self._random.getrandbits(96):024x}@{address.rpartition('@')[2]}>"

    def _topic(self, kind: str) -> Topic:
        return Topic(**self._random.choice(list(_phrases()[kind].values())))

    def _pick(self, patterns: list[str]) -> str:
        return self._expand(self._random.choice(patterns))

    def _expand(self, pattern: str) -> str:
        text = _SLOT.sub(lambda slot: "{" + _phrases()["slots"][slot[1]] + "}", pattern)
        text = _CHOICE.sub(lambda choice: self._random.choice(choice[1].split("|")), text)
        return re.sub("#", lambda _: str(self._random.randint(1, 9)), text)


@cache
def _phrases() -> Any:
    return yaml.safe_load(files(__package__).joinpath("phrases.yaml").read_text("utf-8"))
