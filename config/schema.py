"""What a config file may say. Rules that span several keys are in `rules`."""

import datetime
import functools
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, model_validator
from pydantic.fields import FieldInfo

from hamkeep.config.addresses import normalise_address
from hamkeep.config.families import Family
from hamkeep.config.paths import default_state_dir
from hamkeep.config.values import (
    Address,
    Host,
    HttpsUrl,
    Line,
    Location,
    LowerCase,
    Many,
    Name,
    Port,
    Security,
    Sender,
    Share,
    TimeOfDay,
    Timezone,
    Weekday,
    name_from,
)


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
        defer_build=True,
    )


class Folders(Section):
    junk: Line | None = Field(default=None, description="Where spam is moved.")
    trash: Line | None = Field(default=None, description="Where deleted mail goes.")
    sent: Line | None = Field(default=None, description="Sent mail, which tells whom you write to.")
    archive: Line | None = Field(default=None, description="Where you file good mail.")
    unsure: Line | None = Field(
        default=None, description="Where unsure mail is moved; unset, it stays."
    )
    filter: Many[Line] = Field(default=(), description="Folders to filter besides the inbox.")
    honeypots: Many[Line] = Field(default=(), description="Folders in which everything is spam.")
    ignore: Many[Line] = Field(default=(), description="Folders that are never read.")


class OAuth(Section):
    client_id: Line = Field(description="The id of the app that you registered with the provider.")
    client_secret: Line | None = Field(
        default=None, repr=False, description="Google issues one with the id."
    )
    provider: Annotated[Literal["google", "microsoft"], LowerCase] | None = Field(
        default=None,
        description="`google` or `microsoft`, where the host or address does not tell.",
    )
    tenant: Name = Field(
        default="common", description="The Microsoft tenant of a single-tenant app."
    )
    flow: Annotated[Literal["device", "browser"], LowerCase] | None = Field(
        default=None, description="`device` or `browser`; unset, `device` where there is one."
    )
    authorization_url: HttpsUrl | None = Field(
        default=None, description="Another provider's sign-in page."
    )
    device_url: HttpsUrl | None = Field(
        default=None, description="Another provider's device endpoint."
    )
    token_url: HttpsUrl | None = Field(
        default=None, description="Another provider's token endpoint."
    )
    scopes: Many[Line] = Field(
        default=(), description="Scopes to ask for in place of the provider's."
    )


class Login(Section):
    """How to trust a server and where its password comes from."""

    ca_file: Location | None = Field(
        default=None, description="A PEM certificate to trust in place of the system's authorities."
    )
    password_file: Location | None = Field(
        default=None, description="A file that holds the password."
    )
    password_command: str | None = Field(
        default=None, description="A shell command whose first line of output is the password."
    )
    password_credential: Name | None = Field(
        default=None, description="The name of a systemd credential that holds the password."
    )


class Smtp(Login):
    host: Host = Field(description="The SMTP server.")
    port: Port | None = Field(
        default=None, description="587 for `starttls`, 465 for `tls`, else 25."
    )
    security: Security = Field(
        default="starttls", description="As for an account; `tls` on port 465."
    )
    username: Line | None = Field(
        default=None, description="Unset, the account's own login is used."
    )


class AccountReport(Section):
    enabled: bool = Field(default=True, description="Whether the weekly report is sent.")
    day: Weekday = Field(default="mon", description="The day on which it is sent.")
    time: TimeOfDay = Field(default=datetime.time(8), description="The time at which it is sent.")
    timezone: Timezone | None = Field(default=None, description="Unset, the machine's time zone.")
    daily_digest: bool = Field(
        default=False, description="Also send a daily list of what was moved."
    )
    to: Address | None = Field(default=None, description="Unset, the account's own address.")
    smtp: Smtp | None = Field(
        default=None, description="Unset, the report is put in the inbox by IMAP."
    )


class Report(AccountReport):
    summary_to: Address | None = Field(
        default=None, description="Who gets one summary of all accounts, without any subjects."
    )


class Account(Login):
    name: Name = Field(
        default="", description="Names the account in commands and its state folder."
    )
    username: Line = Field(description="The IMAP login, usually your address.")
    host: Host | None = Field(
        default=None, description="The IMAP server; unset, found from the address."
    )
    port: Port | None = Field(default=None, description="993 for `tls`, else 143.")
    security: Security = Field(
        default="tls",
        description="`tls`, `starttls` (the default on port 143), or `none` on loopback.",
    )
    oauth: OAuth | None = Field(
        default=None, description="Sign in with OAuth in place of a password."
    )
    addresses: Many[Address] = Field(
        default=(), description="Your other addresses in this mailbox."
    )
    folders: Folders = Field(default_factory=Folders, description="Which folder is which.")
    dry_run: bool = Field(default=False, description="Record verdicts and move nothing.")
    rescue: bool = Field(
        default=True, description="Take mail of senders you know out of the provider's Junk."
    )
    mark_spam_read: bool = Field(default=False, description="Mark spam as read when it is moved.")
    learn_from_trash: bool = Field(
        default=False,
        description="Deleted unread means spam; deleted after reading means good mail.",
    )
    honeypot: bool = Field(
        default=False, description="All that arrives here is spam, and teaches the other accounts."
    )
    allow: Many[Sender] = Field(default=(), description="Adds to the general `allow`.")
    block: Many[Sender] = Field(default=(), description="Adds to the general `block`.")
    target_precision: Share | None = Field(
        default=None, ge=0.5, le=1, description="Replaces the general `target_precision`."
    )
    max_ham_loss: Share | None = Field(
        default=None, ge=0, le=0.5, description="Replaces the general `max_ham_loss`."
    )
    report: AccountReport | None = Field(
        default=None, description="Each key given here replaces that of the general `report`."
    )

    @model_validator(mode="before")
    @classmethod
    def _name_after_username(cls, keys: Any) -> Any:
        if isinstance(keys, dict) and isinstance(keys.get("username"), str):
            return {"name": name_from(keys["username"]), **keys}
        return keys

    @property
    def own_addresses(self) -> frozenset[str]:
        return frozenset(normalise_address(a) for a in (self.username, *self.addresses) if "@" in a)


class ModelSettings(Section):
    kind: Annotated[Literal["svm", "logistic", "naive_bayes"], LowerCase] = Field(
        default="svm", description="The classifier: `svm`, `logistic` or `naive_bayes`."
    )
    without_families: Many[Annotated[Family, LowerCase]] = Field(
        default=(), description="Feature families to leave out."
    )


class OutsideMail(Section):
    ham: Many[Location] = Field(
        default=(), description="Good mail: .eml files, folders, Maildirs, mboxes."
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
