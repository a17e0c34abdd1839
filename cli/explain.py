"""`hamkeep explain`: why one message got its score."""

import os
from collections.abc import Sequence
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
    from hamkeep.daemon.records.messages import Record
    from hamkeep.daemon.report.message_history import MessageHistory
    from hamkeep.trainer.mail.message import Message
    from hamkeep.trainer.scoring.explanation import Explanation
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
    from hamkeep.trainer.mail.message import parse

    raw = _read_one(source)
    _show_in_account(state, parse(raw), record_of(state, raw))


def _show_stored(states: list["AccountState"], query: str) -> None:
    from hamkeep.cli.accounts import the_one
    from hamkeep.daemon.actions import search

    state, record = the_one([(s, record) for s in states for record in search(s, query)], query)
    _show_in_account(state, None, record)


def _show_in_account(
    state: "AccountState", message: "Message | None", record: "Record | None"
) -> None:
    from hamkeep.daemon.filtering.rescue import why_not_rescued
    from hamkeep.daemon.report.message_history import history_of, sender_in_words

    lookup = AccountKnowledge(state).lookup
    history = history_of(state, record) if record else None
    message = message or (history.content if history else None)
    if message is None:
        raise HamkeepError(
            "The content of that message is no longer stored. "
            "Save the message from your mail program, and give that file."
        )
    evidence = lookup.evidence(message, history.record if history else None)
    lines = [f"Sender:     {sender_in_words(state, message.sender, evidence)}"]
    if evidence.namesake:
        lines.append(f"Beware:     it bears the name of {printable(evidence.namesake)}")
    if history and (why := why_not_rescued(state, history.record, evidence)):
        lines.append(f"In Junk:    not rescued, as {why}")
    lines += _history(history) if history else []
    _show(state.usable_model(), message, evidence.overrides, lines)


def _history(history: "MessageHistory") -> list[str]:
    """The model may have learned the message since, and then scores it as it was told."""
    from hamkeep.cli.console import local_time
    from hamkeep.daemon.formatting import CORRECTIONS, MASS_MOVES

    record, lines = history.record, []
    if record.judged_at is not None:
        score = ""
        if record.score is not None:
            score = f"score {record.score:+.2f}, threshold {record.threshold:.2f}, "
        lines.append(
            f"On arrival: {record.verdict}, as {record.reason_in_words} "
            f"({score}{local_time(record.judged_at)})"
        )
    if history.held_out_score is not None:
        lines.append(f"Unlearned:  {history.held_out_score:+.2f}, before the model was taught it")
    if record.moved_at is not None:
        lines.append(f"Moved:      to Junk by hamkeep, {local_time(record.moved_at)}")
    if record.returned_at is not None:
        since = " (back in Junk)" if record.place == "junk" else ""
        lines.append(f"Rescued:    from Junk by hamkeep, {local_time(record.returned_at)}{since}")
    if record.correction and record.corrected_at:
        lines.append(
            f"Corrected:  {CORRECTIONS[record.correction]}, {local_time(record.corrected_at)}"
        )
    if record.mass_move:
        lines.append(f"Mass move:  {MASS_MOVES[record.mass_move]}")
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
    if label.source is LabelSource.CONFIRMED and record.correction:
        return f"{kind}, confirmed: {CORRECTIONS[record.correction]}"
    return f"{kind}, presumed: {label.reason}"


def _show(
    model: "Model | None", message: "Message", overrides: "Overrides", known: Sequence[str] = ()
) -> None:
    from hamkeep.trainer.scoring import explanation
    from hamkeep.trainer.scoring.verdict import decide

    found = explanation.explain(model, message) if model else None
    reason = decide(found.score if found else None, model, overrides)
    lines = [
        f"From:       {printable(message.sender)}",
        f"Subject:    {printable(message.subject)}",
    ]
    if found:
        lines += [f"Score:      {found.score:+.2f}", f"Threshold:  {found.threshold:+.2f}"]
        lines += [f"Scored on:  {found.reading}"] if found.reading else []
    lines += [f"Verdict:    {reason.verdict}, as {reason.words}"]
    if found and found.spared and reason.verdict != "spam":
        lines.append(f"Spared:     {found.spared}")
    lines += known
    print("\n".join(lines + (_evidence(found) if found else [])))


def _evidence(found: "Explanation") -> list[str]:
    lines = []
    for title, clues in (("spam", found.towards_spam), ("good mail", found.towards_ham)):
        lines += ["", f"Strongest evidence for {title}"]
        lines += [f"  {clue.points:+.3f}  {clue.feature}" for clue in clues] or ["  none"]
    lines += ["", "Each family's share of the score"]
    lines += [f"  {each.points:+.3f}  {each.share:4.0%}  {each.family}" for each in found.families]
    if found.second_opinion:
        lines.append(f"  {found.second_opinion:+.3f}        second opinion: it could be good mail")
    return lines
