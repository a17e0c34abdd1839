"""Mailboxes that are mostly attachments, over a link of 50 ms and 20 Mbit/s.

bytes: what a first start downloads from a mailbox that is nearly all photographs.
start: a first start on 5,000 messages, of which a tenth have a file of 2 MB.
behind: from the server's notice to Junk, for a spam that arrives just after a message of 10 MB.

The text is the corpus's. The files are random bytes, as compressed pictures nearly are.
"""

import argparse
import select
import time
from base64 import encodebytes
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from random import Random
from statistics import median

from bench.link import SlowLink
from bench.mailbox import BIG_MAILDIR, many, only, rig, sure_spam, unique, user_with_history
from tests.support.proxy import FaultProxy
from tests.support.waiting import wait_until

MB = 1_000_000
_serial = count()


def with_files(raw, sizes, content_type=b"image/jpeg"):
    """The message with files that take up so many bytes in it. Every other one has them first."""
    number = next(_serial)
    header, _, body = raw.partition(b"\n\n")
    fields = header.replace(b"\n\t", b" ").replace(b"\n ", b" ").split(b"\n")
    of_body = [field for field in fields if field.lower().startswith(b"content-")]
    of_message = [field for field in fields if field not in of_body]
    parts = [b"\n".join([*of_body, b"", body])]
    for size in sizes:
        parts.append(
            b"Content-Type: %b\nContent-Disposition: attachment\n" % content_type
            + b"Content-Transfer-Encoding: base64\n\n"
            + encodebytes(Random(next(_serial)).randbytes(size * 57 // 78))
        )
    mixed = b"MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=next-file\n"
    parts = [b"--next-file\n" + part for part in (parts[::-1] if number % 2 else parts)]
    return b"\n".join([*of_message, mixed, *parts, b"--next-file--\n"])


def downloaded_bytes():
    ham, spam = only(False, 0, 600)[:240], only(True, 0, 600)[:120]
    albums = [(1.2, 0.9), (2.0,), (0.5, 0.4, 0.6, 0.55), (2.05,)] * 10
    for number, sizes in enumerate(albums):
        ham[6 * number] = with_files(ham[6 * number], [int(size * MB) for size in sizes])
    held = sum(len(raw) + raw.count(b"\n") for raw in ham + spam)
    with rig() as (server, hamkeep), SlowLink(server) as link:
        user = server.new_user()
        server.fill(user, "INBOX", ham)
        server.fill(user, "Junk", spam, seen=False)
        hamkeep.configure(user.account(port=link.port))
        hamkeep.run("run", "--once")
    got = link.bytes_to_client
    print(f"downloaded {got / MB:.1f} MB of {held / MB:.1f} MB ({got / held:.1%})")


def first_start():
    ham, spam = many(only(False, 0, 5000), 4000), many(only(True, 0, 5000), 1000)
    ham[::8] = [with_files(raw, [2 * MB * 78 // 57]) for raw in ham[::8]]
    with rig(settings=BIG_MAILDIR) as (server, hamkeep), SlowLink(server) as link:
        user = server.new_user()
        server.fill(user, "INBOX", ham)
        server.fill(user, "Junk", spam, seen=False)
        hamkeep.configure(user.account(port=link.port))
        start, daemon = time.perf_counter(), hamkeep.start()
        new_spam, took = iter(many(only(True, 5000), 999)), {}

        def is_done():
            if "filtering" not in took and "trained on" in daemon.log:
                if user.count("Junk") > len(spam):
                    took["filtering"] = time.perf_counter() - start
                user.deliver(next(new_spam))
            if "history" not in took and "has read the mail" in daemon.log:
                took["history"] = time.perf_counter() - start
            return len(took) == 2

        daemon.wait_until(is_done, timeout=1200, interval=0.5)
    print(
        f"first spam moved after {took['filtering']:.0f} s; history read after "
        f"{took['history']:.0f} s; {link.bytes_to_client / MB:.0f} MB downloaded"
    )


def time_to_junk(user, bare, proxy, ahead, pause, spam):
    """From the notice to a bare IDLE client beside the server, until the move has been made."""
    moved, in_junk = [], user.count("Junk")
    proxy.heal()
    proxy.call_at("UID MOVE", lambda: moved.append(time.perf_counter()), after=True)
    bare.select_folder("INBOX", readonly=True)
    bare.idle()
    time.sleep(0.7)  # Lets Dovecot's delayed notice of the previous move pass.
    just_before = datetime.now(UTC) - timedelta(seconds=1)
    user.server.fill(user, "INBOX", ahead, seen=False, newest=just_before)
    time.sleep(pause)
    bare.idle_check(0)
    user.server.fill(user, "INBOX", [spam], seen=False)
    select.select([bare.socket()], [], [], 10)
    heard = time.perf_counter()
    wait_until(lambda: moved and proxy.commands[-1] == "IDLE", "the move", timeout=60)
    bare.idle_done()
    assert user.count("Junk") == in_junk + 1
    return moved[0] - heard


def behind_a_large_message(rounds=5):
    pdfs = partial(with_files, sizes=[MB] * 10, content_type=b"application/pdf")
    photograph = partial(with_files, sizes=[10 * MB])
    cases = {
        "alone": (None, 0),
        "with a photograph of 10 MB": (photograph, 0),
        "a second after it": (photograph, 1),
        "with ten PDFs of 1 MB, which are read": (pdfs, 0),
        "a second after them": (pdfs, 1),
    }
    with rig() as (server, hamkeep), FaultProxy(server) as proxy, SlowLink(proxy) as link:
        user = user_with_history(server)
        hamkeep.configure(user)
        hamkeep.run("run", "--once")
        spam, ham = iter(sure_spam(hamkeep, 5800)), iter(only(False, 0, 2000))
        hamkeep.configure(user.account(port=link.port))
        hamkeep.start().wait_until(lambda: proxy.count("IDLE"), timeout=60)
        bare = user.connect()
        for name, (enlarge, pause) in cases.items():
            times = []
            for _ in range(rounds):
                ahead = [enlarge(unique(next(ham)))] if enlarge else []
                times.append(time_to_junk(user, bare, proxy, ahead, pause, unique(next(spam))))
            print(f"a spam {name}: median {median(times):.2f} s, worst {max(times):.2f} s")


def main():
    measures = {"bytes": downloaded_bytes, "start": first_start, "behind": behind_a_large_message}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("only", nargs="?", choices=measures)
    only_one = parser.parse_args().only
    for name, measure in measures.items():
        if only_one in (None, name):
            measure()


if __name__ == "__main__":
    main()
