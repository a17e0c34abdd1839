"""Getting each mail to the user exactly once."""

from contextlib import suppress
from email.message import EmailMessage
from typing import cast

from hamkeep.config.errors import HamkeepError
from hamkeep.daemon.account import AccountState, open_account
from hamkeep.daemon.records import INBOX, MailUnderWay
from hamkeep.daemon.report import mail, smtp
from hamkeep.daemon.report.contents import last_seven_days
from hamkeep.daemon.report.schedule import Kind, Mailing, due, note_sent
from hamkeep.daemon.session import open_session
from hamkeep.daemon.sync.identify import remember_own_mail
from hamkeep.daemon.sync.poller import Scope

_NAMES = {"weekly": "the weekly report", "digest": "the daily digest"}


def deliver_due(state: AccountState) -> str:
    """The background job. Returns what came of it, in words."""
    reusable_ids = _settle_last_attempt(state)
    sent = []
    for mailing in due(state):
        message_id = reusable_ids.get(mailing) or mail.new_id()
        if (message := mail.compose(state, mailing, message_id)) is not None:
            state.store.metadata.mail_under_way = MailUnderWay(message_id, *mailing)
            route = _send(state, message)
            _finish(state, mailing)
            sent.append(f"{_NAMES.get(mailing.kind, 'a notice')} {route}")
    return "; ".join(sent) or "no report is left to send"


def send_now(state: AccountState) -> str:
    """Send the last seven days, beside the schedule. Returns where they went, in words."""
    return _send(state, mail.report_mail(state, last_seven_days(state), mail.new_id()))


def _settle_last_attempt(state: AccountState) -> dict[Mailing, str]:
    """A mail can arrive though its sending seemed to fail. One that did not keeps its ID."""
    under_way = state.store.metadata.mail_under_way
    if under_way is None:
        return {}
    message_id, kind, start, end = under_way
    mailing = Mailing(cast(Kind, kind), start, end)
    if not _has_arrived(state, message_id):
        return {mailing: message_id}
    _finish(state, mailing)
    return {}


def _has_arrived(state: AccountState, message_id: str) -> bool:
    """In any folder: the user may have filed or deleted it by now."""
    with open_session(state, dry_run=True) as session, state.mailbox_lock():
        session.catch_up(Scope.ALL)
    return bool(state.store.messages.with_message_id(message_id))


def _finish(state: AccountState, mailing: Mailing) -> None:
    with state.store.transaction():
        note_sent(state, mailing)
        state.store.metadata.mail_under_way = None


def _send(state: AccountState, message: EmailMessage) -> str:
    raw = message.as_bytes()
    remember_own_mail(state.store, raw)
    if state.config.report.smtp:
        _tell_other_accounts(state, raw)
        smtp.send(message, state.config.report, state.account, state.folder)
        return f"was sent to {message['To']}"
    with open_session(state) as session:
        session.client.append(INBOX, raw)
    return "was put in the inbox"


def _tell_other_accounts(state: AccountState, raw: bytes) -> None:
    """One of them may be where the mail goes. One whose state is damaged filters nothing."""
    for account in state.config.accounts:
        if account != state.account:
            with suppress(HamkeepError), open_account(state.config, account) as other:
                remember_own_mail(other.store, raw)
