"""Reports as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from hamkeep.cli.console import iso_time
from hamkeep.cli.status.view import model_fields
from hamkeep.config.text import printable
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.report import estimates
from hamkeep.daemon.report.contents import Report, is_settled
from hamkeep.daemon.report.counting import Tally, is_checked
from hamkeep.daemon.report.problems import problems_in
from hamkeep.daemon.report.summary import Summary


def as_json(reports: Sequence[Report]) -> str:
    return json.dumps({"accounts": [_account(report) for report in reports]}, indent=2)


def summary_as_json(summary: Summary) -> str:
    accounts = [
        {
            "name": each.name,
            "mode": each.mode,
            **_figures(each.period),
            "rescues": each.returned,
            "problems": each.problems,
        }
        for each in summary.accounts
    ]
    return json.dumps({"accounts": accounts}, indent=2)


def _account(report: Report) -> dict[str, object]:
    status, lists = report.status, report.lists
    return {
        "name": status.name,
        "mode": status.mode,
        **_figures(report.period),
        "rescues": report.returned,
        "rescued": _messages(lists.returned),
        "namesakes": _messages(lists.namesakes),
        "moved": _messages(lists.moved),
        "least_sure": _messages([r for r in lists.moved if not (is_settled(r) or is_checked(r))]),
        "would_move": _messages(lists.would_move),
        "good_in_junk": _messages(lists.good_in_junk),
        "spam_in_inbox": _messages(lists.spam_in_inbox),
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
        "precision_interval": estimates.precision(tally).interval,
        "recall_interval": estimates.recall(tally).interval,
        "f1_interval": estimates.f1(tally).interval,
        "unverified": estimates.f1(tally).unverified,
        "unchecked": tally.unchecked,
        "maybe_missed": tally.maybe_missed,
        "deleted_unread": tally.deleted_unread,
        "taken_back": tally.taken_back,
        "held": tally.held,
        "undecided": tally.undecided,
        "dry_run": tally.dry_run,
    }


def _messages(records: Sequence[Record]) -> list[dict[str, object]]:
    return [
        {
            "id": r.id,
            "sender": printable(r.sender),
            "subject": r.subject,
            "score": r.score,
            "reason": r.reason,
        }
        for r in records
    ]
