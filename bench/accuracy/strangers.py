"""Good mail of kinds that a mailbox never held: how much of it is moved?"""

from functools import cache

from bench.accuracy.mailboxes import MAILBOXES, message_at, split, stored
from bench.accuracy.walks import judged, show
from hamkeep.trainer.evaluation.routes import by_routes_of
from scripts.general_mail.real_mail import is_table_sender
from tests.support.corpus import present_day_mail
from tests.trainer.strangers import as_sent

_MADE_UP = {
    "made-up English": "letters",
    "made-up Turkish": "languages-turkish",
    "made-up German": "languages-german",
    "made-up others": "languages-other",
    "made-up notices": "notices",
}


@cache
def kinds():
    """The files of each kind of good mail, by its name. None of it built the shipped table."""
    mail = {name: present_day_mail(name) for name in ("letters", "languages")}
    for name, folder in (("notices", "notices"), ("newsletters", "mailbox")):
        ham, _ = split(present_day_mail(folder))
        mail[name] = [entry for entry in ham if not is_table_sender(message_at(entry[1]))]
    files = {name: [path for _, path in entries] for name, entries in mail.items()}
    return files | {name: list(map(stored, as_sent(kind))) for name, kind in _MADE_UP.items()}


def by_own_route(paths, mailbox):
    """Copies that came the way of the mailbox's own good mail."""
    own = [message_at(path) for _, path in split(mailbox.learned)[0]]
    return [stored(raw) for raw in by_routes_of(own, [path.read_bytes() for path in paths])]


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
        for kind, (paths, rerouted) in tried.items():
            moved = [is_moved for _, is_moved in each.judge(paths + rerouted)]
            print(
                f"{name + ': ' + kind:<34} {each.name:<10} moved {_share(moved[: len(paths)])}  "
                f"by the mailbox's own route {_share(moved[len(paths) :])}",
                flush=True,
            )


def _share(moved):
    return f"{sum(moved):>3} of {len(moved):<3} ({sum(moved) / len(moved):5.1%})"
