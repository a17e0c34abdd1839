"""The keys under `report`."""

import datetime

from pydantic import Field

from hamkeep.config.schema.base import Login, Section
from hamkeep.config.values import (
    Address,
    Host,
    Line,
    Port,
    Security,
    TimeOfDay,
    Timezone,
    Weekday,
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
