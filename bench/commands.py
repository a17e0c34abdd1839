"""The everyday commands with five years of history, against the same with none."""

import time
from functools import partial
from statistics import median

from bench.mailbox import rig, sure_spam, timed, user_with_history
from hamkeep.config.loading import load_config
from hamkeep.daemon.account import open_account
from hamkeep.daemon.records.moves import Move
from hamkeep.daemon.records.times import DAY

DAYS, A_DAY = 5 * 365, 110
ROUNDS = 5


def add_history(config):
    """Made-up records, a third of them moved and one in a hundred corrected."""
    with open_account(config, config.accounts[0]) as state, state.store.transaction():
        (pattern,) = state.store.messages.judged(limit=1)
        for number in range(DAYS * A_DAY):
            at = time.time() - DAY - number * DAY / A_DAY
            is_spam, corrected = number % 3 == 0, number % 100 == 1
            record = pattern._replace(
                id=0,
                fingerprint=number.to_bytes(32),
                sender=f"sender{number % 5000}@example.net",
                subject=f"Made-up subject {number}",
                message_id=f"<{number}@example.net>",
                received_at=at,
                first_seen=at,
                judged_at=at,
                verdict="spam" if is_spam else "ham",
                place="junk" if is_spam or corrected else "delivered",
                moved_at=at if is_spam else None,
                correction="junked" if corrected else None,
                corrected_at=at if corrected else None,
            )
            message = state.store.messages.add(record).id
            if is_spam:
                state.store.journal.add(Move(0, message, "spam", "INBOX", 1, 1, "Junk", at, "done"))


def time_commands(hamkeep):
    commands = (["--help"], ["status"], ["report"], ["explain", "7"], ["undo"])
    return {
        arguments[0]: median(
            timed(partial(hamkeep.run, *arguments, status=int(arguments == ["status"])))
            for _ in range(ROUNDS)
        )
        for arguments in commands
    }


def main():
    with rig() as (server, hamkeep):
        user = user_with_history(server)
        config = load_config(hamkeep.configure(user))
        hamkeep.run("run", "--once")
        user.deliver_all(sure_spam(hamkeep, 2000)[:100])
        hamkeep.run("run", "--once")
        young = time_commands(hamkeep)
        add_history(config)
        for name, seconds in time_commands(hamkeep).items():
            print(
                f"{name}: {seconds:.2f} s, {seconds / young[name]:.1f} times that with no history"
            )


if __name__ == "__main__":
    main()
