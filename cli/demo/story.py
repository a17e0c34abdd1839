"""The demo's story. The daemon is the real one, and what is printed is what it did."""

from collections.abc import Sequence

import typer

from hamkeep.cli.demo.cast import Cast, Letter, sent_again
from hamkeep.cli.demo.stage import JUNK, Stage, open_stage
from hamkeep.daemon.formatting import count, describe
from hamkeep.daemon.records import INBOX, Record
from hamkeep.daemon.report.render import current_text
from hamkeep.daemon.runtime.supervisor import Supervisor

Outcome = tuple[Letter, Record]


def tell(cast: Cast) -> None:
    print(f"A mailbox on a built-in IMAP server.\n{cast.description}")
    with open_stage() as stage:
        _chapter("1. Learn")
        for letter in cast.history:
            stage.put(JUNK if letter.is_spam else INBOX, letter.raw, read=not letter.is_spam)
        with Supervisor(stage.state.config):
            _learn(stage)
            _chapter("2. Filter")
            outcomes = _filter(stage, cast.new)
            _chapter("3. Correct")
            corrected = _correct(stage, outcomes)
            _chapter("4. The effect")
            print("The same text comes again, under another subject.")
            for raw in corrected:
                _show_effect(stage, raw)
            _chapter("5. The weekly report")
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


def _show_effect(stage: Stage, raw: bytes) -> None:
    (record,) = stage.deliver([sent_again(raw)])
    fate = "Moved to Junk" if record.place == "junk" else "Left in the inbox"
    print(f"  {describe(record)}\n    {fate}: {record.reason_in_words}.")
