"""The problems that `status` and the report tell the user of."""

from typing import Literal, NamedTuple

IncidentKind = Literal[
    "disconnected",
    "login_rejected",
    "throttled",
    "refused",
    "fault",
    "folder_refused",
    "unjudged",
    "second_filter",
    "unreadable",
    "move_refused",
    "brake",
    "vanishing",
    "trash_unreliable",
    "model_rejected",
    "training_failed",
    "report_failed",
]
# While one of these lasts, the account has no working connection and nothing is filtered.
# `refused`: the server or its folders do not allow what is needed. `fault`: a bug in hamkeep.
OUTAGES: tuple[IncidentKind, ...] = (
    "disconnected",
    "login_rejected",
    "throttled",
    "refused",
    "fault",
)


class Incident(NamedTuple):
    """Something the user should hear of. It lasts until `ended_at`."""

    id: int
    kind: IncidentKind
    text: str
    began_at: float
    ended_at: float | None
