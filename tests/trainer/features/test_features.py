import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hamkeep.trainer.features.extraction import FEATURE_VERSION, extract, feature_names, sample
from hamkeep.trainer.features.spelling import MEASURES, dictionary_words
from hamkeep.trainer.features.tokenizer import read_words
from hamkeep.trainer.mail.message import Link, Message, parse
from hamkeep.trainer.training.dataset import build_dataset
from tests.trainer import tricks
from tests.trainer.made_up import labelled, raws
from tests.trainer.small_mail import mail

AWKWARD_TEXT = st.text("aAb1 .@$!\n\u200b\u0301\u0430\u4e2d\U0001d41a") | st.text()
GERMAN = "Vielen Dank für deine Nachricht, morgen besprechen wir gemeinsam unsere Reisepläne"


def hashes(text):
    return read_words([text]).hash.tolist()


def keys(message):
    return set(extract([sample(message)]).key.tolist())


def spelling_of(text, lexicon=None):
    lexicon = dictionary_words() if lexicon is None else lexicon
    (holds,) = extract([sample(Message(text=text))]).spellings.measure(lexicon)
    return {measure for measure, held in zip(MEASURES, holds, strict=True) if held}


@pytest.mark.parametrize(
    "written",
    [
        *(disguise("viagra") for disguise in tricks.DISGUISES.values()),
        "vi@gra",
        "V!AGRA",
        "v i a g r a",
        "v-1-a-g-r-a",
        "\uff56\uff49\uff41\uff47\uff52\uff41",
        "\u1d20\u026a\u1d00\u0262\u0280\u1d00",
        "ⓥⓘⓐⓖⓡⓐ",
    ],
)
def test_a_disguised_word_is_counted_and_read_as_what_it_hides(written):
    assert hashes(f"buy {written} now") == hashes("buy viagra now")
    assert "disguised words: 1 or more" in spelling_of(f"buy {written} now")


def test_neighbouring_spelled_out_words_stay_apart():
    assert hashes("a f.r.e.e m.o.n.e.y offer") == hashes("a free money offer")


@pytest.mark.parametrize(
    "text", ["Привет, как твои дела сегодня", "Καλημέρα σας", GERMAN, "mp3 on the 22nd, 10:30"]
)
def test_ordinary_writing_is_no_disguise(text):
    assert not [measure for measure in spelling_of(text) if "disguised" in measure]


def test_words_and_numbers_that_differ_stay_different():
    assert len(set(hashes("form from 500 soo 501 94120 94121"))) == 7


def test_misspellings_are_counted():
    assert spelling_of("please confirm your account details") == set()
    assert "unknown words: over 40%" in spelling_of("plaese cofnirm your acount detials")


def test_the_users_own_language_is_no_typo_but_that_of_spam_is():
    german, english = [Message(text=GERMAN)] * 3, [Message(text="hello there")] * 3
    assert spelling_of(GERMAN, build_dataset(labelled(german, english)).lexicon) == set()
    assert spelling_of(GERMAN, build_dataset(labelled(english, german)).lexicon)


@pytest.mark.parametrize(
    ("text", "pair"),
    [("请免费领取奖品", "免费"), ("今すぐ無料で登録", "無料"), ("สมัครเลย", "สม")],
)
def test_scripts_without_spaces_give_pairs_of_characters(text, pair):
    assert keys(Message(text=pair)) & keys(Message(text=text))
    assert f"words: {pair}" in feature_names(Message(text=text)).values()


@pytest.mark.parametrize("tag", [b"[SPAM]", b"***SPAM***"])
def test_a_providers_verdict_leaves_no_trace(tag):
    for raw in raws("spam", 10):
        assert keys(parse(tricks.with_verdict(raw, tag))) == keys(parse(raw))


def test_the_age_of_a_message_leaves_no_trace():
    def written(day, date, version):
        return mail(
            f"On {date} at 10:{version}, you wrote",
            f"Date: {day}, {date} 10:{version}:00 +0000",
            f"Received: from a.example by b.example; {day}, {date} 10:00:00 +0000",
            f"X-Mailer: Postbox {version}.1",
        )

    assert keys(written("Mon", "3 Feb 2014", 11)) == keys(written("Fri", "26 Dec 2025", 48))


@given(st.lists(st.tuples(AWKWARD_TEXT, AWKWARD_TEXT), min_size=1, max_size=5))
def test_features_do_not_depend_on_the_batch_and_all_have_names(texts):
    batch = [Message(subject=subject, text=text) for subject, text in texts]
    together = extract(list(map(sample, batch)))
    for row, message in enumerate(batch):
        alone = extract([sample(message)])
        assert np.array_equal(together.key[together.row == row], alone.key)
        assert np.array_equal(together.place[together.row == row], alone.place)
        assert set(alone.key.tolist()) <= set(feature_names(message))


def test_names_quote_the_words_as_written():
    names = feature_names(Message(text="\u200bget f.r.e.e V1AGRA")).values()
    assert {"word: f.r.e.e", "word: V1AGRA", "words: get f.r.e.e"} <= set(names)


def test_keys_change_only_with_the_feature_version():
    """Stored models hold keys. If this fails, raise FEATURE_VERSION and note the new sum."""
    message = Message(
        sender="jo42@mail.shop.example",
        recipients=("me@example.org",),
        subject="Your 0rder, 3 March",
        message_id="<a1.B2@shop.example>",
        headers={"received": ("from a.example by b.example",), "date": ("3 Mar 2025 10:00 +0100",)},
        text="Get f.r.e.e ca$h now! 免费 12345",
        links=(Link("https://www.shop.example/x"),),
    )
    assert (FEATURE_VERSION, sum(keys(message))) == (2, 158_779_907_980)


def test_the_senders_name_and_signer_are_features():
    signature = "DKIM-Signature: v=1; a=rsa-sha256;\n d=Mail.Bulk.example; s=one"
    names = feature_names(mail("Hi", signature, sender="Your Bank <a@shop.example>")).values()
    assert {
        "in the sender's name: bank",
        "claims a signature by: bulk.example",
        "signer is: another domain",
    } <= set(names)
