"""Reports as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from hamkeep.cli.console import iso_time
from hamkeep.cli.status_view import model_fields
from hamkeep.config.text import printable
from hamkeep.daemon.records import Record
from hamkeep.daemon.report.contents import Report
from hamkeep.daemon.report.counting import Tally
from hamkeep.daemon.report.problems import problems_in


def as_json(reports: Sequence[Report]) -> str:
    return json.dumps({"accounts": [_account(report) for report in reports]}, indent=2)


def _account(report: Report) -> dict[str, object]:
    status = report.status
    return {
        "name": status.name,
        "mode": status.mode,
        **_figures(report.period),
        "least_sure": _messages(report.least_sure),
        "would_move": _messages(report.would_move),
        "good_in_junk": _messages(report.good_in_junk),
        "spam_in_inbox": _messages(report.spam_in_inbox),
        "weeks": [_figures(week) for week in report.weeks],
        "model": model_fields(status),
        "problems": [problem._asdict() for problem in problems_in(report)],
    }


def _figures(tally: Tally) -> dict[str, object]:
    seen = tally.confusion
    return {
        "start": iso_time(tally.start),
        "end": iso_time(tally.end),
        **asdict(seen),
        "precision": seen.precision,
        "recall": seen.recall,
        "f1": seen.f_beta(),
        "precision_interval": seen.precision_interval,
        "recall_interval": seen.recall_interval,
        "f1_interval": seen.f_beta_interval(),
        "unverified": tally.unverified,
        "unchecked": tally.unchecked,
        "deleted_unread": tally.deleted_unread,
        "taken_back": tally.taken_back,
        "held": tally.held,
        "undecided": tally.undecided,
        "dry_run": tally.dry_run,
    }


def _messages(records: Sequence[Record]) -> list[dict[str, object]]:
    return [
        {"id": r.id, "sender": printable(r.sender), "subject": r.subject, "score": r.score}
        for r in records
    ]
