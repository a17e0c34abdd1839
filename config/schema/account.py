"""The keys of one account."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from hamkeep.config.addresses import normalise_address
from hamkeep.config.schema.base import Login, Section
from hamkeep.config.schema.report import AccountReport
from hamkeep.config.values import (
    Address,
    Host,
    HttpsUrl,
    Line,
    LowerCase,
    Many,
    Name,
    Port,
    Security,
    Sender,
    Share,
    name_from,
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
