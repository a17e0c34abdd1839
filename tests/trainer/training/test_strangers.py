"""The promised loss, on good mail of kinds that a mailbox never held."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from hamkeep.trainer.evaluation.made_up_mail import KINDS
from hamkeep.trainer.mail.message import parse
from hamkeep.trainer.scoring.explanation import explain
from hamkeep.trainer.scoring.weighting import TEXT, groups_of
from hamkeep.trainer.training.examples import LabelSource, NotEnoughMail
from tests.support import corpus
from tests.trainer import spun_mail
from tests.trainer.made_up import labelled, mailbox, messages, new, share_moved, trained
from tests.trainer.strangers import as_sent

MOST_MOVED = {"letters": 0.01, "languages": 0.02, "notices": 0.02}


@cache
def strangers(kind):
    return list(map(parse, as_sent(kind)))


@cache
def spam():
    return list(map(parse, spun_mail.spam("german-spam", 200)))


def shops(drafts, language):
    return list(map(parse, spun_mail.good_mail(drafts, language, 200)))


def one_list():
    fields = {"list-id": ("<chat.lists.example>",), "received": ("from lists.example by mx",)}
    return [replace(each, headers={**each.headers, **fields}) for each in messages("ham", 200)]


GOOD_MAIL = {
    "English shops": lambda: shops("shops", "en"),
    "German shops": lambda: shops("german-good", "de"),
    "one list": one_list,
}


@cache
def model_of(good_mail):
    return trained(labelled(GOOD_MAIL[good_mail](), spam()[:120])).model


@pytest.mark.parametrize("good_mail", GOOD_MAIL)
def test_strangers_are_spared_while_spam_is_caught(good_mail):
    model = model_of(good_mail)
    for kind in KINDS:
        assert share_moved(model, strangers(kind)) <= MOST_MOVED[kind], kind
    assert share_moved(model, spam()[120:]) >= 0.75


def test_the_explanation_says_when_and_why_a_message_was_spared():
    model = model_of("one list")
    found = [explain(model, message) for message in strangers("languages")[:20]]
    spared = [each for each in found if each.spared]
    assert spared
    for each in spared:
        assert each.score <= each.threshold < sum(family.points for family in each.families)
        assert "ordinary good mail is (" in each.spared
    assert explain(model, spam()[0]).spared is explain(model, one_list()[0]).spared is None


def test_a_tidy_envelope_cannot_excuse_a_blatant_text():
    learned = trained(labelled(one_list(), spam()[:120])).model
    # Whatever is not text is made to speak for the message as strongly as can be.
    weights = np.where(groups_of(learned.keys) == TEXT, learned.second_opinion.weights, -100)
    model = replace(learned, second_opinion=replace(learned.second_opinion, weights=weights))
    assert share_moved(model, spam()[:120]) > 0.5
    assert share_moved(model, strangers("letters")) == 0


def delivered_to(provider, mail):
    hop = f"from mx.{provider} by store.{provider} with LMTP for <me@{provider}>"
    return [
        replace(
            each,
            recipients=(f"me@{provider}",),
            headers={**each.headers, "received": (hop, *each.headers.get("received", ()))},
        )
        for each in mail
    ]


def test_a_hop_that_only_spam_has_taken_so_far_condemns_nothing():
    ham = messages("ham", 150)
    moved_house = delivered_to("new.example", ham[-5:] + messages("spam", 100))
    model = trained(labelled(ham[:-5] + moved_house[:5], moved_house[5:])).model
    assert share_moved(model, delivered_to("new.example", new("ham"))) == 0
    assert share_moved(model, delivered_to("new.example", new("spam"))) > 0.85


def test_outside_good_mail_does_not_cost_recall():
    outside = labelled(messages("ham", 400, seed=7), source=LabelSource.OUTSIDE)
    model = trained(labelled(shops("shops", "en"), spam()[:120]) + outside).model
    assert share_moved(model, spam()[120:]) >= share_moved(model_of("English shops"), spam()[120:])


def test_shared_spam_gives_a_model_to_a_mailbox_without_spam():
    own = labelled(delivered_to("mine.example", messages("ham", 150)))
    shared = labelled(
        spam=delivered_to("theirs.example", messages("spam", 100)), source=LabelSource.SHARED
    )
    model = trained(own + shared).model
    assert share_moved(model, delivered_to("mine.example", new("ham"))) == 0
    assert share_moved(model, delivered_to("mine.example", new("spam"))) >= 0.7
    with pytest.raises(NotEnoughMail):
        trained(own + shared[:29])


def test_with_enough_spam_of_its_own_a_mailbox_is_measured_on_that():
    shared = labelled(spam=new("spam"), source=LabelSource.SHARED)
    assert trained(mailbox(50, 30) + shared).model.summary.spam == 30


def test_real_strangers_are_spared_by_a_mailbox_of_newsletters():
    def read(name):
        mail = corpus.present_day_mail(name)
        return [(is_spam, parse(path.read_bytes())) for is_spam, path in mail]

    mail = read("mailbox")
    ham, junk = ([each for is_spam, each in mail if is_spam == label] for label in (False, True))
    model = trained(labelled(ham, junk[:300])).model
    for kind in ("letters", "languages"):
        assert share_moved(model, [each for _, each in read(kind)]) <= MOST_MOVED[kind], kind
    assert share_moved(model, junk[300:]) >= 0.75
