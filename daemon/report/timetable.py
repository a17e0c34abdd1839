"""The moments at which a weekly or daily mail is due. Pure."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from hamkeep.config.schema import Report
from hamkeep.daemon.records.times import DAY, WEEK

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


@dataclass(frozen=True)
class Timetable:
    """Each of its days has one slot, also when the clocks skip or repeat that time of day.

    APScheduler's CronTrigger fires twice in a repeated hour, and cannot look back.
    """

    time_of_day: time
    zone: ZoneInfo | None  # None is the machine's
    weekday: int | None = None

    @classmethod
    def weekly(cls, settings: Report) -> "Timetable":
        return cls(settings.time, zone_of(settings), _WEEKDAYS.index(settings.day))

    @classmethod
    def daily(cls, settings: Report) -> "Timetable":
        return cls(settings.time, zone_of(settings))

    @property
    def interval(self) -> int:
        return DAY if self.weekday is None else WEEK

    def until(self, moment: float) -> Iterator[float]:
        """The slots at or before `moment`, latest first."""
        return (slot for slot in self._walk(moment, -1) if slot <= moment)

    def after(self, moment: float) -> Iterator[float]:
        return (slot for slot in self._walk(moment, 1) if slot > moment)

    def _walk(self, moment: float, step: int) -> Iterator[float]:
        today = datetime.fromtimestamp(moment, self.zone).date()
        for offset in count(-step, step):
            day = today + timedelta(days=offset)
            if self.weekday in (None, day.weekday()):
                yield datetime.combine(day, self.time_of_day, self.zone).timestamp()


def zone_of(settings: Report) -> ZoneInfo | None:
    return ZoneInfo(settings.timezone) if settings.timezone else None
