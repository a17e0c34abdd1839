"""Single facts about an account. Each is stored as JSON under its key."""

import json
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from hamkeep.daemon.records.folders import LateMail, UidGap
from hamkeep.daemon.records.senders import LearnedBoundary
from hamkeep.daemon.store.database import Database

_Value = TypeVar("_Value")


class LastPoll(NamedTuple):
    number: int
    at: float | None


class DailyDownload(NamedTuple):
    day: float  # Counted from the epoch.
    size: int


class TrainingInputs(NamedTuple):
    """What a training had to go on. When these change, another one falls due."""

    at: float
    correction_count: int
    history_complete: bool
    settings: str


class MailUnderWay(NamedTuple):
    """A report or notice, from just before it is sent until its sending has been recorded."""

    message_id: str
    kind: str
    start: float
    end: float


class _Key(Generic[_Value]):
    """An attribute of `Metadata` that is read from the database and written to it."""

    def __init__(
        self, name: str, default: _Value, decode: Callable[[Any], _Value] = lambda value: value
    ) -> None:
        self._name = name
        self._default = default
        self._decode = decode

    def __get__(self, metadata: "Metadata", _owner: type) -> _Value:
        value = metadata._read(self._name)
        return self._default if value is None else self._decode(value)

    def __set__(self, metadata: "Metadata", value: _Value) -> None:
        metadata._write(self._name, value)


def _late_mail(folders: dict[str, Any]) -> dict[str, LateMail]:
    return {
        name: LateMail(tuple(map(UidGap._make, gaps)), *rest)
        for name, (gaps, *rest) in folders.items()
    }


class Metadata:
    """The quoted names are stored, so they must stay as they are."""

    # The host and username that the stored UIDs belong to.
    login = _Key[list[str | None]]("login", [])
    paused = _Key("paused", False)
    # Whether the daemon was last started with --dry-run.
    dry_run_requested = _Key("dry_run", False)
    connected = _Key("connected", False)
    last_poll = _Key("last_look", LastPoll(0, None), LastPoll._make)
    late_mail = _Key[dict[str, LateMail]]("late_mail", {}, _late_mail)
    history_download = _Key("history_bytes", DailyDownload(0, 0), DailyDownload._make)
    # When the server last failed badly at sending a message in byte ranges.
    ranges_failed_at = _Key("ranges_failed_at", 0.0)
    renamed_junk = _Key[list[str]]("renamed_junk", [])
    # The addresses that the user's mail in Sent is from.
    sent_from = _Key[list[str]]("sent_from", [])
    boundary = _Key[LearnedBoundary | None]("boundary", None, LearnedBoundary._make)
    pruned_at = _Key("tidied_at", 0.0)
    # Rises with every correction, so that whatever was derived from them can tell that it is stale.
    correction_count = _Key("corrections", 0)
    # When the two stored models were trained. That time also names a model's held-out scores.
    model_at = _Key[float | None]("model_at", None)
    previous_model_at = _Key[float | None]("previous_model_at", None)
    training_inputs = _Key[TrainingInputs | None]("training_inputs", None, TrainingInputs._make)
    # The ids of the shared spam that the model in use has learned.
    shared_learned = _Key[list[int]]("shared_learned", [])
    # How much shared spam there was to choose from at the last training.
    shared_on_offer = _Key("shared_on_offer", 0)
    # The last vote in the shared pool that the unread mail was compared with.
    last_vote_seen = _Key("last_vote_seen", 0)
    # What a first training lacks, as it was last logged.
    waiting_for = _Key[str | None]("waiting_for", None)
    mail_under_way = _Key[MailUnderWay | None]("mail_under_way", None, MailUnderWay._make)
    # When a server last rejected the login with which a report or notice was to be sent.
    mail_login_rejected_at = _Key("mail_login_rejected_at", 0.0)

    def __init__(self, database: Database) -> None:
        self._db = database

    def mailing_began(self, kind: str) -> float | None:
        """When this kind of periodic mail was switched on."""
        began: float | None = self._read(f"{kind}_began")
        return began

    def set_mailing_began(self, kind: str, began: float | None) -> None:
        self._write(f"{kind}_began", began)

    def mailings_sent(self, kind: str) -> list[float]:
        """The ends of the periods that the last mails of this kind covered."""
        return self._read(f"{kind}_sent") or []

    def set_mailings_sent(self, kind: str, ends: list[float]) -> None:
        self._write(f"{kind}_sent", ends)

    def _read(self, name: str) -> Any:
        return json.loads(self._text(name))

    def _write(self, name: str, value: object) -> None:
        if (text := json.dumps(value)) != self._text(name):
            self._db.run("REPLACE INTO metadata VALUES (?, ?)", (name, text))

    def _text(self, name: str) -> str:
        return self._db.value("SELECT value FROM metadata WHERE key = ?", name) or "null"
