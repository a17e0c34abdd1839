"""What judging costs after the user has junked a flood of look-alike mail, each from a new sender.

The flood is made-up subscription confirmations, and is recorded as junked one by one, so that all
of it counts for likeness and for its senders' histories. Run: python -m bench.flood
"""

import time
from random import Random

from bench.mailbox import only, rig, unique, user_with_history
from hamkeep.daemon.rules.sender_history import fate_of
from tests.daemon.letters import letter
from tests.daemon.scene import Scene

FLOODS = (0, 2_000, 20_000)
JUDGED, ROUNDS = 300, 3
TEXT = """Please confirm your subscription to the {topic} letter of {site}.

Somebody, hopefully you, entered this address on our site. To start receiving our {topic} news,
follow the link below within two days. If it was not you, simply ignore this message.
"""


def confirmations(random, number):
    def word():
        return "".join(random.choices("bdfgklmnprstvaeiou", k=8))

    sites = (word() for _ in range(number))
    return [letter(f"list@{s}.example", TEXT.format(topic=word(), site=s)) for s in sites]


def junk_one_by_one(scene, messages):
    scene.user.server.fill(scene.user, "Junk", messages, seen=False, seconds_apart=0)
    with scene.run().state() as state, state.store.transaction():
        for record in state.store.messages.in_folders("junk"):
            if record.origin == "provider":
                junked = record._replace(correction="junked", corrected_at=scene.clock())
                state.store.messages.update(record, junked._replace(fate=fate_of(junked)))
    scene.run()


def cpu_seconds_to_judge(scene, messages):
    scene.user.server.fill(scene.user, "INBOX", messages, seen=False, seconds_apart=0)
    start = time.process_time()
    scene.run(dry_run=True)  # Moving is left out, as only the flood's twins would be moved.
    return time.process_time() - start


def main():
    random, baseline = Random(0), None
    with rig() as (server, hamkeep):
        scene = Scene(hamkeep, user_with_history(server, 1000), None)
        scene.configure(history_messages=25_000)
        scene.run()
        for before, size in zip((0, *FLOODS), FLOODS, strict=False):
            junk_one_by_one(scene, confirmations(random, size - before))
            kinds = {
                "more of the flood": lambda: confirmations(random, JUDGED),
                "real mail": lambda: list(map(unique, only(False, 1000)[:JUDGED])),
            }
            costs = {
                kind: min(cpu_seconds_to_judge(scene, make()) for _ in range(ROUNDS))
                for kind, make in kinds.items()
            }
            baseline = baseline or costs
            shown = (f"{k} {s:.2f} s ({s / baseline[k]:.1f} times)" for k, s in costs.items())
            print(f"after {size:,} junked, the next {JUDGED}: {', '.join(shown)}", flush=True)


if __name__ == "__main__":
    main()
