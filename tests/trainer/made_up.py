"""Made-up mailboxes and models for the tests of the classifier."""

from functools import cache

from hamkeep.cli.demo.mail import MadeUpMail
from hamkeep.config.schema import ModelSettings
from hamkeep.trainer.mail.message import parse
from hamkeep.trainer.training.examples import Example, LabelSource
from hamkeep.trainer.training.pipeline import train


@cache
def raws(kind, count, seed=0):
    write = getattr(MadeUpMail(seed), kind)
    return [write() for _ in range(count)]


@cache
def messages(kind, count, seed=0):
    return [parse(raw) for raw in raws(kind, count, seed)]


def labelled(ham=(), spam=(), source=LabelSource.PRESUMED):
    return [Example(m, False, source) for m in ham] + [Example(m, True, source) for m in spam]


def mailbox(ham=150, spam=100):
    return labelled(messages("ham", ham), messages("spam", spam))


def trained(examples, **options):
    defaults = {"target_precision": 0.99, "max_ham_loss": 0.001, "settings": ModelSettings()}
    return train(examples, **defaults | options)


@cache
def usual_model():
    return trained(mailbox()).model


def share_moved(model, mail):
    return sum(score > model.threshold for score in model.score_all(mail)) / len(mail)


def new(kind):
    """Mail that no model here has learned."""
    return messages(kind, 100, seed=99)
