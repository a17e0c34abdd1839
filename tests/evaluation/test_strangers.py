from hamkeep.trainer.evaluation.made_up_mail import strangers_mail
from hamkeep.trainer.evaluation.routes import by_routes_of
from hamkeep.trainer.mail.message import Message, parse
from hamkeep.trainer.mail.trace import Trace
from hamkeep.trainer.mail.trust_boundary import UNKNOWN_BOUNDARY

FRIEND = parse(b"""\
Received: from mx.home.example by store.home.example with LMTP; 4 Jan 2027 10:00 +0000
Authentication-Results: mx.home.example; dkim=pass header.d=friend.example
Received: from out.friend.example (out.friend.example [203.0.113.9])
\tby mx.home.example with ESMTPS; 4 Jan 2027 10:00 +0000
From: jo@friend.example
To: me@home.example

Hello
""")
NEWSLETTER = Message(
    sender="news@shop.example",
    headers={"received": ("from bulk.example",), "list-unsubscribe": ("<mailto:a@b.example>",)},
)


def test_a_stranger_takes_the_route_of_direct_mail_and_keeps_its_own_text_and_sender():
    raws = strangers_mail("languages")[::10]
    for raw, rerouted in zip(raws, by_routes_of([NEWSLETTER, FRIEND], raws), strict=True):
        before, after = parse(raw), parse(rerouted)
        assert after.headers["received"] == tuple(
            " ".join(hop.split()) for hop in FRIEND.headers["received"]
        )
        assert (after.sender, after.subject, after.text) == (
            before.sender,
            before.subject,
            before.text,
        )
        assert after.recipients == FRIEND.recipients
        (check,) = Trace(after).checks(UNKNOWN_BOUNDARY)
        assert check == ("dkim", "pass", after.sender.partition("@")[2])
        assert not after.faults


def test_a_lenders_header_cannot_add_fields_or_end_the_header():
    lender = Message(headers={"received": ("from a\nSubject: mine\n\nbody \udc80",)})
    (raw,) = strangers_mail("letters")[:1]
    rerouted = parse(by_routes_of([lender], [raw])[0])
    assert (rerouted.subject, rerouted.text) == (parse(raw).subject, parse(raw).text)
