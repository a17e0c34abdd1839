"""Finding mail that has arrived and has not been judged, so that the user can be told."""

from collections.abc import Iterator

from hamkeep.config.text import printable
from hamkeep.daemon.account import AccountState
from hamkeep.daemon.formatting import count
from hamkeep.daemon.records.incidents import Incident
from hamkeep.daemon.records.times import MINUTE, WEEK

# Longer than a busy daemon needs to get to a message, or a slow server to show it.
_LATE_MAIL_SECONDS = 30
_PENDING_SECONDS = 5 * MINUTE
_MOST_COUNTED = 1000


def unjudged_mail(state: AccountState) -> Incident | None:
    """From the store alone, so that it is found even while the daemon hangs."""
    causes = [*_withheld(state), *_unreadable(state), *_pending(state)]
    if not causes:
        return None
    began_at = min(since for since, _ in causes)
    return Incident(0, "unjudged", " ".join(text for _, text in causes), began_at, None)


def note_unjudged_mail(state: AccountState) -> None:
    incidents = state.store.incidents
    if (backlog := unjudged_mail(state)) is None:
        incidents.end("unjudged", state.clock())
    elif incidents.begin("unjudged", backlog.text, backlog.began_at):
        state.log.warning("%s", backlog.text)


def _withheld(state: AccountState) -> Iterator[tuple[float, str]]:
    folders = state.store.folders.all()
    for name, late in state.store.metadata.late_mail.items():
        is_filtered = name in folders and folders[name].role == "filtered"
        if is_filtered and late.since and _LATE_MAIL_SECONDS < state.clock() - late.since < WEEK:
            text = (
                f"{count(late.missing, 'new message')} in {printable(name)} could not be judged: "
                "the server announced mail that it does not show. hamkeep keeps asking."
            )
            yield late.since, text


def _unreadable(state: AccountState) -> Iterator[tuple[float, str]]:
    if copies := state.store.copies.unreadable_new_mail(since=state.clock() - WEEK):
        since = min(copy.found_at for copy in copies)
        failures = [i.text for i in state.store.incidents.since(since) if i.kind == "unreadable"]
        cause = failures[-1].partition(": ")[2] if failures else "the server does not send it"
        text = (
            f"{count(len(copies), 'new message')} could not be judged: {cause}. hamkeep keeps "
            "trying, until you move or delete such mail."
        )
        yield since, text


def _pending(state: AccountState) -> Iterator[tuple[float, str]]:
    """Waiting for the first model is no problem: `status` says what the training lacks."""
    store = state.store
    pending = store.messages.pending("filtered", _MOST_COUNTED, but=())
    waiting = [r for r in pending if r.judged_at is None] + store.messages.unscored(_MOST_COUNTED)
    if not waiting or store.metadata.model_at is None or state.account.honeypot:
        return
    since, number = min(record.first_seen for record in waiting), count(len(waiting), "new message")
    if state.usable_model() is None:
        cause = "the model's file is damaged or missing. `hamkeep train` makes a new one"
        yield since, f"{number} could not be judged: {cause}."
    elif state.clock() - since > _PENDING_SECONDS:
        yield since, f"{number} could not be judged yet: hamkeep was stopped, or is held up."
