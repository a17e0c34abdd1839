"""What the sections of a config have in common."""

from pydantic import BaseModel, ConfigDict, Field

from hamkeep.config.values import (
    Location,
    Name,
)


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
        defer_build=True,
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
