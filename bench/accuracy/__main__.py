"""How often hamkeep and bogofilter err, each through its own command with default settings.

Run: python -m bench.accuracy [--only FILTER] [CHECK...]. With no names, all checks run.
`strangers:NAME` runs the strangers test on one mailbox.
"""

import argparse
from functools import partial

from bench.accuracy import changes, histories, narrow, streams
from bench.accuracy.mailboxes import MAILBOXES
from bench.accuracy.strangers import strangers
from bench.filters import both_filters

STREAMS = [streams.in_order, streams.shuffled, streams.wrong_labels, streams.present_day]
OTHERS = [
    streams.shuffles,
    streams.small,
    streams.skew,
    histories.list_only,
    histories.new_provider,
    histories.outside_mail,
    narrow.narrow,
    changes.leaks,
    changes.disguises,
    changes.tidy_envelope,
]
STRANGERS = {f"strangers:{name}": partial(strangers, name) for name in MAILBOXES}
CHECKS = {check.__name__: check for check in STREAMS + OTHERS} | STRANGERS
GROUPS = {"streams": [check.__name__ for check in STREAMS], "strangers": list(STRANGERS)}


def main():
    known = [*GROUPS, *CHECKS]
    parser = argparse.ArgumentParser("python -m bench.accuracy", description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=", ".join(known))
    parser.add_argument("--only", choices=["hamkeep", "bogofilter"], help="leave the other out")
    arguments = parser.parse_args()
    if not set(arguments.checks) <= set(known):
        parser.error(f"the checks are: {', '.join(known)}")
    with both_filters() as (_, *filters):
        chosen = [each for each in filters if arguments.only in (None, each.name)]
        for given in arguments.checks or CHECKS:
            for name in GROUPS.get(given, [given]):
                CHECKS[name](chosen)


if __name__ == "__main__":
    main()
