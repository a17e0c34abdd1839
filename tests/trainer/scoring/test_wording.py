import pytest

from hamkeep.trainer.evaluation.made_up_mail import strangers_mail
from hamkeep.trainer.features.extraction import feature_names
from hamkeep.trainer.mail.headers import ALLOWED
from hamkeep.trainer.mail.limits import Fault
from hamkeep.trainer.mail.message import Attachment, Message, parse
from hamkeep.trainer.scoring.explanation import explain
from hamkeep.trainer.scoring.wording import clue_words, feature_words, is_translated
from tests.trainer.made_up import new, usual_model

ROUTED = parse(b"""\
Authentication-Results: mx.home.example; spf=pass smtp.mailfrom=shop.example; dkim=fail
Received: from out.shop.example (out.shop.example [203.0.113.9])
\tby mx.home.example with ESMTPS (version=TLS1_3 verify=NOT) for <me@home.example>; 4 Jan 2027
From: Corner Shop <news@shop.example>
Message-ID: <1a2b3c@shop.example>
Subject: Sale {0}

Big sale
""")


def clues_of(message):
    return set(clue_words(feature_names(message).values(), message).values())


def test_every_kind_of_feature_has_words():
    everything = Message(
        sender="a@b.example",
        recipients=("a@b.example",),
        headers=dict.fromkeys(ALLOWED, ("c@d.example +0100",)),
        text="Hello!",
        hidden_text="hidden",
        split_words=1,
        attachments=(Attachment("application/pdf", "bill.pdf"),),
        faults=tuple(Fault),
    )
    notices = map(parse, strangers_mail("notices")[:10])
    mail = [everything, ROUTED, *new("ham")[:20], *new("spam")[:20], *notices]
    tokens = {token for message in mail for token in feature_names(message).values()}
    assert not [token for token in tokens if not is_translated(token)]


def test_what_a_user_sees_as_one_thing_is_one_clue():
    clues = clues_of(ROUTED)
    assert {
        "the servers it came through (out.shop.example)",
        "your provider's checks of the sender (SPF pass, DKIM fail)",
        "the sender's address (news@shop.example)",
        "the sender's name (Corner Shop)",
        "word in the subject: Sale",
        "word: Big",
    } <= clues
    assert "word: Sale" not in clues
    assert not [clue for clue in clues if "NOT" in clue or "0a0" in clue]


def test_an_explanation_gives_each_clue_once():
    found = explain(usual_model(), new("spam")[0], clues=10_000)
    texts = [clue.feature for clue in found.towards_spam + found.towards_ham]
    assert len(texts) == len(set(texts))
    assert sum(text.startswith("the servers it came through") for text in texts) == 1


@pytest.mark.parametrize(
    ("token", "words"),
    [
        ("on the route: NOT) for", "a detail of the servers it came through"),
        ("on the route: shop.example", "the servers it came through (shop.example)"),
        ("form of the message-id: 0a0a", "a detail of the habits of the program that sent it"),
        ("sender's domain is linked to: no", "no link leads to the sender's domain"),
        ("word: {0}", "word: {0}"),
    ],
)
def test_a_feature_by_itself(token, words):
    assert feature_words(token) == words
