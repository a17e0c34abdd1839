"""The status of accounts, as text and as JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from hamkeep.cli.accounts import line
from hamkeep.cli.console import iso_time, local_time
from hamkeep.daemon.formatting import CORRECTIONS
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.report.status import Status


def as_text(statuses: Sequence[Status]) -> str:
    table = [_table(statuses)] if len(statuses) > 1 else []
    return "\n\n".join("\n".join(lines) for lines in (*table, *map(_lines, statuses)))


def as_json(statuses: Sequence[Status]) -> str:
    return json.dumps({"accounts": [_account(status) for status in statuses]}, indent=2)


def _table(statuses: Sequence[Status]) -> Iterator[str]:
    rows = [("Account", "Daemon", "Mode", "Last look", "Problems"), *map(_row, statuses)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _row(status: Status) -> tuple[str, ...]:
    link = "connected" if status.connected else "not connected"
    return (
        status.name,
        link if status.running else "not running",
        status.mode,
        local_time(status.last_poll) if status.last_poll else "never",
        str(len(status.problems) or "none"),
    )


def _lines(status: Status) -> Iterator[str]:
    link = "running and connected" if status.connected else "running, but not connected"
    yield f"{status.name}: {link if status.running else 'not running'}"
    yield f"  Mode:           {status.mode}"
    if status.waiting_for:
        yield f"  Waiting for:    {status.waiting_for}"
    if status.model:
        summary = status.model.summary
        yield f"  Model:          {summary.size_in_words}, threshold {status.model.threshold:.2f}"
        if summary.caution:
            yield f"  Note:           {summary.caution}"
    times = {
        "Trained:": status.trained_at,
        "Last look:": status.last_poll,
        "Next training:": status.next_training,
        "Next report:": status.next_report,
    }
    yield from (f"  {title:<16}{local_time(moment)}" for title, moment in times.items() if moment)
    yield from _section(
        "Problems", [f"since {local_time(p.began_at)}: {p.text}" for p in status.problems]
    )
    yield from _section(
        "Last moves",
        [line(r, r.moved_at) + " (back out)" * (r.place != "junk") for r in status.moves],
    )
    yield from _section(
        "Last rescues from Junk",
        [line(r, r.returned_at) + " (back in Junk)" * (r.place == "junk") for r in status.rescues],
    )
    yield from _section(
        "Last corrections",
        [
            f"{line(record, record.corrected_at)}: {CORRECTIONS[record.correction]}"
            for record in status.corrections
            if record.corrected_at and record.correction
        ],
    )
    yield from _section(
        "Perhaps in the wrong folder",
        [
            f"{line(record)}: looks {'good' if record.place == 'junk' else 'like spam'}"
            for record in status.doubted
        ],
    )


def _section(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield f"  {title}:"
        yield from (f"    {text}" for text in lines)


def model_fields(status: Status) -> dict[str, object] | None:
    if status.model is None:
        return None
    return {
        "trained_at": iso_time(status.trained_at),
        "threshold": status.model.threshold,
        **asdict(status.model.summary),
    }


def _account(status: Status) -> dict[str, object]:
    return {
        "name": status.name,
        "healthy": status.healthy,
        "running": status.running,
        "connected": status.connected,
        "mode": status.mode,
        "waiting_for": status.waiting_for,
        "last_look": iso_time(status.last_poll),
        "model": model_fields(status),
        "next_training": iso_time(status.next_training),
        "next_report": iso_time(status.next_report),
        "problems": [
            {"kind": problem.kind, "text": problem.text, "since": iso_time(problem.began_at)}
            for problem in status.problems
        ],
        "moves": [_message(record) for record in status.moves],
        "rescues": [_message(record) for record in status.rescues],
        "corrections": [_message(record) for record in status.corrections],
        "doubted": [_message(record) for record in status.doubted],
    }


def _message(record: Record) -> dict[str, object]:
    return {
        "id": record.id,
        "sender": record.sender,
        "subject": record.subject,
        "score": record.score,
        "reason": record.reason_in_words,
        "moved_at": iso_time(record.moved_at),
        "returned_at": iso_time(record.returned_at),
        "correction": record.correction,
        "corrected_at": iso_time(record.corrected_at),
    }
