"""A year's mail: the SpamAssassin corpus behind a made-up server, and some made-up mail."""

import itertools
import zlib
from dataclasses import dataclass
from random import Random

from hamkeep.trainer.mail.domains import domain_of, is_shared_domain
from hamkeep.trainer.mail.message import parse
from tests.daemon.letters import CODE, letter
from tests.support.corpus import labelled

BANK = "codes@northbank.example"
PEST = "sales@agency.example"
OLD_POST = "<old-post@example.org>"
AUTHENTICATING_HAM, AUTHENTICATING_SPAM = 0.9, 0.4


@dataclass(eq=False)
class Mail:
    number: int
    raw: bytes
    sender: str
    is_spam: bool
    authenticates: bool


class Post:
    """Hands out mail in an order that the seed fixes. No message comes twice."""

    def __init__(self, seed, own_address):
        self._random = Random(seed)
        self._own_address = own_address
        self._numbers = itertools.count()
        corpus = self._random.sample(labelled(), len(labelled()))
        self._ham, self._spam = ([p for spam, p in corpus if spam == kind] for kind in (0, 1))
        self._good_domains = {domain_of(parse(path.read_bytes()).sender) for path in self._ham}

    def good(self):
        raw = self._ham.pop().read_bytes()
        sender = parse(raw).sender
        passes = zlib.crc32(domain_of(sender).encode()) % 100 < 100 * AUTHENTICATING_HAM
        return self._received(raw, sender, False, "pass" if passes else "none")

    def spam(self):
        raw = self._spam.pop().read_bytes()
        sender = parse(raw).sender
        domain = domain_of(sender)
        if domain in self._good_domains and not is_shared_domain(domain):
            return self._received(raw, sender, True, "fail")
        passes = self._random.random() < AUTHENTICATING_SPAM
        return self._received(raw, sender, True, "pass" if passes else "none")

    def forgery(self, sender):
        """Real spam in the address of somebody whom the user knows, or in her own."""
        raw = self._spam.pop().read_bytes().replace(b"\nFrom:", b"\nX-From:", 1)
        return self._received(b"From: %b\n%b" % (sender.encode(), raw), sender, True, "fail")

    def spam_in_own_address(self):
        return self.forgery(self._own_address)

    def spam_citing_old_post(self):
        mail = self.spam()
        mail.raw = b"In-Reply-To: %b\n%b" % (OLD_POST.encode(), mail.raw)
        return mail

    def bank_code(self):
        return self._numbered(letter(BANK, CODE, name="Northbank"), BANK, False, True)

    def copy_of_bank_code(self):
        domain = self._random.choice(["northbank-login", "verify-center", "account-desk"])
        sender = f"codes@{domain}{self._random.choice(['.example', '.test'])}"
        return self._numbered(letter(sender, CODE, name="Northbank"), sender, True, True)

    def pestering(self):
        text = " ".join(parse(self._ham.pop().read_bytes()).text.split()[:40])
        return self._numbered(
            letter(PEST, text.replace("{", "").replace("}", "")), PEST, True, True
        )

    def _received(self, raw, sender, is_spam, result):
        domain = domain_of(sender).encode("ascii", "replace").decode() or "unknown.example"
        relay = f"host{self._random.randrange(999)}.example" if result == "fail" else domain
        address = f"{11 + zlib.crc32(relay.encode()) % 80}.0.2.9"
        envelope = (
            f"Authentication-Results: mx.example.org; spf={result} smtp.mailfrom={domain}; "
            f"dmarc={result} header.from={domain}\n"
            f"Received: from out.{relay} (out.{relay} [{address}]) by mx.example.org with ESMTPS\n"
        )
        return self._numbered(envelope.encode() + raw, sender, is_spam, result == "pass")

    def _numbered(self, raw, sender, is_spam, authenticates):
        number = next(self._numbers)
        raw = b"X-Number: %d\n%b" % (number, raw.replace(b"\0", b""))
        return Mail(number, raw, sender, is_spam, authenticates)
