"""Numbers, times and strangers' text as a report writes them."""

import math
import re
from datetime import datetime, tzinfo

from hamkeep.config.text import printable
from hamkeep.daemon.formatting import count
from hamkeep.daemon.records.times import DAY, HOUR, MINUTE
from hamkeep.trainer.metrics import Interval, percent

# Mail clients and terminals make links of bare domains, and of anything after a scheme.
_LINK_JOINT = re.compile(
    r"""
      (?<![\w.]) \d+ [.:] \d+ (?::\d\d)? (?! \w | [.:]\S )    # a price or a time: left alone
    | ( \.(?=[\w-]) | [\u3002\uff0e\uff61\u2024](?=[a-z0-9]) | (?<=[a-z0-9]):(?=\S) )
    """,
    re.VERBOSE | re.IGNORECASE,
)


def defused(text: str, limit: int = 120) -> str:
    """Printable, and with nothing that could become a link: `https[:]//spam[.]example`."""
    return _LINK_JOINT.sub(lambda m: f"[{m[1]}]" if m[1] else m[0], printable(text, limit))


def short_percent(share: float | None) -> str:
    """With no more decimals than a sentence needs."""
    text = percent(share, decimals=2 if share and share < 0.01 else 1)
    return re.sub(r"\.?0+%", "%", text)


def interval(ends: Interval | None) -> str:
    """Rounded outwards."""
    if ends is None:
        return "no cases"
    low, high = math.floor(1000 * ends.low) / 10, math.ceil(1000 * ends.high) / 10
    return f"{low:g}\N{EN DASH}{high:g}%"


def duration(seconds: float) -> str:
    for unit, name in ((DAY, "day"), (HOUR, "hour")):
        if seconds >= 2 * unit:
            return count(round(seconds / unit), name)
    return count(max(1, round(seconds / MINUTE)), "minute")


def day(moment: float, zone: tzinfo | None) -> str:
    local = datetime.fromtimestamp(moment, zone)
    return f"{local.day} {local:%b}"
