from dataclasses import replace

import pytest

from hamkeep.config.schema import ModelSettings
from hamkeep.trainer.training.dataset import build_dataset
from hamkeep.trainer.training.threshold import narrowness
from tests.trainer.made_up import labelled, messages, new, share_moved, trained
from tests.trainer.small_mail import mail


def chat(count, domains=1, fields=()):
    """Notes between friends, and so only one kind of good mail."""
    friendly = ("family", "neighbours", "choir", "bookclub", "walkers")
    notes = [each for each in messages("ham", 1200) if each.sender.startswith(friendly)]
    return [
        replace(
            note,
            sender=f"friend{n}@d{n % domains}.example",
            headers={**note.headers, **dict.fromkeys(fields, ("<chat.lists.example>",))},
        )
        for n, note in enumerate(notes[:count])
    ]


@pytest.mark.parametrize("count", [50, 200])
@pytest.mark.parametrize(
    "source",
    [{"domains": 1}, {"domains": 2}, {"domains": 40, "fields": ["list-id"]}],
    ids=["one domain", "two domains", "one list"],
)
def test_good_mail_of_little_variety_does_not_condemn_other_good_mail(count, source):
    model = trained(labelled(chat(count, **source), messages("spam", count * 3 // 5))).model
    assert share_moved(model, new("ham")) == 0


def test_spam_left_in_the_inbox_adds_no_variety():
    inbox = chat(200) + messages("spam", 10, seed=5)
    assert share_moved(trained(labelled(inbox, messages("spam", 120))).model, new("ham")) == 0


def test_a_list_is_known_without_the_header_features():
    examples = labelled(chat(200, 40, ["list-id"]), messages("spam", 120))
    model = trained(examples, settings=ModelSettings(without_families=("header",))).model
    assert share_moved(model, new("ham")) == 0


def test_a_few_other_senders_bring_the_filter_back():
    model = trained(labelled(chat(200) + messages("ham", 20, seed=5), messages("spam", 120))).model
    assert share_moved(model, new("spam")) > 0.9
    assert share_moved(model, new("ham")) == 0


def narrowness_of(ham, spam=None):
    dataset = build_dataset(labelled(ham, spam or messages("spam", 10)))
    return narrowness(dataset, ~dataset.is_spam, dataset.is_spam)


def senders(count, *fields):
    return [mail("Hello", *fields, sender=f"desk@d{n}.example") for n in range(count)]


def test_each_domain_counts_once():
    assert narrowness_of(senders(1) * 9) == 1 > narrowness_of(senders(2))
    assert narrowness_of(senders(20)) < 0.001


@pytest.mark.parametrize("field", ["List-Id", "List-Post", "Mailing-List", "X-BeenThere"])
def test_all_lists_count_as_one_source(field):
    lists = senders(40, f"{field}: <a.example>") + senders(40, f"{field}: <b.example>")
    assert narrowness_of(lists) == 1
    assert narrowness_of(lists + senders(1)) == narrowness_of(senders(2))


def test_newsletters_count_by_their_domains():
    newsletters = senders(5, "List-Unsubscribe: <mailto:leave@shop.example>")
    assert narrowness_of(newsletters) == narrowness_of(senders(5))


def test_a_domain_that_forwards_all_mail_is_not_taken_for_its_source():
    assert narrowness_of(senders(1), spam=senders(1) * 10) == 0
    assert narrowness_of(senders(1), spam=senders(1) * 10 + messages("spam", 5)) == 1
