"""Keeping the store within its bounds, and noticing slow trouble."""

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.learning.schedule import wait_for_enough_mail
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.records.times import DAY, HOUR
from hamkeep.daemon.report.schedule import follow_report_settings

_VANISHING_SAMPLE = 40
_VANISHING_SHARE = 0.9


def update_schedules(state: AccountState) -> None:
    """Call before asking whether a job is due."""
    wait_for_enough_mail(state)
    follow_report_settings(state)


def prune_state(state: AccountState) -> None:
    store, config, now = state.store, state.config, state.clock()
    _watch_for_vanishing_mail(state)
    if abs(now - store.metadata.pruned_at) < 6 * HOUR:
        return
    too_old = now - config.keep_days * DAY
    with store.transaction():
        store.metadata.pruned_at = now
        for folder in store.folders.all():
            store.copies.prune(folder, config.history_messages)
        store.extracts.prune(too_old, config.keep_megabytes * 1024 * 1024)
        store.messages.prune(too_old)
        store.incidents.prune(too_old)


def _watch_for_vanishing_mail(state: AccountState) -> None:
    judged = state.store.messages.judged(limit=10 * _VANISHING_SAMPLE)
    left = [record for record in judged if not record.called_spam][:_VANISHING_SAMPLE]
    if sum(map(_vanished, left)) < _VANISHING_SHARE * _VANISHING_SAMPLE:
        state.store.incidents.end("vanishing", state.clock())
        return
    text = (
        "nearly all mail leaves the inbox without going to any folder, as when it is fetched by "
        "POP3. A POP3 client does not show Junk, so moved mail is out of your sight: check Junk "
        "in webmail, or change the client to IMAP."
    )
    if state.store.incidents.begin("vanishing", text, state.clock()):
        state.log.warning("%s", text)


def _vanished(record: Record) -> bool:
    return record.deleted_at is not None and not record.trashed and record.place == "delivered"
