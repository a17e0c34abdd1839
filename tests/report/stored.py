"""An account whose records are written straight into its store."""

import itertools

from hamkeep.config.schema import Config
from hamkeep.daemon.account import open_account
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.records.times import DAY
from tests.report.weeks import START

NOW = START.timestamp() + DAY
MOVED = {"verdict": "spam", "score": 2.0, "place": "junk", "moved_at": NOW - 60}
_numbers = itertools.count()


def judged(**facts):
    """New mail that was judged to be good a minute ago, but for `facts`."""
    usual = {
        "origin": "new",
        "place": "delivered",
        "judged_at": NOW - 60,
        "verdict": "ham",
        "score": -1.0,
        "threshold": 0.5,
    }
    return Record(0, b"%d" % next(_numbers), 1000, NOW - 60, NOW - 60, **usual | facts)


def open_state(folder, clock=lambda: NOW, account=None, **report):
    config = Config.model_validate(
        {
            "accounts": [{"username": "me@example.org", **(account or {})}],
            "state_dir": folder,
            "report": {"timezone": "UTC", **report},
        }
    )
    return open_account(config, config.accounts[0], clock)
