"""The demo's story. The daemon is the real one, and what is printed is what it did."""

from collections.abc import Sequence

import typer

from hamkeep.cli.demo.cast import Cast, Letter, sent_again
from hamkeep.cli.demo.stage import JUNK, Stage, open_stage
from hamkeep.daemon.formatting import count, describe
from hamkeep.daemon.records.folders import INBOX
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.report.render import current_text
from hamkeep.daemon.runtime.supervisor import Supervisor

Outcome = tuple[Letter, Record]


def tell(cast: Cast) -> None:
    print(f"A mailbox on a built-in IMAP server.\n{cast.description}")
    with open_stage() as stage:
        _chapter("Learn")
        for letter in cast.history:
            stage.put(JUNK if letter.is_spam else INBOX, letter.raw, read=not letter.is_spam)
        with Supervisor(stage.state.config):
            _learn(stage)
            _chapter("Filter")
            outcomes = _filter(stage, cast.new)
            _chapter("Correct")
            corrected = _correct(stage, outcomes)
            _chapter("The effect")
            print("The same text comes again, under another subject.")
            for raw in corrected:
                _show_verdict(stage, sent_again(raw))
            if cast.genuine_and_impostor:
                _chapter("A rescue and an impostor")
                _show_known_sender(stage, *cast.genuine_and_impostor)
            _chapter("The weekly report")
            print(current_text(stage.state), end="")
    print("\nThat was the demo. `hamkeep init` sets up your own mailbox.")


def _chapter(title: str) -> None:
    typer.secho(f"\n{title}", bold=True)


def _learn(stage: Stage) -> None:
    print("The daemon starts, and reads the inbox and Junk as they are.", flush=True)
    stage.wait_for_model()
    summary = stage.state.required_model().summary
    print(f"It has trained on {summary.ham} good messages and {summary.spam} spams.")


def _filter(stage: Stage, letters: Sequence[Letter]) -> list[Outcome]:
    print(f"{count(len(letters), 'new message')} arrive.", flush=True)
    outcomes = list(zip(letters, stage.deliver([letter.raw for letter in letters]), strict=True))
    for is_spam, name in ((True, "Spam"), (False, "Good mail")):
        moved = [record.place == "junk" for letter, record in outcomes if letter.is_spam == is_spam]
        print(f"  {name + ':':<11}{sum(moved)} of {len(moved)} moved to Junk")
    return outcomes


def _correct(stage: Stage, outcomes: Sequence[Outcome]) -> list[bytes]:
    """Junk one message and, if a good one was moved, rescue it."""
    left = [(letter, record) for letter, record in outcomes if record.place != "junk"]
    lost = [pair for pair in outcomes if pair[1].place == "junk" and not pair[0].is_spam]
    corrected = []
    for letter, record in sorted(left, key=lambda pair: (pair[0].is_spam, pair[1].score or 0))[-1:]:
        why = "A spam got through" if letter.is_spam else "None got through, but this is unwanted"
        print(f"{why}. You drag it to Junk:\n  {describe(record)}", flush=True)
        stage.drag(letter.raw, INBOX, JUNK)
        corrected.append(letter.raw)
    for letter, record in lost[:1]:
        print(f"A good message was moved. You drag it back:\n  {describe(record)}", flush=True)
        stage.drag(letter.raw, JUNK, INBOX)
        corrected.append(letter.raw)
    return corrected


def _show_known_sender(stage: Stage, genuine: bytes, impostor: bytes) -> None:
    print("You keep your bank's mail, but the provider puts its next notice in Junk.", flush=True)
    record = stage.deliver_to_junk(genuine)
    fate = "Left in Junk" if record.place == "junk" else "Rescued to the inbox"
    print(f"  {describe(record)}\n    {fate}: {record.reason_in_words}.")
    print("The same words come from another domain.", flush=True)
    _show_verdict(stage, impostor)


def _show_verdict(stage: Stage, raw: bytes) -> None:
    (record,) = stage.deliver([raw])
    fate = "Moved to Junk" if record.place == "junk" else "Left in the inbox"
    print(f"  {describe(record)}\n    {fate}: {record.reason_in_words}.")
