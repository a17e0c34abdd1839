"""The sentences of a report, which its text and its HTML share."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from hamkeep.daemon.formatting import count
from hamkeep.daemon.report import estimates
from hamkeep.daemon.report.contents import MessageLists, Report
from hamkeep.daemon.report.counting import Tally
from hamkeep.daemon.report.formatting import duration, interval, short_percent

Tone = Literal["good", "neutral", "warning"]


class Headline(NamedTuple):
    tone: Tone
    title: str
    text: str


class Figure(NamedTuple):
    name: str
    value: str
    interval: str
    unverified: bool
    meaning: str


def headline(report: Report) -> Headline:
    """The week in plain words, with no ratio."""
    sentences = [*_state_of_filter(report), *_what_happened(report.period), *_junk(report)]
    return Headline(*_verdict_on_week(report), " ".join(sentences))


def digest_title(lists: MessageLists) -> str:
    """Empty if the digest is."""
    parts = (
        (len(lists.moved), "moved to Junk"),
        (len(lists.returned), "rescued from Junk"),
        (len(lists.good_in_junk), "in Junk that may be good"),
    )
    return ", ".join(f"{count(number, 'message')} {words}" for number, words in parts if number)


def tips(report: Report) -> Iterator[str]:
    """What the user could do so that hamkeep knows more."""
    period, junk = report.period, report.lists.junk_folder
    if period.deleted_unread:
        yield (
            f"You deleted {count(period.deleted_unread, 'message')} unread. Deleting teaches "
            f"hamkeep nothing: move spam to {junk} instead."
        )
    if estimates.precision(period).unverified and not (period.dry_run or report.marks_spam_read):
        yield (
            f"hamkeep cannot tell whether you have checked {period.unchecked:,} of its moves. "
            f"Once you have looked through {junk}, mark what is there as read."
        )


def figures(period: Tally) -> list[Figure]:
    rows = (
        ("Precision", estimates.precision(period), "of moved mail was spam"),
        ("Recall", estimates.recall(period), "of the spam was caught"),
        ("F1", estimates.f1(period), "both in one figure"),
    )
    return [
        Figure(name, short_percent(value), interval(ends), unverified, words)
        for name, (value, ends, unverified), words in rows
    ]


def caveats(period: Tally) -> Iterator[str]:
    yield (
        "hamkeep knows of a mistake only when you correct it, so the truth may lie anywhere in "
        "these ranges: 95% Wilson intervals, widened for the mail in doubt. "
        f"Moves that nobody has checked, counted as spam: {period.unchecked:,}. "
        f"Messages left, then deleted or unread, counted as good: "
        f"{period.maybe_missed:,}."
    )
    if period.presumed_missed:
        yield f"Messages deleted unread, counted as missed spam: {period.presumed_missed:,}."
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


def model_facts(report: Report) -> dict[str, str]:
    model, trained_at = report.status.model, report.status.trained_at
    if model is None:
        return {}
    summary = model.summary
    whose = " of shared spam, so likely less of yours" if summary.spam_is_shared else ""
    return {
        "Age": duration(report.made_at - trained_at) if trained_at else "unknown",
        "Trained on": f"{summary.ham:,} good, {summary.spam:,} spam",
        "Threshold": f"{model.threshold:.2f}",
        "Held-out precision": (
            f"{short_percent(summary.precision)} (target {short_percent(summary.target_precision)})"
        ),
        "Held-out recall": short_percent(summary.recall) + whose,
        "Held-out good mail moved": (
            f"{round(summary.ham_loss * summary.ham):,} of {summary.ham:,} "
            f"(limit {short_percent(summary.max_ham_loss)})"
        ),
    }


def _verdict_on_week(report: Report) -> tuple[Tone, str]:
    period, seen, mode = report.period, report.period.confusion, report.status.mode
    if mode == "braked":
        return "warning", "Filtering has stopped"
    if mode == "paused":
        return "warning", "Moving is paused"
    if mode == "dry run":
        return "warning" if seen.false_positives else "neutral", "Dry run"
    if seen.false_positives:
        mistakes = count(seen.false_positives, "good message")
        return "warning", f"{mistakes} {_moved(period)} by mistake"
    if period.taken_back:
        return "warning", f"{count(period.taken_back, 'move')} taken back"
    if mode == "learning":
        return "neutral", "Still learning"
    if not seen.called_spam and report.returned:
        return "good", f"{count(report.returned, 'message')} rescued from Junk"
    if not seen.called_spam:
        return "neutral", "Nothing was moved"
    if estimates.precision(period).unverified:
        checked = seen.called_spam - period.unchecked
        return "neutral", f"{seen.called_spam:,} {_moved(period)}, {checked or 'none'} checked"
    return "good", f"{count(seen.called_spam, 'spam')} caught, no known false alarm"


def _state_of_filter(report: Report) -> Iterator[str]:
    if report.status.mode == "paused":
        yield "`hamkeep resume` starts it."
    if report.status.mode == "learning":
        yield f"To judge mail by its content, hamkeep is waiting for {report.status.waiting_for}."


def _what_happened(period: Tally) -> Iterator[str]:
    seen = period.confusion
    if not period.judged:
        yield "No new mail was judged in the inbox."
        return
    yield f"Of {count(period.judged, 'new message')}, hamkeep {_moved(period)} {period.moved:,}."
    if seen.false_positives:
        yield f"You {'kept' if period.dry_run else 'rescued'} {seen.false_positives:,}."
    if junked := seen.false_negatives - period.presumed_missed:
        yield f"At least {count(junked, 'spam')} got through."


def _junk(report: Report) -> Iterator[str]:
    junk = report.lists.junk_folder
    if report.returned:
        yield f"hamkeep rescued {report.returned:,} that another filter had put in {junk}."
    if waiting := len(report.lists.good_in_junk):
        yield f"{count(waiting, 'message')} in {junk} may be good."


def _moved(period: Tally) -> str:
    return "would have moved" if period.dry_run else "moved"
