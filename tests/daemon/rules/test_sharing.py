import pytest

from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.records.senders import Vote
from hamkeep.daemon.rules.redelivery import arrival_of, as_delivered, as_sent
from hamkeep.daemon.rules.sharing import is_a_vote, is_voted_spam, may_teach, party_hash, quota
from hamkeep.trainer.checks.forgery import Route, route_of
from hamkeep.trainer.checks.near_duplicates import sketch
from hamkeep.trainer.mail.message import Message, parse
from hamkeep.trainer.mail.trust_boundary import UNKNOWN_BOUNDARY

NOTICE = "Your parcel could not be delivered today. Please choose another day for it on our site."
OTHER = "The garden club meets in the library on Friday, and everyone is asked to bring some seeds."


def vote(owner, sender="a@firm.example", text=NOTICE):
    return Vote(owner, party_hash(sender), sketch(Message(text=text)))


PHISHED = [vote("ann", "a@phish.example"), vote("bob", "a@phish.example")]


@pytest.mark.parametrize(
    ("votes", "authenticated", "moved"),
    [
        ([vote("ann")], False, False),
        ([vote("ann"), vote("ann", "b@other.example")], False, False),
        ([vote("ann"), vote("bob", text=OTHER)], False, False),
        ([vote("ann"), vote("bob", "b@mail.firm.example")], True, True),
        (PHISHED, True, False),
        (PHISHED, False, True),
    ],
)
def test_whose_word_moves_a_strangers_message(votes, authenticated, moved):
    body, route = sketch(Message(text=NOTICE)), Route(authenticated=authenticated)
    assert is_voted_spam(body, "news@firm.example", route, votes) == moved


@pytest.mark.parametrize(
    ("fields", "score", "threshold", "votes", "teaches"),
    [
        ({"correction": "junked"}, 0.7, 0.6, True, True),
        ({"correction": "junked"}, 0.5, 0.6, True, False),
        ({"correction": "junked"}, None, None, True, False),
        ({"correction": "trapped"}, None, None, True, True),
        ({"correction": "junked", "mass_move": "no_model"}, None, None, False, False),
        ({}, 0.7, 0.6, False, True),
        ({}, None, 0.6, False, False),
    ],
)
def test_what_is_shared_for_what(fields, score, threshold, votes, teaches):
    record = Record(1, b"", 0, 0, 0, place="junk", **fields)
    assert (is_a_vote(record), may_teach(record, score, threshold)) == (votes, teaches)


def test_the_pool_does_not_grow_with_the_accounts():
    assert max(accounts * quota(accounts) for accounts in range(1, 401)) == 4000


def delivered(to, provider, inner_hops):
    inner = f"Received: from mx.{provider} ([10.0.0.1]) by box.{provider} for <{to}>\n"
    return parse(
        f"{inner * inner_hops}Authentication-Results: mx.{provider}; dmarc=pass\n"
        f"Received: from out.shop.example (out.shop.example [93.184.216.34]) by mx.{provider}\n"
        f"From: a@shop.example\nTo: {to}\nSubject: For {to}\n\nDear {to}, buy now.\n".encode()
    )


def test_shared_spam_looks_as_if_it_had_come_here():
    theirs = delivered("ann@one.example", "one.example", 2)
    ours = delivered("bob@two.example", "two.example", 1)
    sent = as_sent(theirs, UNKNOWN_BOUNDARY, ["ann@one.example"])
    here = as_delivered(sent, arrival_of(ours, UNKNOWN_BOUNDARY), "bob@two.example")
    assert "ann@" not in repr(sent)
    assert (here.headers, here.recipients, here.text) == (ours.headers, ours.recipients, ours.text)
    assert route_of(here, UNKNOWN_BOUNDARY).authenticated
