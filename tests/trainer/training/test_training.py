from dataclasses import replace
from random import Random

import numpy as np
import pytest

from hamkeep.config.errors import UsageError
from hamkeep.config.families import FAMILIES
from hamkeep.config.schema import ModelSettings
from hamkeep.trainer.features.keys import in_families
from hamkeep.trainer.mail.message import Message, parse
from hamkeep.trainer.training import fitting
from hamkeep.trainer.training.comparison import clearly_worse
from hamkeep.trainer.training.cross_validation import grouped_folds
from hamkeep.trainer.training.dataset import build_dataset
from hamkeep.trainer.training.examples import Example, LabelSource, NotEnoughMail
from tests.trainer import tricks
from tests.trainer.made_up import (
    labelled,
    mailbox,
    messages,
    new,
    share_moved,
    trained,
    usual_model,
)
from tests.trainer.small_mail import mail

UNLIKE_ANY = [
    parse(b""),
    Message(),
    mail(""),
    mail("Hallo, wie geht es dir?", "Subject: Sonntag", sender="oma@family.example"),
    mail("Your statement is ready. Sign in to view it.", sender="no-reply@bank.example"),
    mail("明天下午开会", sender="office@firm.example"),
]


@pytest.mark.parametrize("kind", ["svm", "logistic", "naive_bayes"])
def test_the_least_mail_is_enough_to_start(kind):
    model = trained(mailbox(50, 30), settings=ModelSettings(kind=kind)).model
    assert share_moved(model, new("spam")) > 0.85
    assert share_moved(model, new("ham") + UNLIKE_ANY) == 0


def test_templates_from_a_single_domain_are_told_apart():
    def notes(text, numbers):
        return [mail(text.format(n), sender="all@one.example") for n in numbers]

    ham = "The minutes of meeting {} are in the shared folder, please review them."
    spam = "WINNER!!! Claim prize number {} now, click here for your free cash!"
    model = trained(labelled(notes(ham, range(50)), notes(spam, range(30)))).model
    assert share_moved(model, notes(spam, range(100, 110))) == 1
    assert share_moved(model, notes(ham, range(100, 110)) + UNLIKE_ANY) == 0


@pytest.mark.parametrize("message", [Message(), mail("Always the same words")])
def test_nothing_is_moved_if_ham_and_spam_are_alike(message):
    model = trained(labelled([message] * 50, [message] * 30)).model
    assert share_moved(model, [message]) == 0


@pytest.mark.parametrize("source", [LabelSource.OUTSIDE, LabelSource.OWN_VERDICT])
def test_only_the_users_own_labels_count_towards_enough(source):
    with pytest.raises(NotEnoughMail, match="has 50 and 29"):
        trained(mailbox(50, 29) + labelled(spam=new("spam"), source=source))


def test_no_mail_at_all_is_not_enough():
    with pytest.raises(NotEnoughMail):
        trained([])


def test_outside_mail_teaches_but_does_not_set_the_threshold():
    pitches = messages("hammy_spam", 40)
    model = trained(mailbox() + labelled(spam=pitches, source=LabelSource.OUTSIDE)).model
    assert share_moved(usual_model(), new("hammy_spam")) == 0
    assert share_moved(model, new("hammy_spam")) > 0.8
    assert (model.summary.ham, model.summary.spam) == (150, 100)


def test_its_own_catches_keep_the_threshold_up_when_the_user_junks_only_misses():
    misses = mailbox(400, 0) + labelled(
        spam=messages("hammy_spam", 30), source=LabelSource.CONFIRMED
    )
    catches = labelled(spam=messages("spam", 100), source=LabelSource.OWN_VERDICT)
    assert trained(misses + catches).model.threshold >= trained(misses).model.threshold


def test_its_own_verdicts_weigh_less():
    own = labelled(spam=new("spam")[:1], source=LabelSource.OWN_VERDICT)
    *_, by_user, by_itself = fitting.example_weights(build_dataset(mailbox(5, 5) + own))
    assert by_itself < by_user / 2


def test_rare_spam_in_the_inbox_tightens_the_threshold():
    assert trained(mailbox(), inbox_spam_share=0.01).model.threshold > usual_model().threshold


def test_wrong_presumed_labels_are_doubted_and_do_no_harm():
    wrong = labelled(ham=messages("spam", 4, seed=5), spam=messages("ham", 1, seed=5))
    confirmed = labelled(ham=messages("spam", 1, seed=6), source=LabelSource.CONFIRMED)
    training = trained(wrong + confirmed + mailbox())
    assert len(training.doubted) >= 4
    assert set(training.doubted) <= set(range(5))
    assert share_moved(training.model, new("spam")) > 0.85
    assert share_moved(training.model, new("ham")) == 0


def test_an_inbox_full_of_kept_spam_still_gives_a_working_filter():
    model = trained(mailbox(150, 60) + labelled(ham=messages("spam", 100, seed=5))).model
    assert share_moved(model, new("spam")) > 0.6
    assert share_moved(model, new("ham")) == 0


@pytest.mark.parametrize("disguise", tricks.DISGUISES.values(), ids=tricks.DISGUISES)
def test_disguises_rescue_no_spam(disguise):
    changed = [replace(m, text=tricks.disguised(m.text, disguise)) for m in new("spam")]
    assert share_moved(usual_model(), changed) >= share_moved(usual_model(), new("spam")) - 0.02


def test_padding_rescues_no_spam():
    padding = " ".join(message.text for message in new("ham"))
    padded = [replace(message, text=f"{message.text}\n{padding}") for message in new("spam")]
    assert share_moved(usual_model(), padded) >= share_moved(usual_model(), new("spam")) - 0.02


def test_a_family_can_be_switched_off():
    model = trained(mailbox(), settings=ModelSettings(without_families=("header",))).model
    assert in_families(usual_model().keys, ["header"]).any()
    assert not in_families(model.keys, ["header"]).any()


def test_switching_off_every_family_is_refused():
    with pytest.raises(UsageError, match="leaves no features"):
        trained(mailbox(), settings=ModelSettings(without_families=tuple(FAMILIES)))


def test_folds_keep_a_domain_together_and_have_both_classes():
    senders = [Message(sender=f"user{n}@d{n % 20}.example") for n in range(100)]
    one_domain = [Message(sender="offers@spam.example")] * 30
    dataset = build_dataset(labelled(senders, one_domain))
    fold_of = grouped_folds(dataset.is_spam, dataset.sender_domain)
    assert np.array_equal(fold_of[:80], fold_of[20:100])
    assert set(fold_of[:100]) == set(fold_of[100:]) == set(range(5))


def test_scores_in_training_are_those_in_use():
    padded = [
        replace(m, text=f"{m.text} {h.text * 9}")
        for m, h in zip(new("spam"), new("ham"), strict=True)
    ]
    training = trained(mailbox() + labelled(spam=padded))
    dataset = training.recipe.dataset
    model = training.model
    first, second = (fit.score(dataset)[-len(padded) :] for fit in training.recipe.fit())
    in_training = model.second_opinion.combine(first, second, model.threshold)
    assert model.score_all(padded) == pytest.approx(in_training, abs=1e-5)


def test_more_mail_than_the_solver_takes_is_sampled(monkeypatch):
    monkeypatch.setattr(fitting, "_MAX_ROWS_SOLVED", 100)
    model = trained(mailbox()).model
    assert share_moved(model, new("spam")) > 0.9
    assert share_moved(model, new("ham")) == 0


def test_a_model_that_learned_nonsense_is_clearly_worse_and_a_sound_one_is_not():
    recent = labelled(new("ham"), new("spam"))
    unseen = dict(enumerate(recent))
    random = Random(0)
    jumble = [Example(example.message, random.random() < 0.5) for example in mailbox(400, 400)]
    assert clearly_worse(trained(recent + mailbox()), usual_model(), unseen) is None
    assert clearly_worse(trained(mailbox()), usual_model(), {}) is None
    assert "it would m" in clearly_worse(trained(recent + jumble), usual_model(), unseen)
