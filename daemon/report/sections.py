"""The sentences of a report, which its text and its HTML share."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from hamkeep.daemon.formatting import count
from hamkeep.daemon.records import Record
from hamkeep.daemon.report.contents import Report
from hamkeep.daemon.report.counting import Tally
from hamkeep.daemon.report.formatting import duration, interval, short_percent

LISTED = 5
HOW_TO_RESCUE = "To rescue one, drag it out of Junk, or run `hamkeep undo` with its number."


class Headline(NamedTuple):
    tone: Literal["good", "neutral", "warning"]
    title: str
    text: str


class Figure(NamedTuple):
    name: str
    value: str
    interval: str
    meaning: str


class Listing(NamedTuple):
    title: str
    advice: str
    records: list[Record]
    more: int


def headline(report: Report) -> Headline:
    """The answer to: can I trust it?"""
    period, seen, status = report.period, report.period.confusion, report.status
    summary = _summary(period)
    if status.mode == "braked":
        return Headline("warning", "Filtering has stopped", summary)
    if status.mode == "paused":
        return Headline("warning", "Moving is paused", f"`hamkeep resume` starts it. {summary}")
    if status.mode == "learning":
        text = f"Nothing is moved yet. hamkeep is waiting for {status.waiting_for}."
        return Headline("neutral", "Still learning", text)
    if status.mode == "dry run":
        return Headline("warning" if seen.false_positives else "neutral", "Dry run", summary)
    if seen.false_positives:
        title = f"{count(seen.false_positives, 'good message')} {_moved(period)} by mistake"
        return Headline("warning", title, summary)
    if period.taken_back:
        return Headline("warning", f"{count(period.taken_back, 'move')} taken back", summary)
    if period.unverified:
        return Headline("neutral", f"{seen.called_spam:,} {_moved(period)}, none checked", summary)
    if not seen.called_spam:
        return Headline("neutral", "Nothing was moved", summary)
    title = f"{count(seen.called_spam, 'spam')} caught, no known false alarm"
    mostly_checked = 2 * period.unchecked <= seen.called_spam
    return Headline("good" if mostly_checked else "neutral", title, summary)


def figures(period: Tally) -> list[Figure]:
    seen = period.confusion
    rows = (
        ("Precision", seen.precision, seen.precision_interval, "of moved mail was spam"),
        ("Recall", seen.recall, seen.recall_interval, "of the spam was caught"),
        ("F1", seen.f_beta(), seen.f_beta_interval(), "both in one figure"),
    )
    return [
        Figure(name, short_percent(value), interval(ends), words)
        for name, value, ends, words in rows
    ]


def caveats(period: Tally) -> Iterator[str]:
    if period.unverified:
        yield (
            "These figures are unverified: there is no sign that anyone has looked at the "
            "mail that was called spam. Rescuing it, or marking it as read in Junk, is such a sign."
        )
    yield (
        "The figures rest on your corrections so far, and the ranges are 95% Wilson intervals. "
        f"Moves that nobody has checked, counted as spam: {period.unchecked:,}. "
        f"Messages deleted unread, counted as good: {period.deleted_unread:,}."
    )
    if period.dry_run:
        yield (
            f"In the dry run, {count(period.dry_run, 'message')} would have been moved. Those "
            "that you read and kept, filed or answered count as good mail."
        )
    apart = {
        "taken back in bulk": period.taken_back,
        "called spam but not moved": period.held,
        "in the unsure folder or otherwise undecided": period.undecided,
    }
    if left_out := [f"{number:,} {words}" for words, number in apart.items() if number]:
        yield f"Counted as neither: {'; '.join(left_out)}."


def listings(report: Report) -> list[Listing]:
    """The answer to: is there anything to rescue?"""
    candidates = (
        (
            "Check these in Junk",
            f"The moves that hamkeep was least sure of. Providers empty Junk, some after a week. "
            f"{HOW_TO_RESCUE}",
            report.least_sure,
        ),
        (
            "Would have been moved",
            "The doubtful ones come first. Flag any that is good, and drag spam to Junk.",
            report.would_move,
        ),
        (
            "Also in Junk, but may be good",
            "These look like your good mail. Drag out any that is.",
            report.good_in_junk,
        ),
        (
            "Probable spam still in the inbox",
            "Drag it to Junk if it is spam, and hamkeep learns from it.",
            report.spam_in_inbox,
        ),
    )
    return [listing(*candidate) for candidate in candidates if candidate[2]]


def listing(title: str, advice: str, records: list[Record], limit: int = LISTED) -> Listing:
    return Listing(title, advice, records[:limit], max(0, len(records) - limit))


def model_facts(report: Report) -> dict[str, str]:
    model, trained_at = report.status.model, report.status.trained_at
    if model is None:
        return {}
    summary = model.summary
    return {
        "Age": duration(report.made_at - trained_at) if trained_at else "unknown",
        "Trained on": f"{summary.ham:,} good, {summary.spam:,} spam",
        "Threshold": f"{model.threshold:.2f}",
        "Held-out precision": (
            f"{short_percent(summary.precision)} (target {short_percent(summary.target_precision)})"
        ),
        "Held-out recall": short_percent(summary.recall),
        "Held-out good mail moved": (
            f"{short_percent(summary.ham_loss)} (limit {short_percent(summary.max_ham_loss)})"
        ),
    }


def _summary(period: Tally) -> str:
    seen = period.confusion
    if not period.judged:
        return "No new mail was judged."
    moved = seen.called_spam + period.taken_back
    judged = count(period.judged, "new message")
    unchecked = f" ({period.unchecked:,} still unchecked)" if period.unchecked else ""
    missed = count(seen.false_negatives, "spam")
    through = f" and {missed} got through" if seen.false_negatives else ""
    parts = [f"Of {judged}, {moved:,} {_moved(period)} to Junk{unchecked}{through}."]
    if seen.false_positives:
        parts.append(f"You {'kept' if period.dry_run else 'rescued'} {seen.false_positives:,}.")
    if period.unverified:
        parts.append("Until you check, the figures are unverified.")
    return " ".join(parts)


def _moved(period: Tally) -> str:
    return "would have moved" if period.dry_run else "moved"
