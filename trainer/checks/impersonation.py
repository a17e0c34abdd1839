"""Whether a message borrows the name of someone whom the user knows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hamkeep.trainer.checks.look_alikes import (
    MIN_LABEL_CHARS,
    ROLE_WORDS,
    Domain,
    Likeness,
    likeness,
    names_within,
    skeleton,
)
from hamkeep.trainer.mail.domains import domain_of, is_shared_domain, normalise_address
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.trace import Trace, is_aligned
from hamkeep.trainer.mail.trust_boundary import UNKNOWN_BOUNDARY, TrustBoundary

_MAX_NAME_CHARS = 120
_MAX_NAME_WORDS = 8
_MAX_SENDERS_PER_NAME = 20
_WORD = re.compile(r"[^\s.,;:_+()<>\[\]\"'@/&-]+")
_WEB_LINK = re.compile(r"https?://([^/?#:]+)", re.IGNORECASE)
# Words that say what a sender does, and not who it is.
_GENERIC_WORDS = ROLE_WORDS | frozenset(
    """
    no do not reply noreply donotreply news newsletter notification notifications contact hello
    office sales department dept desk ltd llc gmbh and from via mr mrs ms dr
    """.split()  # noqa: SIM905
)


class _Sender(NamedTuple):
    address: str
    domain: Domain


_Index = defaultdict[str, list[_Sender]]


class KnownSenders:
    """The user's correspondents and regulars, as (address, display name). Look-ups are by key."""

    def __init__(self, senders: Iterable[tuple[str, str]]) -> None:
        self._addresses: set[str] = set()
        self._domains: set[str] = set()
        self._by_name: _Index = defaultdict(list)
        self._by_mailbox: _Index = defaultdict(list)
        self._by_firm: _Index = defaultdict(list)
        for written, name in senders:
            address = normalise_address(written)
            sender = _Sender(address, Domain.of(address))
            self._addresses.add(address)
            _add(self._by_name, _key(_name_words(name)), sender)
            _add(self._by_name, _key(_name_words(address)), sender)
            _add(self._by_mailbox, _key(_name_words(address.rpartition("@")[0])), sender)
            if sender.domain.registered not in self._domains:
                self._domains.add(sender.domain.registered)
                if not is_shared_domain(sender.domain.registered):
                    _add(self._by_firm, _firm_key(sender.domain.label), sender)

    def imitated_by(
        self, message: Message, boundary: TrustBoundary = UNKNOWN_BOUNDARY
    ) -> str | None:
        """The known address whose name the message bears, from a look-alike of its domain."""
        domain = Domain.of(normalise_address(message.sender))
        if not domain.label or domain.registered in self._domains:
            return None
        for sender, bears_name in self._candidates(message, domain):
            found = likeness(domain, sender.domain)
            if (
                found
                and (bears_name or found is Likeness.DISGUISED)
                and not _is_honest(message, domain, sender.domain, found, boundary)
            ):
                return sender.address
        return None

    def namesake_of(self, message: Message) -> str | None:
        """The known address of the same name, if the message is from an unrelated one."""
        address, words = normalise_address(message.sender), _name_words(message.sender_name)
        if not address or address in self._addresses:
            return None
        # One word names a firm, but is too little to name a person.
        people = self._by_name.get(_key(words), []) if len(words) > 1 else []
        namesakes = people or self._by_firm.get("".join(words), [])
        domain = Domain.of(address)
        if not namesakes or any(_is_related(domain, other.domain) for other in namesakes):
            return None
        return namesakes[0].address

    def _candidates(self, message: Message, domain: Domain) -> Iterator[tuple[_Sender, bool]]:
        """Known senders that the From field brings to mind, and whether it bears their name."""
        words = _name_words(message.sender_name)
        mailbox = _name_words(message.sender.rpartition("@")[0])
        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1):
                part = words[start:end]
                for sender in self._by_name.get(_key(part), []) + self._by_firm.get(
                    "".join(part), []
                ):
                    yield sender, True
        if mailbox and (not words or set(words) & set(mailbox)):
            for sender in self._by_mailbox.get(_key(mailbox), []):
                yield sender, True
        # Without a name of its own, a message goes by the name in its domain.
        for firm in sorted({domain.label, *names_within(domain)}):
            for sender in self._by_firm.get(_firm_key(firm), []):
                yield sender, not words


def _add(index: _Index, key: str, sender: _Sender) -> None:
    if key and len(index[key]) < _MAX_SENDERS_PER_NAME and sender not in index[key]:
        index[key].append(sender)


def _name_words(name: str) -> list[str]:
    words = _WORD.findall(name[:_MAX_NAME_CHARS].lower())
    telling = [skeleton(word) for word in words if word not in _GENERIC_WORDS]
    return [word for word in telling if any(map(str.isalnum, word))][:_MAX_NAME_WORDS]


def _key(words: list[str]) -> str:
    """The same for "Lee, Ann" and "Ann Lee"."""
    return " ".join(sorted(words))


def _firm_key(label: str) -> str:
    is_a_name = len(label) >= MIN_LABEL_CHARS and label not in _GENERIC_WORDS
    return skeleton(label.replace("-", "")) if is_a_name else ""


def _is_honest(
    message: Message, domain: Domain, known: Domain, found: Likeness, boundary: TrustBoundary
) -> bool:
    """Whether something shows that a look-alike domain is no impostor's."""
    if is_shared_domain(domain.registered) and found not in (
        Likeness.DISGUISED,
        Likeness.CONFUSABLE,
    ):
        return True  # Providers' names are alike: gmail, ymail, mail.
    if "list-post" in message.headers and known.registered in domain.subdomain:
        return True  # Some lists write their members' addresses so.
    if found is Likeness.AMBIGUOUS_WORD_ADDED:
        # An impostor needs the reader to go to a site of its own, or to answer.
        targets = {
            domain_of(url[1]) for link in message.links if (url := _WEB_LINK.match(link.url))
        }
        if known.registered in targets and domain.registered not in targets:
            return True
    # Only the known firm can have its own domain pass a check.
    return not is_shared_domain(known.registered) and any(
        check.result == "pass" and is_aligned(check.domain, known.registered)
        for check in Trace(message).checks(boundary)
    )


def _is_related(domain: Domain, known: Domain) -> bool:
    """The same firm's, going by its name alone."""
    return (
        len(known.label) >= MIN_LABEL_CHARS
        and known.label in domain.label
        and not is_shared_domain(known.registered)
        and likeness(domain, known) is None
    )
