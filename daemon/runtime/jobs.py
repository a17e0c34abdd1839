"""Work that is slow or needs heavy libraries, which the resident daemon leaves to a child process.

Run as a module, this is that child. It reads its order from standard input, since arguments show
in the process list.
"""

import json
import os
import pkgutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pydantic import SecretStr

from hamkeep.config.errors import HamkeepError
from hamkeep.config.schema import Account, Config, Origin
from hamkeep.config.text import printable
from hamkeep.daemon.account import AccountState, account_log, open_account
from hamkeep.daemon.imap.connection import LoginRejected
from hamkeep.daemon.learning.schedule import training_is_due
from hamkeep.daemon.records.incidents import IncidentKind
from hamkeep.daemon.report.schedule import report_is_due

_NICENESS = 10


@dataclass(frozen=True)
class Job:
    """`task` names a function that takes an AccountState and returns a line for the log."""

    name: str
    is_due: Callable[[AccountState], bool]
    task: str
    incident: IncidentKind
    # Whether it is also started while the account has no connection.
    runs_offline: bool = False

    def do(self, state: AccountState) -> str:
        outcome: str = pkgutil.resolve_name(self.task)(state)
        state.store.incidents.end(self.incident, state.clock())
        return outcome

    def describe_failure(self, error: Exception) -> str:
        return f"the {self.name} failed, and will be tried again: {error}"

    def note_failure(self, state: AccountState, error: Exception) -> None:
        state.store.incidents.begin(self.incident, self.describe_failure(error), state.clock())


TRAINING = Job(
    "training", training_is_due, "hamkeep.daemon.learning.retrain:retrain", "training_failed"
)
REPORT = Job(
    "report",
    report_is_due,
    "hamkeep.daemon.report.delivery:deliver_due",
    "report_failed",
    runs_offline=True,
)
JOBS = (TRAINING, REPORT)


class JobProcess:
    def __init__(self, job: Job, config: Config, account: Account, now: float) -> None:
        settings = config.model_dump(exclude_unset=True)
        settings["state_dir"] = config.state_dir
        order = {
            "job": job.name,
            "config": settings,
            "origin": config.origin,
            "account": account.name,
            "now": now,
        }
        self._order = json.dumps(order, default=_as_text)
        self._log = account_log(account)
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__], stdin=pipe, stdout=pipe, stderr=pipe, text=True
        )
        self.kill = self._process.kill

    def outcome(self) -> str:
        output, errors = self._process.communicate(self._order)
        status = self._process.returncode
        if status < 0:
            raise HamkeepError(f"it was killed by signal {-status}, perhaps for lack of memory")
        if status > 0:
            *trace, cause = errors.strip().splitlines() or [f"it ended with status {status}"]
            for line in trace:
                self._log.error("%s", printable(line, 500))
            failure = LoginRejected if status == os.EX_NOPERM else HamkeepError
            raise failure(printable(cause, 500))
        return output.strip()


def _as_text(value: object) -> str:
    return value.get_secret_value() if isinstance(value, SecretStr) else str(value)


def _main() -> None:
    os.nice(_NICENESS)
    order = json.load(sys.stdin)
    config = Config.model_validate(order["config"])
    if order["origin"]:
        path, version = order["origin"]
        config = config.with_origin(Origin(Path(path), version))
    account = next(account for account in config.accounts if account.name == order["account"])
    job = next(job for job in JOBS if job.name == order["job"])
    try:
        with open_account(config, account, lambda: order["now"]) as state:
            print(job.do(state))
    except HamkeepError as error:
        print(" ".join(str(error).split()), file=sys.stderr)
        sys.exit(os.EX_NOPERM if isinstance(error, LoginRejected) else 1)


if __name__ == "__main__":
    _main()
