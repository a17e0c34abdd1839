"""The moves that hamkeep makes, as its journal holds them."""

from typing import Literal, NamedTuple

MoveKind = Literal["spam", "preview", "unsure", "undo", "bulk_undo", "rescue", "undo_rescue"]
# `sent`: the server said OK. `arrived`: seen in the target. `removing`: the source is being
# flagged \Deleted by hamkeep, which is the only ground for expunging it.
MoveStep = Literal["intended", "sent", "arrived", "removing", "done", "abandoned"]


class Move(NamedTuple):
    """A line of the journal."""

    id: int
    message: int
    kind: MoveKind
    source: str
    uidvalidity: int
    uid: int
    target: str
    at: float
    step: MoveStep = "intended"
