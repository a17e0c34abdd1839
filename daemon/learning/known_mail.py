"""Trying a model on mail that is known to be good: the test for a new model, and for the brake."""

from collections import Counter

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.learning.senders import SenderHistories
from hamkeep.daemon.rules.brake import HAM_CHECKED, LEAST_HAM
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.scoring.model import Model

_SEARCHED = 2000
# One regular whose newsletter reads like spam must not condemn a model.
_FROM_ONE_SENDER = 5


def known_good_mail(state: AccountState) -> list[Message]:
    """The newest mail of correspondents and regulars; with too little of that, other kept mail."""
    histories, taken = SenderHistories(state), Counter[str]()
    known, kept = [], []
    for record in state.store.messages.with_extracts(_SEARCHED):
        if record.place not in ("delivered", "filed") or record.marked_junk:
            continue
        history = histories.of_record(record)
        if history.is_known and history.is_genuine and taken[record.sender] < _FROM_ONE_SENDER:
            taken[record.sender] += 1
            known.append(record.id)
            if len(known) == HAM_CHECKED:
                break
        elif record.is_read_and_kept and record.stage == "done" and not record.called_spam:
            kept.append(record.id)
    if len(known) < LEAST_HAM:
        doubted = set(state.store.held_out.doubted())
        known += [message for message in kept if message not in doubted]
    return list(filter(None, map(state.store.extracts.get, known[:HAM_CHECKED])))


def would_move(model: Model, mail: list[Message]) -> list[bool]:
    return [score > model.threshold for score in model.score_all(mail)]
