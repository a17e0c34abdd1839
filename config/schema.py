"""What a config file may say."""

import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

Security = Literal["tls", "starttls", "none"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Folders(Section):
    junk: str | None = None
    trash: str | None = None
    sent: str | None = None
    archive: str | None = None
    unsure: str | None = None
    filter: tuple[str, ...] = ()
    honeypots: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()


class Smtp(Section):
    host: str
    port: int | None = None
    security: Security = "starttls"


class Report(Section):
    enabled: bool = True
    day: Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"] = "mon"
    time: datetime.time = datetime.time(8)
    timezone: str | None = None
    daily_digest: bool = False
    to: str | None = None
    smtp: Smtp | None = None


class Account(Section):
    name: str
    username: str
    host: str | None = None
    port: int | None = None
    security: Security = "tls"
    password_file: Path | None = None
    addresses: tuple[str, ...] = ()
    folders: Folders = Folders()
    dry_run: bool = False
    mark_spam_read: bool = False
    learn_from_trash: bool = False
    honeypot: bool = False

    @property
    def own_addresses(self) -> frozenset[str]:
        return frozenset(a.lower() for a in (self.username, *self.addresses) if "@" in a)


class ModelSettings(Section):
    kind: Literal["svm", "logistic", "naive_bayes"] = "svm"
    without_families: tuple[str, ...] = ()


class OutsideMail(Section):
    ham: tuple[Path, ...] = ()
    spam: tuple[Path, ...] = ()


class Config(Section):
    accounts: tuple[Account, ...]
    state_dir: Path = Path("~/.local/state/hamkeep").expanduser()
    target_precision: float = 0.99
    max_ham_loss: float = 0.001
    poll_seconds: float = 30
    retrain_hours: float = 24
    history_messages: int = 5000
    keep_days: int = 730
    keep_megabytes: int = 200
    allow: tuple[str, ...] = ()
    block: tuple[str, ...] = ()
    model: ModelSettings = ModelSettings()
    outside_mail: OutsideMail = OutsideMail()
    report: Report = Report()

    def state_folder(self, account: Account) -> Path:
        return self.state_dir / account.name
