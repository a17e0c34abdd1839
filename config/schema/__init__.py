"""What a config file may say. `rules` has what spans several keys, and `faults` the wording."""

from hamkeep.config.schema.account import Account, Folders, OAuth
from hamkeep.config.schema.base import Login
from hamkeep.config.schema.general import Config, ModelSettings, Origin, known_keys
from hamkeep.config.schema.report import Report, Smtp

__all__ = [
    "Account",
    "Config",
    "Folders",
    "Login",
    "ModelSettings",
    "OAuth",
    "Origin",
    "Report",
    "Smtp",
    "known_keys",
]
