"""Histories that can mislead a filter: lists alone, a change of provider, other people's mail."""

from bench.accuracy.mailboxes import Mailbox, lists, split, stored
from bench.accuracy.walks import judged, show
from tests.support.corpus import labelled, present_day_mail

NEW_PROVIDER = b"""\
Received: from mx2.new-provider.example (mx2.new-provider.example [10.4.0.2])
\tby store7.new-provider.example (Dovecot) with LMTP id 4Xq1
\tfor <me@new-provider.example>; Mon, 4 Jan 2027 10:00:01 +0000
Received: from forward.old-provider.example (forward.old-provider.example [203.0.113.25])
\tby mx2.new-provider.example (Postfix) with ESMTPS id 7C2A1
\tfor <me@new-provider.example>; Mon, 4 Jan 2027 10:00:00 +0000
"""


def just_after_a_move():
    """Old good mail was imported and old spam was not. So all spam has the new provider's hops,
    as only 5 good messages do, and all later mail will."""

    def forwarded(mail):
        return [(is_spam, stored(NEW_PROVIDER + path.read_bytes())) for is_spam, path in mail]

    ham, spam = split(labelled()[:1000])
    later_ham, later_spam = split(labelled()[1000:])
    learned = ham[:-5] + forwarded(ham[-5:] + spam)
    return Mailbox(learned, forwarded(later_ham[:500] + later_spam[:250]))


def _try(title, mailbox, filters, outside=()):
    for each in filters:
        each.train(mailbox.learned, outside)
        show(title, each, judged(each, mailbox.later))


def list_only(filters):
    _try("list mail only", lists(), filters)


def new_provider(filters):
    _try("just after a change of provider", just_after_a_move(), filters)


def outside_mail(filters):
    """Good mail from a public collection, added to a present-day mailbox, should do no harm."""
    mail = present_day_mail("mailbox")
    mailbox = Mailbox(mail[:330], mail[330:])
    _try("without outside mail", mailbox, filters)
    _try("with 1,000 outside good messages", mailbox, filters, split(labelled())[0][:1000])
