"""`hamkeep explain`: why one message got its score."""

import os
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from hamkeep.cli.judging import (
    AccountKnowledge,
    ModelFile,
    filtered_accounts,
    only_account,
    refuse_both,
    safe_name,
)
from hamkeep.cli.options import AccountName, ConfigFile
from hamkeep.config.errors import HamkeepError, UsageError
from hamkeep.config.text import printable

if TYPE_CHECKING:
    from hamkeep.daemon.account import AccountState
    from hamkeep.daemon.report.message_history import MessageHistory
    from hamkeep.trainer.mail.message import Message
    from hamkeep.trainer.scoring.model import Model
    from hamkeep.trainer.scoring.verdict import Overrides


def explain(
    message: Annotated[
        str,
        typer.Argument(
            metavar="MESSAGE",
            help="A file, - for stdin, or a message in the mailbox: its number, its Message-ID, "
            "or part of its subject or sender.",
        ),
    ],
    model_file: ModelFile = None,
    account: AccountName = None,
    config: ConfigFile = None,
) -> None:
    """Show a message's score, and the strongest evidence each way.

    Examples: hamkeep explain 1207; hamkeep explain --model my.model offer.eml
    """
    refuse_both(model_file, account)
    from hamkeep.trainer.mail.message import parse
    from hamkeep.trainer.scoring.model import Model
    from hamkeep.trainer.scoring.verdict import NO_OVERRIDES

    if model_file:
        _show(Model.load(model_file), parse(_read_one(message)), NO_OVERRIDES)
        return
    with filtered_accounts(config, account) as states:
        if message == "-" or os.path.isfile(message):  # noqa: PTH113 (never raises)
            _show_file(only_account(states), message)
        else:
            _show_stored(states, message)


def _read_one(source: str) -> bytes:
    from hamkeep.trainer.mail.sources import read_file

    found = list(islice(read_file(source), 2))
    if len(found) != 1:
        amount = "several messages" if found else "no message"
        raise UsageError(f"{safe_name(source)} holds {amount}. Give a single one.")
    return found[0][1]


def _show_file(state: "AccountState", source: str) -> None:
    from hamkeep.daemon.actions import record_of
    from hamkeep.daemon.report.message_history import history_of

    known, raw = AccountKnowledge(state), _read_one(source)
    record = record_of(state, raw)
    _show(known.model, *known.read(raw), _history(history_of(state, record)) if record else None)


def _show_stored(states: list["AccountState"], query: str) -> None:
    from hamkeep.cli.accounts import the_one
    from hamkeep.daemon.actions import search
    from hamkeep.daemon.report.message_history import history_of

    state, record = the_one([(s, record) for s in states for record in search(s, query)], query)
    known = AccountKnowledge(state)
    history = history_of(state, record)
    message = history.content
    if message is None:
        raise HamkeepError(
            f"The content of #{record.id} is no longer stored. "
            "Save the message from your mail program, and give that file."
        )
    _show(known.model, message, known.lookup.overrides(message, record), _history(history))


def _history(history: "MessageHistory") -> list[str]:
    """The model may have learned the message since, and then scores it as it was told."""
    from hamkeep.cli.console import local_time
    from hamkeep.daemon.formatting import CORRECTIONS

    record, lines = history.record, []
    if record.judged_at is not None:
        lines.append(
            f"On arrival: {record.verdict}, as {record.reason_in_words} "
            f"(score {record.score:+.2f}, threshold {record.threshold:.2f}, "
            f"{local_time(record.judged_at)})"
        )
    if history.held_out_score is not None:
        lines.append(f"Unlearned:  {history.held_out_score:+.2f}, before the model was taught it")
    if record.moved_at is not None:
        lines.append(f"Moved:      to Junk by hamkeep, {local_time(record.moved_at)}")
    if record.correction and record.corrected_at:
        lines.append(
            f"Corrected:  {CORRECTIONS[record.correction]}, {local_time(record.corrected_at)}"
        )
    return [*lines, f"Label:      {_label(history)}"]


def _label(history: "MessageHistory") -> str:
    from hamkeep.daemon.formatting import CORRECTIONS
    from hamkeep.trainer.training.examples import LabelSource

    record, label = history.record, history.label
    if history.content is None:
        return "none, as its content is not stored"
    if label is None:
        return "none for now, so it is not learned"
    kind = "spam" if label.is_spam else "ham"
    if label.basis is LabelSource.CONFIRMED and record.correction:
        return f"{kind}, confirmed: {CORRECTIONS[record.correction]}"
    return f"{kind}, presumed: {label.source}"


def _show(
    model: "Model", message: "Message", overrides: "Overrides", history: list[str] | None = None
) -> None:
    from hamkeep.trainer.scoring import explanation
    from hamkeep.trainer.scoring.verdict import decide

    found = explanation.explain(model, message)
    reason = decide(found.score, model, overrides)
    lines = [
        f"From:       {printable(message.sender)}",
        f"Subject:    {printable(message.subject)}",
        f"Score:      {found.score:+.2f}",
        f"Threshold:  {found.threshold:+.2f}",
        f"Verdict:    {reason.verdict}, as {reason.words}",
        *(history or ()),
    ]
    for title, clues in (("spam", found.towards_spam), ("good mail", found.towards_ham)):
        lines += ["", f"Strongest evidence for {title}"]
        lines += [f"  {clue.points:+.3f}  {clue.feature}" for clue in clues] or ["  none"]
    lines += ["", "Each family's share of the score"]
    lines += [f"  {each.points:+.3f}  {each.share:4.0%}  {each.family}" for each in found.families]
    print("\n".join(lines))
