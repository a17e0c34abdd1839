"""Each everyday command on a small input and on a large one.

history: with five years of records and long sender lists, against the same with none.
files: `score` on one message and on many, in each form that it reads.
"""

import argparse
import gzip
import time
from functools import partial
from itertools import count

from bench.mailbox import only, rig, stream, sure_spam, timed, user_with_history
from hamkeep.config.loading import load_config
from hamkeep.daemon.account import open_account
from hamkeep.daemon.records.moves import Move
from hamkeep.daemon.records.times import DAY
from hamkeep.daemon.rules.sender_history import fate_of
from hamkeep.trainer.mail.message import parse
from tests.trainer.attachments import file, letter, part, pdf, several

DAYS, A_DAY = 5 * 365, 110
SENDERS, FIRMS = 5000, 500
LISTED, ADDED_AT_ONCE = 1000, 100
MESSAGES, PDFS = 3000, 300
ROUNDS = 3
_serial = count()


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
                sender=f"sender{number % SENDERS}@firm{number % FIRMS}.example",
                sender_name=f"First{number % FIRMS} Last{number % SENDERS}",
                subject=f"Made-up subject {number}",
                message_id=f"<{number}@example.net>",
                received_at=at,
                first_seen=at,
                judged_at=at,
                verdict="spam" if is_spam else "ham",
                place="junk" if is_spam or corrected else "delivered",
                read=not is_spam,
                moved_at=at if is_spam else None,
                correction="junked" if corrected else None,
                corrected_at=at if corrected else None,
            )
            message = state.store.messages.add(record._replace(fate=fate_of(record))).id
            if is_spam:
                state.store.journal.add(Move(0, message, "spam", "INBOX", 1, 1, "Junk", at, "done"))


def addresses(number):
    return [f"sender{next(_serial)}@shop.example" for _ in range(number)]


def time_commands(hamkeep, message):
    commands = {
        "--help": lambda: ["--help"],
        "status": lambda: ["status"],
        "report": lambda: ["report"],
        "explain a number": lambda: ["explain", "7"],
        "explain a file": lambda: ["explain", message],
        "score a file": lambda: ["score", message],
        "undo": lambda: ["undo"],
        "doctor": lambda: ["doctor"],
        "allow": lambda: ["allow", *addresses(1)],
        "block": lambda: ["block", *addresses(1)],
        f"block {ADDED_AT_ONCE}": lambda: ["block", *addresses(ADDED_AT_ONCE)],
    }
    # `status` fails, since no daemon runs.
    return {
        name: min(
            timed(partial(hamkeep.run, *arguments(), status=int(name == "status")))
            for _ in range(ROUNDS)
        )
        for name, arguments in commands.items()
    }


def with_history(hamkeep, user):
    user.deliver_all(sure_spam(hamkeep, 2000)[:100])
    hamkeep.run("run", "--once")
    message = hamkeep.home / "new.eml"
    message.write_bytes(only(False, 2000)[0])
    young = time_commands(hamkeep, message)
    add_history(load_config(hamkeep.configure(user, block=addresses(LISTED))))
    for name, seconds in time_commands(hamkeep, message).items():
        print(f"{name}: {young[name]:.2f} s with no history, {seconds:.2f} s with it")


def as_mbox(messages):
    separator = b"From - Thu Jan  1 00:00:00 2004\n"
    lines = (raw.partition(b"\n")[2] if raw.startswith(b"From ") else raw for raw in messages)
    return b"".join(separator + raw.replace(b"\nFrom ", b"\n>From ") + b"\n" for raw in lines)


def as_pdf(raw):
    return letter(
        several(part("See attached."), file(pdf(parse(raw).text), "application/pdf", "a"))
    )


def on_files(hamkeep, _):
    mail = [raw for _, raw in stream()[-MESSAGES:]]
    forms = {
        "folder": (mail, list),
        "mbox": (mail, lambda messages: [as_mbox(messages)]),
        "gzipped mbox": (mail, lambda messages: [gzip.compress(as_mbox(messages))]),
        "folder of PDF mail": (mail[:PDFS], partial(map, as_pdf)),
    }
    judges = {"model": ["--model", next(hamkeep.state_dir.glob("*/model.npz"))], "account": []}
    for form, (messages, as_files) in forms.items():
        for size in (1, len(messages)):
            folder = hamkeep.home / f"{form}-{size}"
            folder.mkdir()
            for number, content in enumerate(as_files(messages[:size])):
                (folder / str(number)).write_bytes(content)
            for judge, options in judges.items():
                score = partial(hamkeep.run, "score", *options, folder)
                seconds = min(timed(score) for _ in range(ROUNDS))
                print(f"score by {judge}, {form} of {size:,}: {seconds:.2f} s", flush=True)


def main():
    measures = {"files": on_files, "history": with_history}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("only", nargs="?", choices=measures)
    only_one = parser.parse_args().only
    with rig() as (server, hamkeep):
        user = user_with_history(server)
        hamkeep.configure(user)
        hamkeep.run("run", "--once")
        for name, measure in measures.items():
            if only_one in (None, name):
                measure(hamkeep, user)


if __name__ == "__main__":
    main()
