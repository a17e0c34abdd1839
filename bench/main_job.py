"""The whole job on real mail: learn 2,000 messages, filter 1,000, and take two corrections."""

import sys
from collections import Counter

from bench.mailbox import rig, stream, wait_until_judged
from tests.support.user import SEEN


def contents(user):
    return Counter(stored for held in user.snapshot().values() for stored in held)


def main():
    with rig() as (server, hamkeep):
        user = server.new_user()
        hamkeep.configure(user, poll_seconds=1)
        for is_spam, raw in stream()[:2000]:
            user.deliver(raw, "Junk" if is_spam else "INBOX", flags=[] if is_spam else [SEEN])
        before = user.snapshot()
        daemon = hamkeep.start()
        daemon.wait_for_log("trained on", timeout=300)
        checks = {"nothing moved at the first start": user.snapshot() == before}

        expected = contents(user)
        new = [(is_spam, user.deliver(raw)) for is_spam, raw in stream()[2000:3000]]
        wait_until_judged(hamkeep, daemon, len(new))
        junk = {stored.raw for stored in user.messages("Junk").values()}
        spam = [raw for is_spam, raw in new if is_spam]
        caught = [raw for raw in spam if raw in junk]
        lost = [raw for is_spam, raw in new if not is_spam and raw in junk]
        print(f"spam moved: {len(caught)} of {len(spam)} ({len(caught) / len(spam):.1%})")
        print(f"good mail moved: {len(lost)} of {len(new) - len(spam)}")
        added = list((contents(user) - expected).elements())
        checks |= {
            "at least 85% of the spam moved": len(caught) >= 0.85 * len(spam),
            "at most 2 good messages moved": len(lost) <= 2,
            "the history is unchanged": not expected - contents(user),
            "each new message is there, byte for byte": Counter(s.raw for s in added)
            == Counter(raw for _, raw in new),
            "none was marked read": not any(stored.flags for stored in added),
        }

        rescued = (lost or caught)[0]
        junked = next(raw for _, raw in sorted(new, reverse=True) if raw not in junk)
        user.move(rescued, "Junk", "INBOX")
        user.read(junked)
        user.move(junked, "INBOX", "Junk")
        daemon.wait_for_log("junked by you")
        checks["SIGTERM stops it cleanly"] = daemon.stop() == 0
        hamkeep.run("run", "--once")
        corrections = hamkeep.run("status", "--json", status=None).stdout
        checks["both corrections hold across a restart"] = (
            (user.where(rescued), user.where(junked)) == (["INBOX"], ["Junk"])
            and '"rescued"' in corrections
            and '"junked"' in corrections
        )
    for check, passed in checks.items():
        print(f"{'ok    ' if passed else 'FAILED'} {check}")
    return not all(checks.values())


if __name__ == "__main__":
    sys.exit(main())
