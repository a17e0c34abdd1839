"""How often real good mail is taken for an impostor's, and how many made-up impostors are caught.

Run: python -m bench.senders
"""

import re
import time
from collections import Counter, defaultdict
from random import Random

from hamkeep.trainer.checks.forgery import is_forged_for_certain, is_genuine, route_of
from hamkeep.trainer.checks.impersonation import KnownSenders
from hamkeep.trainer.mail.domains import domain_of, is_shared_domain
from hamkeep.trainer.mail.message import Message, parse
from hamkeep.trainer.mail.sources import read_index
from hamkeep.trainer.mail.trace import Trace, authentication
from hamkeep.trainer.mail.trust_boundary import UNKNOWN_BOUNDARY, learn_boundary
from tests.support.corpus import folder
from tests.trainer import servers

CONFUSABLE = {"o": "0", "l": "1", "i": "l", "m": "rn", "a": "\u0430", "e": "\u0435", "u": "ü"}
# The check knows the first kind of word. It cannot tell the second from a sister domain's.
LURES = ("login", "secure", "verify", "account", "support", "billing", "alerts", "id")
OTHER_WORDS = ("rewards", "offers", "group", "centre")


def confusable(name, rng):
    places = [place for place, letter in enumerate(name) if letter in CONFUSABLE]
    at = rng.choice(places) if places else None
    return None if at is None else name[:at] + CONFUSABLE[name[at]] + name[at + 1 :]


def small_edit(name, rng):
    at = rng.randrange(len(name) - 1)
    left, first, second, right = name[:at], name[at], name[at + 1], name[at + 2 :]
    return left + rng.choice([second + first, second, first * 2 + second, "q" + second]) + right


def added(words):
    return lambda name, rng: rng.choice(["{}-{}", "{1}-{0}", "{}{}"]).format(
        name, rng.choice(words)
    )


TRICKS = {
    "a confusable letter": confusable,
    "a small edit": small_edit,
    "an added word such as login": added(LURES),
    "an added word such as rewards": added(OTHER_WORDS),
}


def mailboxes():
    """The bytes of each real collection in order, each with whether it is good."""
    present = folder("present-day")
    for root in (folder("spamassassin"), present / "mailbox", present / "notices"):
        yield (
            root.name,
            [(path.read_bytes(), not spam) for spam, path in read_index(root / "index")],
        )


def show(what, count, total):
    print(f"  {what}: {count:,} of {total:,} ({count / max(total, 1):.1%})")


def look_alike_alarms(good):
    """The worst case: every good sender is known, but for those at the message's own domain."""
    numbers = {domain: n for n, domain in enumerate({domain_of(m.sender): 0 for m in good})}
    alarms, namesakes = {}, set()
    # Any two domains differ in some bit of their numbers, and so meet in some round.
    for bit in range(len(numbers).bit_length()):
        halves = ([], [])
        for index, message in enumerate(good):
            halves[numbers[domain_of(message.sender)] >> bit & 1].append((index, message))
        for familiar, new in (halves, halves[::-1]):
            known = KnownSenders({(m.sender, m.sender_name): 0 for _, m in familiar})
            for index, message in new:
                if imitated := known.imitated_by(message):
                    alarms[index] = f"{message.sender} for {imitated}"
                if known.namesake_of(message):
                    namesakes.add(index)
    show("taken for a look-alike", len(alarms), len(good))
    for alarm, count in Counter(alarms.values()).items():
        print(f"    {count} x {alarm!a}")
    show("pointed out as a namesake", len(namesakes), len(good))


def forgery_alarms(collections):
    counts = Counter()
    for mail in collections:
        boundary, known = learn_boundary(mail[:1000]), defaultdict(set)
        for message in (message for message, is_good in mail if is_good):
            route, earlier = route_of(message, boundary), known[message.sender]
            counts["all"] += 1
            counts["could be"] += bool(earlier) and all(each.authenticated for each in earlier)
            counts["forged"] += is_forged_for_certain(route, earlier)
            counts["doubted"] += not is_genuine(route, message.sender, earlier)
            earlier.add(route)
    show("taken for a certain forgery", counts["forged"], counts["all"])
    show("(from a sender whose earlier mail all passed)", counts["could be"], counts["all"])
    show("not taken as genuine, so only scored", counts["doubted"], counts["all"])


def impostors(good):
    senders = {(message.sender, message.sender_name): 0 for message in good}
    known, rng = KnownSenders(senders), Random(0)
    firms = {domain_of(address): (address, name) for address, name in senders if name}
    for title, trick in TRICKS.items():
        caught = []
        for domain, (address, name) in firms.items():
            label, _, suffix = domain.partition(".")
            if len(label) > 1 and not is_shared_domain(domain):
                fake = trick(label, rng)
                if fake and fake != label and f"{fake}.{suffix}" not in firms:
                    sender = f"{address.partition('@')[0]}@{fake}.{suffix}"
                    caught.append(bool(known.imitated_by(Message(sender, name))))
        show(title, sum(caught), len(caught))


def cost(good):
    rng = Random(0)

    def word():
        return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=8))

    times = []
    for size in (100, 10_000):
        known = KnownSenders((f"{word()}@{word()}.com", f"{word()} {word()}") for _ in range(size))
        start = time.process_time()
        for message in good:
            known.imitated_by(message)
        times.append(time.process_time() - start)
    print(f"A check among 10,000 known senders takes {times[1] / times[0]:.1f} times one among 100")


def behind_a_relay(mail):
    """Real entry hops and results, moved to a made-up relay whose milter writes below its hop."""
    direct, relayed = [], []
    for raw, is_good in mail:
        if top := re.match(rb"(Authentication-Results:.*\n)(Received:.*\n\t.*\n)", raw):
            moved = (top[2] + top[1]).replace(b"mx.home.example", servers.RELAY.host.encode())
            direct.append(parse(raw))
            inner = f"{servers.hop(servers.RELAY)}\n".encode()
            relayed.append((parse(inner + moved + raw[top.end() :]), is_good))
    for title, boundary in (("nothing", UNKNOWN_BOUNDARY), ("50", learn_boundary(relayed[:50]))):
        entries, passes = [], []
        for original, (message, is_good) in zip(direct, relayed, strict=True):
            entry = Trace(original).entry_hop(UNKNOWN_BOUNDARY)
            entries.append(entry is not None and Trace(message).entry_hop(boundary).ip == entry.ip)
            if is_good and authentication(original, UNKNOWN_BOUNDARY).dkim == "pass":
                passes.append(authentication(message, boundary).dkim == "pass")
        show(f"right entry hop, learned from {title}", sum(entries), len(entries))
        show(f"DKIM passes read on good mail, learned from {title}", sum(passes), len(passes))


def main():
    raws = dict(mailboxes())
    collections = [[(parse(raw), is_good) for raw, is_good in mail] for mail in raws.values()]
    good = [message for mail in collections for message, is_good in mail if is_good]
    print("Real good mail")
    look_alike_alarms(good)
    forgery_alarms(collections)
    print("Made-up impostors of its senders, caught")
    impostors(good)
    cost(good)
    print("Present-day mail behind a relay")
    behind_a_relay(raws["mailbox"])


if __name__ == "__main__":
    main()
