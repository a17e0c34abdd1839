"""Whether one domain is made to be taken for another.

Firms send from sister domains too. These keep the name as it is spelled, and change the ending or
add a word for what they send (northbank-mail, northbanknews). An impostor misspells the name, or
adds a word that leads the reader to an account (northbank-login).
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from hamkeep.trainer.features import characters
from hamkeep.trainer.mail.domains import registered_domain

MIN_LABEL_CHARS = 3
# Among shorter names, unrelated ones are often a letter apart.
_CHARS_PER_EDIT = 5
_MAX_EDITS = 2
_PAIRS = (("rn", "m"), ("vv", "w"), ("ci", "d"))  # An l is read as an i by then.
_GERMAN_VOWELS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})

_LURES = """
    login logon signin signon auth authentication secure security verify verification verified
    validate validation confirm confirmation unlock locked suspended recover recovery restore reset
    reactivate password fraud protection account accounts refund refunds redelivery helpdesk
    anmeldung sicher sicherheit konto verifizierung bestaetigung connexion securite compte seguro
    segura seguridad seguranca cuenta verificacion verificar acceso acesso sicurezza accesso
    verifica inloggen veilig beveiliging verificatie
"""
# Firms name their own domains so as well.
_AMBIGUOUS = """
    support service services help alert alerts update updates billing invoice invoices payment
    payments pay online portal access id customer customers care team admin official notice
    delivery tracking banking kunden kundenservice rechnung hilfe assistance client clients
    facture soporte suporte cliente clientes assistenza klantenservice
"""
_FILLERS = "my e the web www mail email info app center centre user now com net org inc us uk de eu"
_LURE_WORDS, _AMBIGUOUS_WORDS, _FILLER_WORDS = (
    frozenset(words.split()) for words in (_LURES, _AMBIGUOUS, _FILLERS)
)
ROLE_WORDS = _LURE_WORDS | _AMBIGUOUS_WORDS | _FILLER_WORDS


class Likeness(Enum):
    DISGUISED = auto()
    """It reads the same, with digits or another alphabet in place of letters."""
    CONFUSABLE = auto()
    """It reads the same at a glance, as rn and m do."""
    MISSPELLED = auto()
    LURE_ADDED = auto()
    AMBIGUOUS_WORD_ADDED = auto()


class Domain(NamedTuple):
    registered: str
    label: str
    """What its owner chose, in Unicode: northbank for mail.northbank.co.uk."""
    subdomain: str

    @classmethod
    def of(cls, address: str) -> "Domain":
        host = address.rpartition("@")[2]
        registered = registered_domain(host)
        label = registered.partition(".")[0][:63]
        if label.startswith("xn--"):
            with suppress(UnicodeError):
                label = label[4:].encode().decode("punycode")
        return cls(registered, label, host.removesuffix(registered)[-100:])


def skeleton(text: str) -> str:
    """The same for texts that a reader would take for each other."""
    read = "".join(map(_read_as, text))
    for pair, letter in _PAIRS:
        read = read.replace(pair, letter)
    return read


@lru_cache(1024)
def _read_as(character: str) -> str:
    entry = characters.look_up(character)
    is_shown = characters.kinds(entry)[0] != characters.INVISIBLE
    return chr(characters.readings(entry)[0]) if is_shown else ""


def names_within(domain: Domain) -> Iterator[str]:
    """The parts of a host name that may be a firm's name."""
    parts = re.split(r"[.-]", domain.subdomain + domain.label)[-6:]
    for start in range(len(parts)):
        for end in range(start + 1, min(start + 3, len(parts)) + 1):
            yield "".join(parts[start:end])
    for word in _LURE_WORDS:
        if word in domain.label:
            yield domain.label.replace(word, "")


def likeness(domain: Domain, known: Domain) -> Likeness | None:
    """None for an unrelated domain, and for one that may well be a sister of the known one."""
    label, name = domain.label, known.label
    if len(name) < MIN_LABEL_CHARS or label == name or _is_other_spelling(label, name):
        return None
    if skeleton(label) == skeleton(name):
        kinds = characters.kinds(characters.look_up(label))
        is_plain = (kinds == characters.LETTER).sum() + label.count("-") == len(label)
        return Likeness.CONFUSABLE if is_plain else Likeness.DISGUISED
    if _is_misspelling(label, name):
        return Likeness.MISSPELLED
    if f".{known.registered}." in f".{domain.subdomain}" and not domain.registered.endswith(
        ".invalid"
    ):
        return Likeness.LURE_ADDED  # northbank.com.bad.example
    if name in domain.subdomain.split("."):
        return Likeness.LURE_ADDED if _role_words(label) & _LURE_WORDS else None
    return _by_added_words(label, name)


def _is_other_spelling(label: str, name: str) -> bool:
    """A firm named Müller also owns mueller and muller, and a bulk mailer numbers its domains."""
    if label.translate(_GERMAN_VOWELS) == name.translate(_GERMAN_VOWELS):
        return True
    if label.isascii() and not name.isascii():
        return label.isalpha() and skeleton(label) == skeleton(name)
    return label.rstrip("0123456789-") == name.rstrip("0123456789-")


def _is_misspelling(label: str, name: str) -> bool:
    from rapidfuzz.distance import OSA

    shorter, longer = sorted((label, name), key=len)
    if longer.startswith(shorter) or longer.endswith(shorter):
        added = longer.replace(shorter, "", 1)
        if len(added) > 1 or longer in ("e" + shorter, "m" + shorter):
            return False  # That is an added word.
    allowed = min(len(name) // _CHARS_PER_EDIT, _MAX_EDITS)
    return OSA.distance(skeleton(label), skeleton(name)) <= allowed or (
        OSA.distance(label, name) <= allowed
    )


def _by_added_words(label: str, name: str) -> Likeness | None:
    joined, bare_name = label.replace("-", ""), name.replace("-", "")
    before, found, after = joined.partition(bare_name)
    if not found:
        # The name may be misspelled as well, as in n0rthbank-mail.
        for part in label.split("-"):
            if len(name) >= _CHARS_PER_EDIT and skeleton(part) == skeleton(name):
                return Likeness.CONFUSABLE
        return None
    added = _role_words(before) | _role_words(after)
    if f"-{name}-" in f"-{label}-":
        added.update(*map(_role_words, label.replace(name, "", 1).split("-")))
    if added & _LURE_WORDS:
        return Likeness.LURE_ADDED
    return Likeness.AMBIGUOUS_WORD_ADDED if added & _AMBIGUOUS_WORDS else None


def _role_words(text: str) -> set[str]:
    """The words that a text consists of, if all are role words. So "author" holds no "auth"."""
    text = text.replace("-", "").strip("0123456789")
    words_up_to: dict[int, set[str]] = {0: set()}
    for end in range(1, len(text) + 1):
        for start in words_up_to:
            if text[start:end] in ROLE_WORDS:
                words_up_to[end] = words_up_to[start] | {text[start:end]}
                break
    return words_up_to.get(len(text), set())
