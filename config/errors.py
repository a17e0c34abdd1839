"""Errors whose text is meant for the user: the cause, then the remedy."""


class HamkeepError(Exception):
    """Shown as it is, with no traceback."""

    exit_status = 1


class UsageError(HamkeepError):
    """The call or the config is wrong, so trying again cannot help."""

    exit_status = 2


class StateUnusable(HamkeepError):
    """Stored data cannot be used, and waiting will not mend that."""


class NewerFormat(StateUnusable):
    """A later release wrote the file. It is left as it is, for that release to use."""

    def __init__(self, path: object) -> None:
        super().__init__(f"{path} was written by a newer hamkeep. Upgrade hamkeep.")


class StillLearning(HamkeepError):
    """An account has too little mail for its first model."""
