"""Errors whose text is meant for the user: the cause, then the remedy."""


class HamkeepError(Exception):
    """Shown as it is, with no traceback."""

    exit_status = 1


class UsageError(HamkeepError):
    """The call or the config is wrong, so trying again cannot help."""

    exit_status = 2
