"""What has gone wrong, and what to do about it. Titles hold no text from mail or servers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hamkeep.config.errors import StateUnusable
from hamkeep.daemon.formatting import count
from hamkeep.daemon.records.incidents import OUTAGES, Incident, IncidentKind
from hamkeep.daemon.records.times import MINUTE
from hamkeep.daemon.report.contents import Report
from hamkeep.daemon.report.formatting import defused, duration, short_percent

# Servers drop idle connections all the time, and hamkeep is back at once.
_NOTICEABLE_OUTAGE = 5 * MINUTE
_MAY_PASS_BY_ITSELF: tuple[IncidentKind, ...] = (*OUTAGES, "unjudged", "folder_refused")
_LONGEST_TEXT = 500
_DOCTOR = "If it goes on, `hamkeep doctor` finds the cause."
_MAIL_WAITS = f"Mail waits in the inbox, unfiltered, until hamkeep is back. {_DOCTOR}"
UNUSABLE_STATE = "Filtering has stopped, as hamkeep cannot use what it has stored"

# A title and advice for each kind of incident. Where there is no advice, its own text has some.
_WORDS: dict[IncidentKind, tuple[str, str]] = {
    "login_rejected": ("Filtering stopped: hamkeep cannot log in", _MAIL_WAITS),
    "disconnected": ("Filtering stopped: the server is out of reach", _MAIL_WAITS),
    "throttled": ("Filtering stopped: the server makes hamkeep wait", _MAIL_WAITS),
    "refused": ("Filtering stopped: the server refuses what it needs", _MAIL_WAITS),
    "fault": ("Filtering stopped: a fault in hamkeep", _MAIL_WAITS),
    "folder_refused": ("The server refused to open a folder", _DOCTOR),
    "unjudged": ("New mail was not judged", ""),
    "second_filter": ("Two filters are working on this mailbox", ""),
    "brake": ("The brake stopped the moving", ""),
    "vanishing": ("Moved mail may be out of your sight", ""),
    "trash_unreliable": ("Trash holds good mail too", ""),
    "move_refused": ("The server refused a move", ""),
    "model_rejected": (
        "A new model was rejected",
        "If that keeps happening, look for mail in the wrong folder with `hamkeep status`.",
    ),
    "training_failed": ("A training failed", "`hamkeep train` tries it now."),
    "report_failed": ("A report could not be delivered at first", _DOCTOR),
}


class Problem(NamedTuple):
    kind: str
    title: str
    text: str


def problems_in(report: Report) -> list[Problem]:
    by_kind: dict[IncidentKind, list[Incident]] = {}
    for incident in report.incidents:
        if _is_noticeable(incident, report):
            by_kind.setdefault(incident.kind, []).append(incident)
    outages = [incident for kind in OUTAGES for incident in by_kind.pop(kind, [])]
    unreadable = by_kind.pop("unreadable", [])
    return [
        *(problem_of(incidents[-1]) for incidents in by_kind.values()),
        *_outages(outages, report),
        *_unreadable(unreadable),
        *_missed_targets(report),
    ]


def problem_of(incident: Incident) -> Problem:
    title, advice = _WORDS.get(incident.kind, ("Something went wrong", _DOCTOR))
    over = "" if incident.ended_at is None else " (now over)"
    return Problem(incident.kind, title + over, f"{_sentence(incident)} {advice}".strip())


def problem_of_state(error: StateUnusable) -> Problem:
    return Problem("unusable_state", UNUSABLE_STATE, str(error))


def _is_noticeable(incident: Incident, report: Report) -> bool:
    if incident.kind == "login_rejected" and incident.ended_at is None:
        return True
    return (
        incident.kind not in _MAY_PASS_BY_ITSELF or _length(incident, report) >= _NOTICEABLE_OUTAGE
    )


def _length(incident: Incident, report: Report) -> float:
    """Within the time that the report covers."""
    ended_at = report.made_at if incident.ended_at is None else incident.ended_at
    return ended_at - max(incident.began_at, report.period.start)


def _outages(incidents: Sequence[Incident], report: Report) -> Iterator[Problem]:
    """The one that still lasts, and those that are over as one."""
    yield from (problem_of(incident) for incident in incidents if incident.ended_at is None)
    if lengths := {each: _length(each, report) for each in incidents if each.ended_at}:
        longest = max(lengths, key=lengths.__getitem__)
        title = f"Disconnected for {duration(sum(lengths.values()))}"
        yield Problem("disconnected", title, f"{_sentence(longest)} {_MAIL_WAITS}")


def _unreadable(incidents: Sequence[Incident]) -> Iterator[Problem]:
    if incidents:
        yield Problem(
            "unreadable",
            f"{count(len(incidents), 'message')} could not be read",
            f"{_sentence(incidents[-1])} Such mail stays where it is, unfiltered. If your mail "
            "client cannot open it either, ask your provider.",
        )


def _missed_targets(report: Report) -> Iterator[Problem]:
    config, model, seen = report.config, report.status.model, report.period.confusion
    imprecise = seen.precision is not None and seen.precision < config.target_precision
    if imprecise or (seen.ham_loss or 0) > config.max_ham_loss:
        yield Problem(
            "target_missed",
            "A target was missed",
            f"Precision was {short_percent(seen.precision)} (target: "
            f"{short_percent(config.target_precision)}), and good mail called spam "
            f"{short_percent(seen.ham_loss)} "
            f"(limit: {short_percent(config.max_ham_loss)}). Each rescue "
            "teaches the filter. If it goes on, list the senders under `allow`, or lower "
            "`max_ham_loss`.",
        )
    if model and model.summary.clearly_falls_short:
        yield Problem(
            "target_out_of_reach",
            "The model falls short of its targets",
            "On mail held out of its training, it does not reach them yet; filtering goes on. "
            "Move any spam in your folders to Junk, and any good mail out of Junk.",
        )
    if model and model.summary.caution:
        yield Problem("cautious_model", "Most spam stays in the inbox", model.summary.caution)


def _sentence(incident: Incident) -> str:
    """The text is defused, as it can quote a server or a message."""
    text = defused(incident.text, _LONGEST_TEXT).rstrip(".")
    begins_with_word = text.partition(" ")[0].isalpha() and not text.startswith("hamkeep")
    return f"{text[0].upper() + text[1:] if begins_with_word else text}."
