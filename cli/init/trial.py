"""What the new model would have done with the user's own recent mail."""

from collections.abc import Iterator
from dataclasses import dataclass

from hamkeep.cli.accounts import line
from hamkeep.daemon import actions
from hamkeep.daemon.account import AccountState
from hamkeep.daemon.formatting import count
from hamkeep.daemon.learning import examples
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.records.times import WEEK

WEEKS = 4
_MOST_LISTED = 20


@dataclass(frozen=True)
class Trial:
    spam: list[Record]
    good: list[Record]
    # Unread in the inbox, so that only the user can say what it is.
    unsorted: list[Record]


def replay(state: AccountState) -> Trial:
    """The weeks up to the newest message, each judged by a model that had not seen it."""
    labelled = examples.labelled(state)
    is_spam = {record.id: label.is_spam for record, label in labelled}
    records = [record for record, _ in labelled]
    records += [r for r in actions.in_filtered_folders(state) if r.id not in is_spam]
    newest = min(max((record.received_at for record in records), default=0), state.clock())
    recent = [record for record in records if record.received_at > newest - WEEKS * WEEK]
    judged = actions.second_opinions(state, recent)
    spam, good, unsorted = (
        [record for record in judged if is_spam.get(record.id) is kind]
        for kind in (True, False, None)
    )
    return Trial(spam, good, unsorted)


def moved(records: list[Record]) -> list[Record]:
    return [record for record in records if record.called_spam]


def describe(trial: Trial) -> Iterator[str]:
    yield f"With your last {WEEKS} weeks of mail, hamkeep would have"
    yield f"  caught {len(moved(trial.spam)):,} of {count(len(trial.spam), 'spam')}"
    yield from _listed(trial.good, "good message")
    if trial.unsorted:
        yield from _listed(trial.unsorted, "unread inbox message")
    yield "Each was judged by a model that had not seen it. Good means that you read or filed it."


def _listed(records: list[Record], noun: str) -> Iterator[str]:
    chosen = sorted(moved(records), key=lambda record: record.score or 0)
    yield f"  moved {len(chosen):,} of {count(len(records), noun)}{':' if chosen else ''}"
    yield from (f"    {record.score or 0:5.2f}  {line(record)}" for record in chosen[:_MOST_LISTED])
    if len(chosen) > _MOST_LISTED:
        yield f"    and {len(chosen) - _MOST_LISTED:,} more of which it is surer"
