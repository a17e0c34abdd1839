"""Spans of time in seconds. A moment is given in seconds since the epoch."""

from collections.abc import Callable

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY

Clock = Callable[[], float]
