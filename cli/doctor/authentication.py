"""Whether the results of the server's checks on senders can be read."""

from hamkeep.cli.doctor.findings import Finding
from hamkeep.config.text import printable
from hamkeep.daemon.imap.client import Client
from hamkeep.daemon.records.folders import INBOX
from hamkeep.trainer.checks.forgery import route_of
from hamkeep.trainer.mail.limits import MAX_HEADER_BYTES
from hamkeep.trainer.mail.message import Message, parse
from hamkeep.trainer.mail.trace import Trace
from hamkeep.trainer.mail.trust_boundary import learn_boundary

_NEWEST = 200
_CONSEQUENCE = "Without them, no mail is rescued from Junk and few forged senders are noticed."


def check_authentication(client: Client) -> Finding:
    messages = [message for message in _newest(client) if "received" in message.headers]
    if not messages:
        return Finding("note", "senders", "The inbox has no delivered mail to check. Try later.")
    boundary = learn_boundary((message, True) for message in messages)
    readable = sum(bool(Trace(message).checks(boundary, certain_only=True)) for message in messages)
    confirmed = sum(route_of(message, boundary).authenticated for message in messages)
    share = f"{readable} of the inbox's newest {len(messages)} messages"
    if 2 * readable >= len(messages):
        text = f"authentication can be read on {share}, and confirms the sender of {confirmed}"
        if boundary.relays:
            text += f"\nmail comes in through {printable(', '.join(sorted(boundary.relays)), 200)}"
        return Finding("ok", "senders", text)
    if 2 * sum(bool(message.auth_reports) for message in messages) >= len(messages):
        remedy = (
            "The results stand where a sender could write them too. They count once mail from "
            "several senders shows that your server always writes them, so try later."
        )
    else:
        remedy = "Ask the server's administrator for Authentication-Results on all mail."
    text = f"Authentication results can be read on only {share}. {_CONSEQUENCE} {remedy}"
    return Finding("note", "senders", text)


def _newest(client: Client) -> list[Message]:
    status = client.open(INBOX)
    if not status.messages:
        return []
    first = client.uid_at(max(1, status.messages - _NEWEST + 1))
    uids = client.uids_between(first, status.uidnext - 1, 1)[-_NEWEST:]
    return list(map(parse, client.headers(uids, 2 * MAX_HEADER_BYTES).values()))
