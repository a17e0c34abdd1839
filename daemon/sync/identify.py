"""From a downloaded message to its record, which is made if it is not known yet."""

from collections.abc import Mapping
from hashlib import blake2b
from logging import Logger

from hamkeep.config.text import printable
from hamkeep.daemon.formatting import OWN_SUBJECT, describe
from hamkeep.daemon.records.folders import Copy
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.rules.fingerprint import Identity, identify
from hamkeep.daemon.rules.sender_history import boundary_of, with_sender
from hamkeep.daemon.rules.sent_mail import is_written_in_person, own_address_in
from hamkeep.daemon.store import Store
from hamkeep.trainer.mail.file_kinds import ENDS_ONLY
from hamkeep.trainer.mail.message import Message, parse, parse_all

_LONGEST_FIELD = 320
_MOST_OWN_ADDRESSES = 200


def register_all(
    store: Store, downloads: Mapping[Copy, bytes], own_addresses: frozenset[str], log: Logger
) -> dict[int, int]:
    """The number of each copy's record, by UID.

    As in `parse_all`, each step is done for all messages before the next, which is quicker.
    """
    identities = {copy: identify(raw) for copy, raw in downloads.items()}
    found = {c.uid: store.messages.id_if_stored(each.fingerprint) for c, each in identities.items()}
    numbers = {uid: number for uid, number in found.items() if number}
    unknown = [copy for copy in downloads if copy.uid not in numbers]
    messages = list(parse_all(downloads[copy] for copy in unknown))
    boundary = boundary_of(store.metadata.boundary)
    drafts = [
        with_sender(
            _draft(store, copy, identities[copy], message, own_addresses), message, boundary
        )
        for copy, message in zip(unknown, messages, strict=True)
    ]
    for copy, draft, message in zip(unknown, drafts, messages, strict=True):
        numbers[copy.uid] = _save(store, copy, draft, message, log).id
    return numbers


def _save(store: Store, copy: Copy, draft: Record, message: Message, log: Logger) -> Record:
    """The draft is used only if the message has no record yet."""
    record = store.messages.with_fingerprint(draft.fingerprint)
    if record is not None and store.extracts.has(record.id):
        return record
    record = record or _rewritten(store, copy, draft.postmarks, message)
    if record is None:
        record = store.messages.add(draft)
        if message.unread and copy.fresh:
            log.info("read %s in part: %s", describe(record), "; ".join(message.unread))
    if record.origin != "own":
        store.extracts.put(record.id, message)
    return record


def register_sent(store: Store, copy: Copy, raw: bytes, own_addresses: frozenset[str]) -> None:
    """Mail in Sent gets no record. It tells whom the user writes to, and from which addresses."""
    message, sent_from = parse(raw), store.metadata.sent_from
    if message.sender not in {*own_addresses, *sent_from} and _was_received(store, message):
        return
    if (own := own_address_in(message)) and own not in sent_from:
        store.metadata.sent_from = [*sent_from, own][-_MOST_OWN_ADDRESSES:]
    note = store.contacts.add_sent if is_written_in_person(message) else store.contacts.strike_sent
    recipients = set(message.recipients) - own_addresses - {own or ""}
    note(message.message_id, recipients, copy.received_at)


def remember_own_mail(store: Store, raw: bytes) -> None:
    """Call before sending anything to the user, so that it is neither judged nor learned."""
    store.contacts.add_own_mail(_own_digest(parse(raw)))


def _was_received(store: Store, message: Message) -> bool:
    """Whether this came from another folder, as when one is dragged below Sent."""
    if not (message.message_id and message.header("received")):
        return False
    # All Mail also holds what the user sent.
    return any(
        record.sender == message.sender and not store.copies.in_role(record.id, "all")
        for record in store.messages.with_message_id(message.message_id)
    )


def _draft(
    store: Store, copy: Copy, identity: Identity, message: Message, own_addresses: frozenset[str]
) -> Record:
    # What the user sent is in All Mail too, and some clients file a reply beside the question.
    never_delivered = copy.seen and not message.header("received")
    sent = (copy.role == "all" or never_delivered) and (
        message.sender in own_addresses or message.sender in store.metadata.sent_from
    )
    own = sent or _is_own_mail(store, message)
    return Record(
        id=0,
        fingerprint=identity.fingerprint,
        size=copy.size,
        received_at=copy.received_at,
        first_seen=copy.found_at,
        sender=message.sender[:_LONGEST_FIELD],
        subject=printable(message.subject),
        message_id=message.message_id[:_LONGEST_FIELD],
        postmarks=identity.postmarks,
        origin="own" if own else "history",
    )


def _rewritten(store: Store, copy: Copy, marks: str, message: Message) -> Record | None:
    """The message that this one was before a client re-encoded it while moving it."""
    if not message.message_id or not copy.arrived:
        return None
    for record in store.messages.with_message_id(message.message_id):
        # A client may drop postmarks, but only another delivery adds one.
        if set(marks.split()) <= set(record.postmarks.split()):
            old = store.extracts.get(record.id)
            if old and _essence(old) == _essence(message) and _same_files(old, message):
                return record
    return None


def _essence(message: Message) -> tuple[object, ...]:
    return message.sender, message.recipients, _visible_content(message)


def _same_files(old: Message, new: Message) -> bool:
    """An extract from version 0.1 has other checksums for large files, so there names must do."""
    if max(_checksums(old), default=0) < ENDS_ONLY <= max(_checksums(new), default=0):
        return sorted(f.name for f in old.attachments) == sorted(f.name for f in new.attachments)
    return _checksums(old) == _checksums(new)


def _is_own_mail(store: Store, message: Message) -> bool:
    may_be = message.subject.startswith(OWN_SUBJECT)
    return may_be and store.contacts.is_own_mail(_own_digest(message))


def _own_digest(message: Message) -> bytes:
    """Of what a reader sees: relays rewrite headers and MIME, and a stranger can copy them."""
    content = (*_visible_content(message), _checksums(message))
    return blake2b(ascii(content).encode(), digest_size=16).digest()


def _visible_content(message: Message) -> tuple[object, ...]:
    return message.subject, message.text.split(), len(message.links), len(message.images)


def _checksums(message: Message) -> list[int]:
    return sorted(attachment.checksum for attachment in message.attachments)
