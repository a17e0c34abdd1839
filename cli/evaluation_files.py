"""Checking, before the work begins, that `evaluate` can write its files and harms no others."""

import os
import re
from pathlib import Path

from hamkeep.config.errors import UsageError

_HEAD_BYTES = 1024
# How the page and the JSON file of every version begin.
_OWN_HEAD = re.compile(
    rb"\s*<!doctype html>.*<title>hamkeep: how well the filter does</title>"
    rb'|\s*\{\s*"format":\s*\d+,\s*"mail":\s*\{\s*"ham":',
    re.DOTALL,
)


def place_for_results(path: Path, option: str) -> Path:
    """The real path to write to. Only an earlier evaluation or an empty file may be replaced."""
    if os.path.lexists(path):
        if not os.path.isfile(path):  # noqa: PTH113 (never raises)
            raise UsageError(f"Cannot write {path}: it is not an ordinary file.")
        if (head := _head(path)) and not _OWN_HEAD.match(head):
            raise UsageError(
                f"{path} is not a hamkeep evaluation, so it is left alone. "
                f"Give {option} another name, or remove it first."
            )
    real = path.resolve()
    if not os.access(f"{real.parent}/", os.W_OK):
        raise UsageError(
            f"Cannot write {path}: its folder is missing or read-only. "
            "Choose other places with --html and --json."
        )
    return real


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_HEAD_BYTES)
    except OSError as error:
        raise UsageError(f"Cannot tell what {path} holds: {error.strerror}.") from None
