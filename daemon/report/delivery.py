"""Getting each mail to its reader exactly once."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from email.message import EmailMessage
from typing import cast

from hamkeep.config.errors import HamkeepError, StateUnusable, UsageError
from hamkeep.config.schema import Account, Config
from hamkeep.daemon.account import AccountState, open_account
from hamkeep.daemon.imap.client import Client
from hamkeep.daemon.imap.connection import LoginRejected, connect
from hamkeep.daemon.records.folders import INBOX
from hamkeep.daemon.records.times import WEEK
from hamkeep.daemon.report import contents, routes, schedule, smtp
from hamkeep.daemon.report.mail import Composer, new_id
from hamkeep.daemon.report.problems import problem_of, problem_of_state
from hamkeep.daemon.report.routes import Route
from hamkeep.daemon.report.schedule import Kind, Mailing, MailLog
from hamkeep.daemon.report.summary import summarise
from hamkeep.daemon.session import open_session
from hamkeep.daemon.store.metadata import MailUnderWay
from hamkeep.daemon.store.shared_mail_log import SharedMailLog
from hamkeep.daemon.sync.identify import remember_own_mail
from hamkeep.daemon.sync.poller import Scope

_NAMES = {
    "weekly": "the weekly report",
    "digest": "the daily digest",
    "summary": "the keeper's summary",
    "alert": "an alert for the keeper",
}


def deliver_due(state: AccountState) -> str:
    """The background job. Returns what came of it, in words."""
    sent: list[str] = []
    failures = []
    # The user's full mailbox must not keep the keeper's mail back, nor the other way round.
    for deliver in (_deliver_to_user, _deliver_to_keeper):
        try:
            sent += deliver(state)
        except LoginRejected:
            state.store.metadata.mail_login_rejected_at = state.clock()
            raise
        except HamkeepError as error:
            failures.append(error)
    if failures:
        raise failures[0]
    return "; ".join(sent) or "there was nothing to report"


def send_now(state: AccountState) -> str:
    """Send the last seven days, beside the schedule. Returns where they went, in words."""
    route = routes.to_user(state.config, state.account)
    message = Composer(state.config, route, state.clock()).report(contents.last_seven_days(state))
    return _send(state.config, route, message)


def send_summary_now(config: Config, now: float) -> str:
    """As `send_now`, for the keeper's summary."""
    route = next(filter(None, (routes.to_keeper(config, each) for each in config.accounts)), None)
    if route is None:
        raise UsageError("the summary has no reader. Set `report.summary_to`.")
    summary = summarise(config, now - WEEK, now, now)
    return _send(config, route, Composer(config, route, now).summary(summary))


def tell_of_unusable_state(
    config: Config, account: Account, error: StateUnusable, now: float
) -> None:
    """Once a week at most. The account's own record of what was sent is out of use."""
    log, kind = SharedMailLog(config.state_dir), f"unusable/{account.name}"
    with log.lock():
        if account.honeypot or any(abs(now - told) < WEEK for told in log.mailings_sent(kind)):
            return
        # Noted first: a service that is restarted again and again must not log in each time.
        log.set_mailings_sent(kind, [now])
    route = routes.to_user(config, account)
    composer = Composer(config.for_account(account), route, now)
    _send(config, route, composer.notice(problem_of_state(error)))


def _deliver_to_user(state: AccountState) -> list[str]:
    route = routes.to_user(state.config, state.account)
    return list(_deliver(state, route, state.store.metadata, schedule.due_to_user))


def _deliver_to_keeper(state: AccountState) -> list[str]:
    route = routes.to_keeper(state.config, state.account)
    if route is None or not schedule.due_to_keeper(state):
        return []
    log = SharedMailLog(state.config.state_dir)
    # Every account finds the summary due. The first to get the lock sends it.
    with log.lock():
        return list(_deliver(state, route, log, schedule.due_to_keeper))


def _deliver(
    state: AccountState, route: Route, log: MailLog, due: Callable[[AccountState], list[Mailing]]
) -> Iterator[str]:
    def finish(mailing: Mailing) -> None:
        schedule.note_sent(state, mailing)
        log.mail_under_way = None

    # The last mail can have arrived though its sending seemed to fail. If not, it keeps its ID.
    reusable_ids = {}
    if log.mail_under_way and due(state):
        message_id, kind, start, end = log.mail_under_way
        mailing = Mailing(cast(Kind, kind), start, end)
        if _has_arrived(state, route, message_id):
            finish(mailing)
        else:
            reusable_ids[mailing] = message_id
    for mailing in due(state):
        message_id = reusable_ids.get(mailing) or new_id()
        if (message := _compose(state, route, mailing, message_id)) is None:
            finish(mailing)
        else:
            log.mail_under_way = MailUnderWay(message_id, *mailing)
            outcome = _send(state.config, route, message)
            finish(mailing)
            yield f"{_NAMES.get(mailing.kind, 'a notice')} {outcome}"


def _compose(
    state: AccountState, route: Route, mailing: Mailing, message_id: str
) -> EmailMessage | None:
    """None if there is nothing to say."""
    (kind, start, end), now = mailing, state.clock()
    if kind in ("summary", "alert"):
        config = state.config.general
        summary = summarise(config, start if kind == "summary" else end - WEEK, end, now)
        return Composer(config, route, now, message_id).summary(summary, kind)
    composer = Composer(state.config, route, now, message_id)
    if kind == "weekly":
        return composer.report(contents.scheduled(state, start, end))
    if kind == "digest":
        return composer.digest(contents.digest(state, start, end), start, end)
    incident = schedule.incident_behind(state, mailing)
    return composer.notice(problem_of(incident)) if incident else None


def _has_arrived(state: AccountState, route: Route, message_id: str) -> bool:
    """In any folder: the reader may have filed or deleted it by now."""
    if routes.is_out_of_reach(route.mailbox, state):
        return False
    with open_account(state.config, route.mailbox, state.clock) as reader:
        with open_session(reader, dry_run=True) as session, reader.mailbox_lock():
            session.catch_up(Scope.ALL)
        return bool(reader.store.messages.with_message_id(message_id))


def _send(config: Config, route: Route, message: EmailMessage) -> str:
    raw = message.as_bytes()
    # An address that the config does not name may be an alias of any of its accounts. The sender
    # may find a copy in its Sent folder.
    for account in {route.account, *(route.mailboxes or config.accounts)}:
        # An account whose state cannot be opened filters nothing.
        with suppress(HamkeepError), open_account(config, account) as state:
            remember_own_mail(state.store, raw)
    if route.smtp:
        smtp.send(message, route.smtp, route.account, config.state_folder(route.account))
        return f"was sent to {message['To']}"
    client, is_stored = Client(connect(route.mailbox, config.state_folder(route.mailbox))), False
    try:
        client.append(INBOX, raw)
        is_stored = True
    finally:
        client.close(politely=is_stored)
    return "was put in the inbox" + (f" of {route.mailbox.name}" if route.address else "")
