"""The keys at the top of a config, and how an account's own settings combine with them."""

import functools
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import Field, PrivateAttr
from pydantic.fields import FieldInfo

from hamkeep.config.families import Family
from hamkeep.config.paths import default_state_dir
from hamkeep.config.schema.account import Account
from hamkeep.config.schema.base import Login, Section
from hamkeep.config.schema.report import Report
from hamkeep.config.values import (
    Location,
    LowerCase,
    Many,
    Sender,
    Share,
)


class ModelSettings(Section):
    kind: Annotated[Literal["svm", "logistic", "naive_bayes"], LowerCase] = Field(
        default="svm", description="The classifier: `svm`, `logistic` or `naive_bayes`."
    )
    without_families: Many[Annotated[Family, LowerCase]] = Field(
        default=(), description="Feature families to leave out."
    )


class OutsideMail(Section):
    ham: Many[Location] = Field(
        default=(),
        description="Kinds of good mail to spare: .eml files, folders, Maildirs, mboxes.",
    )
    spam: Many[Location] = Field(default=(), description="Spam, in the same forms.")


class Origin(NamedTuple):
    """The file that a config was read from, and a text that changes whenever the file does."""

    path: Path
    version: str


class Config(Section):
    accounts: tuple[Account, ...] = Field(description="The mailboxes to filter.")
    state_dir: Location = Field(
        default_factory=default_state_dir, description="Where databases, models and tokens go."
    )
    target_precision: Share = Field(
        default=0.99,
        ge=0.5,
        le=1,
        description="At least this share of what is moved should be spam.",
    )
    max_ham_loss: Share = Field(
        default=0.001, ge=0, le=0.5, description="At most this share of good mail should be moved."
    )
    poll_seconds: float = Field(
        default=30, ge=0.1, le=86_400, description="How often the folders are checked for changes."
    )
    retrain_hours: float = Field(
        default=24,
        gt=0,
        le=8_760,
        description="How often the model is trained anew; fractions allowed.",
    )
    history_messages: int = Field(
        default=5000,
        ge=1,
        le=1_000_000,
        description="How many of a folder's newest messages are learned at first, and followed.",
    )
    keep_days: int = Field(
        default=730, ge=1, le=36_500, description="How long extracts of mail are kept."
    )
    keep_megabytes: int = Field(
        default=200, ge=1, le=1_000_000, description="How much room an account's extracts may take."
    )
    allow: Many[Sender] = Field(
        default=(), description="Addresses and domains whose mail is never moved."
    )
    block: Many[Sender] = Field(default=(), description="Addresses and domains whose mail is spam.")
    share_spam: bool = Field(
        default=False, description="The accounts learn from each other's spam."
    )
    model: ModelSettings = Field(default_factory=ModelSettings, description="The classifier.")
    outside_mail: OutsideMail = Field(
        default_factory=OutsideMail, description="Mail in files that is learned as well."
    )
    report: Report = Field(default_factory=Report, description="The weekly report.")

    _general: "Config | None" = PrivateAttr(default=None)
    _origin: Origin | None = PrivateAttr(default=None)

    @property
    def general(self) -> "Config":
        """The config as it was written, with no account's own settings applied."""
        return self._general or self

    def for_account(self, account: Account) -> "Config":
        """The config as it holds for this account, even if this one holds for another."""
        general = self.general
        own: dict[str, object] = {
            "allow": (*general.allow, *account.allow),
            "block": (*general.block, *account.block),
            **account.model_dump(include={"target_precision", "max_ham_loss"}, exclude_none=True),
        }
        if report := account.report:
            given = {key: getattr(report, key) for key in report.model_fields_set}
            own["report"] = general.report.model_copy(update=given)
        config = general.model_copy(update=own)
        config._general = general
        return config

    @property
    def origin(self) -> Origin | None:
        return self._origin

    def with_origin(self, origin: Origin | None) -> "Config":
        config = self.model_copy()
        config._origin = origin
        return config

    @property
    def logins(self) -> list[Login]:
        reports = [self.general.report, *(account.report for account in self.accounts)]
        return [*self.accounts, *(report.smtp for report in reports if report and report.smtp)]

    def state_folder(self, account: Account) -> Path:
        return self.state_dir / account.name


@functools.cache
def known_keys(section: type[Section] = Config) -> dict[tuple[str, ...], FieldInfo]:
    """Every key by its path, which has no list positions."""
    keys: dict[tuple[str, ...], FieldInfo] = {}
    for name, field in section.model_fields.items():
        keys[(name,)] = field
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Section):
                keys |= {(name, *rest): inner for rest, inner in known_keys(kind).items()}
    return keys
