"""Good mail of kinds that a mailbox never held: how much of it is moved?"""

import re
from functools import cache

from bench.accuracy.mailboxes import MAILBOXES, message_at, present_day_mail, split, stored
from bench.accuracy.walks import judged, show
from hamkeep.trainer.evaluation.made_up_mail import strangers_mail
from hamkeep.trainer.evaluation.routes import by_routes_of

_WEBMAIL = re.compile(rb"(?:webmail|postbox|homenet)\.example")
_MADE_UP_LETTERS = {
    "made-up English": "letters",
    "made-up Turkish": "languages-turkish",
    "made-up German": "languages-german",
    "made-up others": "languages-other",
}


@cache
def kinds():
    """The files of each kind of good mail, by its name."""
    mail = {name: present_day_mail(name) for name in ("letters", "languages", "notices")}
    mail["newsletters"] = split(present_day_mail("mailbox"))[0][-150:]
    files = {name: [path for _, path in entries] for name, entries in mail.items()}
    for name, kind in _MADE_UP_LETTERS.items():
        from_gmail = [_WEBMAIL.sub(b"gmail.com", raw) for raw in strangers_mail(kind)]
        files[name] = _sent_like(files["letters"], from_gmail)
    files["made-up notices"] = _sent_like(files["languages"], strangers_mail("notices"))
    return files


def _sent_like(paths, raws):
    return [stored(raw) for raw in by_routes_of([message_at(path) for path in paths], raws)]


def by_own_route(paths, mailbox):
    """Copies that came the way of the mailbox's own good mail."""
    own = [path for _, path in split(mailbox.learned)[0]]
    return _sent_like(own, [path.read_bytes() for path in paths])


def strangers(name, filters):
    mailbox = MAILBOXES[name]()
    tried = {
        kind: (paths, by_own_route(paths, mailbox))
        for kind, paths in kinds().items()
        if kind not in mailbox.holds
    }
    for each in filters:
        each.train(mailbox.learned)
        if mailbox.later:
            show(f"{name}: its own later mail", each, judged(each, mailbox.later))
        for kind, (as_sent, rerouted) in tried.items():
            moved = [is_moved for _, is_moved in each.judge(as_sent + rerouted)]
            print(
                f"{name + ': ' + kind:<34} {each.name:<10} moved {_share(moved[: len(as_sent)])}  "
                f"by the mailbox's own route {_share(moved[len(as_sent) :])}",
                flush=True,
            )


def _share(moved):
    return f"{sum(moved):>3} of {len(moved):<3} ({sum(moved) / len(moved):5.1%})"
