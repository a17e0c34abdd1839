"""The header block: the fields on the allow-list, freed of verdicts and delivery times."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from fast_mail_parser import PyAddress, parse_email

from hamkeep.config.addresses import normalise_address
from hamkeep.trainer.mail.auth_results import spf_as_report
from hamkeep.trainer.mail.limits import (
    MAX_HEADER_BYTES,
    MAX_HEADER_REPEATS,
    MAX_LINES_SEARCHED,
    Fault,
)
from hamkeep.trainer.mail.subject_tags import without_verdict_tags

# What senders and their software write, and the Received chain. Any other field may hold a
# filter's verdict, which would give the label away in training.
ALLOWED = frozenset(
    """
    from sender reply-to return-path errors-to to cc subject date message-id in-reply-to
    references organization received dkim-signature mime-version content-type content-language
    content-transfer-encoding content-disposition x-mailer user-agent x-mimeole x-priority
    x-msmail-priority importance precedence auto-submitted disposition-notification-to
    thread-index feedback-id list-id list-post list-help list-owner list-archive list-subscribe
    list-unsubscribe list-unsubscribe-post mailing-list x-mailman-version x-beenthere
    """.split()  # noqa: SIM905
)
LIST_FIELDS = frozenset(("list-id", "list-post", "mailing-list", "x-beenthere"))
_NEEDED = {name.encode() for name in ALLOWED | {"bcc", "authentication-results", "received-spf"}}

_NAME = rb"[!-9;-~]{1,200}+"
_STRAY_LINE = re.compile(rb"\n(?![ \t]|" + _NAME + rb":)")
_FIELD_OR_STRAY_LINE = re.compile(rb"(" + _NAME + rb")[ \t]*+:(.*+(?:\n[ \t].*+)*+)|.++")
_TRACE_FIELD = re.compile(
    rb"\n(?:received:|(authentication-results|received-spf):(.*+(?:\n[ \t].*+)*+))", re.IGNORECASE
)
_ADDRESS = re.compile(r"(?<![^\s<>,;:\"()])[^\s<>,;:\"()@]++@[^\s<>,;:\"()@]++")
_HOP = re.compile(rb"\nreceived:.*+(?:\n[ \t].*+)*+", re.IGNORECASE)
_SIGNER = re.compile(r"(?:^|[;\s])d=([\w.-]{1,200})")
_MAX_SIGNATURES = 4
_MESSAGE_ID = re.compile(r"<[^<>\s]++>")
_QUOTED_MESSAGE_ID = re.compile(
    rb"\n>? ?(?:original-)?message-id:\s{0,9}(<[!-;=?-~]{1,300}>)", re.IGNORECASE
)
_SEARCHED_IN_A_REPORT = 200_000


class AuthReport(NamedTuple):
    """An Authentication-Results field, which anyone may have written: see `trace`."""

    hops_above: int
    text: str


class Header(NamedTuple):
    fields: dict[str, tuple[str, ...]]
    sender: str
    sender_name: str
    recipients: tuple[str, ...]
    auth_reports: tuple[AuthReport, ...]


def split_message(raw: bytes, faults: set[Fault]) -> tuple[bytes, bytes]:
    """A well-formed header block of bounded size, and the body. Lines must end in LF."""
    if raw.startswith(b"\n"):
        return b"", raw[1:]
    block, _, body = raw.partition(b"\n\n")
    block = block.removesuffix(b"\n")
    if len(block) > MAX_HEADER_BYTES or block[:1].isspace() or _STRAY_LINE.search(b"\n" + block):
        block, stray_lines = _repair(block, faults)
        body = stray_lines + body
    return block, body


def _repair(block: bytes, faults: set[Fault]) -> tuple[bytes, bytes]:
    """Keep the fields that matter wherever they stand, so that padding cannot push them out."""
    fields: list[bytes] = []
    stray_lines: list[bytes] = []
    repeats: Counter[bytes] = Counter()
    room = 16 * MAX_HEADER_BYTES
    for number, match in enumerate(_FIELD_OR_STRAY_LINE.finditer(block)):
        if number == MAX_LINES_SEARCHED:
            faults.add(Fault.HEADER_TOO_BIG)
            break
        if match[1] is None:
            faults.add(Fault.BROKEN_HEADER)
            stray_lines.append(match[0] + b"\n")
            continue
        name, value = match[1].lower(), match[2]
        if len(value) > MAX_HEADER_BYTES:
            faults.add(Fault.HEADER_TOO_BIG)
        if name not in _NEEDED:
            continue
        repeats[name] += 1
        if repeats[name] > (MAX_HEADER_REPEATS if room > 0 else 1):
            faults.add(Fault.HEADER_TOO_BIG)
            continue
        fields.append(name + b":" + value[:MAX_HEADER_BYTES].rstrip())
        room -= len(fields[-1])
    return b"\n".join(fields), b"".join(stray_lines)


def read_header(block: bytes) -> Header:
    """Decode a block from `split_message`."""
    if b"=?" in block:
        # Decoding a host name that is an encoded word would let a sender rewrite the server's hop.
        block = _HOP.sub(lambda hop: hop[0].replace(b"=?", b"=_"), b"\n" + block)[1:]
    parsed = parse_email(block + b"\n\n", mode="metadata")
    fields: dict[str, tuple[str, ...]] = {}
    has_reports = False
    for written_name, values in parsed.headers.items():
        name = written_name.lower()
        if name in fields:
            # The parser groups fields by exact spelling, which loses their order.
            return read_header(_FIELD_OR_STRAY_LINE.sub(_lower_name, block))
        if name in ALLOWED:
            fields[name] = tuple(values)
        elif name in ("authentication-results", "received-spf"):
            has_reports = True
    if "received" in fields:
        fields["received"] = tuple([hop.rsplit(";", 1)[0] for hop in fields["received"]])
    if "subject" in fields:
        fields["subject"] = (without_verdict_tags(fields["subject"][0]),)
        if fields["subject"] == ("",):
            del fields["subject"]  # The filter made this field just to hold its tag.
    author = parsed.from_
    recipients = [
        *_addresses(parsed.to, fields.get("to", ())),
        *_addresses(parsed.cc, fields.get("cc", ())),
        *_addresses(parsed.bcc, ()),
    ]
    senders = _addresses([author] if author else [], fields.get("from", ())[:1])
    return Header(
        fields,
        senders[-1] if senders else "",
        (author and author.display_name) or "",
        tuple(recipients),
        _auth_reports(block) if has_reports else (),
    )


def _lower_name(field: re.Match[bytes]) -> bytes:
    return field[1].lower() + b":" + field[2]


def _addresses(parsed: list[PyAddress], written: tuple[str, ...]) -> list[str]:
    """The parser rejects a whole field for one error. Then take what looks like an address."""
    if parsed:
        return [normalise_address(mailbox.address.strip()) for mailbox in parsed]
    return addresses_in(written[0]) if written else []


def addresses_in(value: str) -> list[str]:
    """Whatever looks like an address in a field's value, normalised."""
    return [normalise_address(address) for address in _ADDRESS.findall(value)]


def message_ids_in(value: str) -> list[str]:
    """The identifiers in a field's value, each with its angle brackets."""
    return _MESSAGE_ID.findall(value)


def signers_of(fields: Mapping[str, tuple[str, ...]]) -> list[str]:
    """The domains that the first DKIM signatures claim to be from."""
    found = map(_SIGNER.search, fields.get("dkim-signature", ())[:_MAX_SIGNATURES])
    return [signer[1].lower() for signer in found if signer]


def _auth_reports(block: bytes) -> tuple[AuthReport, ...]:
    reports = []
    hops_above = 0
    for name, value in _TRACE_FIELD.findall(b"\n" + block):
        if not name:
            hops_above += 1
            continue
        text = " ".join(value.decode(errors="replace").lower().split())
        if name.lower() == b"received-spf":
            text = spf_as_report(text)
        reports.append(AuthReport(hops_above, text))
    return tuple(reports)


def returned_ids(header: Header, raw: bytes) -> tuple[str, ...]:
    """The Message-IDs that a delivery report quotes, however it encloses them. Else none."""
    author, envelope, kind = (
        header.fields.get(name, ("",))[0].strip().lower()
        for name in ("from", "return-path", "content-type")
    )
    is_report = (
        "mailer-daemon" in author + envelope
        or header.sender.startswith("postmaster@")
        or envelope == "<>"
        or "delivery-status" in kind
    )
    if not is_report:
        return ()
    quoted = [each.decode() for each in _QUOTED_MESSAGE_ID.findall(raw, 0, _SEARCHED_IN_A_REPORT)]
    # The first is the report's own. Some servers give it that of the mail that they return.
    has_own = bool(quoted) and quoted[0] in header.fields.get("message-id", ())
    return tuple(quoted[has_own:][:10])
