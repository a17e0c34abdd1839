import json
import stat
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hamkeep.config.errors import HamkeepError
from hamkeep.trainer.api import Classifier, Verdict
from hamkeep.trainer.features.extraction import FEATURE_VERSION
from hamkeep.trainer.mail.message import parse
from hamkeep.trainer.scoring.explanation import explain
from hamkeep.trainer.scoring.model import Model
from hamkeep.trainer.scoring.verdict import Overrides, Reason, decide
from tests.support import corpus
from tests.trainer.made_up import labelled, new, raws, share_moved, trained, usual_model
from tests.trainer.small_mail import mail


@pytest.fixture
def saved(tmp_path):
    usual_model().save(tmp_path / "model")
    return tmp_path / "model"


def test_a_saved_model_is_one_private_file_that_scores_the_same(saved):
    loaded = Model.load(saved)
    assert loaded.score_all(new("spam")) == usual_model().score_all(new("spam"))
    assert (loaded.threshold, loaded.summary) == (usual_model().threshold, usual_model().summary)
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert list(saved.parent.iterdir()) == [saved]


def test_damage_is_noticed_or_harmless(saved):
    whole, random, message = saved.read_bytes(), Random(0), new("spam")[0]
    for at in [*range(0, 400, 7), *range(-400, 0, 3), *random.sample(range(len(whole)), 20)]:
        damaged = bytearray(whole)
        damaged[at] ^= 1 << random.randrange(8)
        saved.write_bytes(damaged)
        try:
            assert Model.load(saved).score(message) == usual_model().score(message)
        except HamkeepError as error:
            assert "Train again" in str(error)


@pytest.mark.parametrize("kept", [0, 100, -1])
def test_a_cut_off_file_is_refused(saved, kept):
    saved.write_bytes(saved.read_bytes()[:kept])
    with pytest.raises(HamkeepError, match="damaged"):
        Model.load(saved)


def test_a_model_of_earlier_features_goes_on_scoring(saved, monkeypatch):
    monkeypatch.setattr("hamkeep.trainer.scoring.model.FEATURE_VERSION", FEATURE_VERSION + 1)
    assert Model.load(saved).score_all(new("spam")) == usual_model().score_all(new("spam"))


@pytest.mark.parametrize("version", ["FEATURE_VERSION", "FORMAT_VERSION"])
def test_a_model_of_a_later_release_is_refused(saved, monkeypatch, version):
    monkeypatch.setattr(f"hamkeep.trainer.scoring.model.{version}", 0)
    with pytest.raises(HamkeepError, match="written by a newer hamkeep"):
        Model.load(saved)


@pytest.mark.parametrize("former_facts", [{}, {"narrowness": 0.5}])
def test_a_model_of_the_first_format_scores_by_its_one_opinion(saved, former_facts):
    with np.load(saved) as archive:
        members = {name: archive[name] for name in archive if name != "second_weights"}
    facts = json.loads(members["facts"].item()) | {"format": 1}
    del facts["second_threshold"], facts["summary"]["spam_spared"]
    facts["summary"] |= former_facts
    with saved.open("wb") as file:
        np.savez(file, **members | {"facts": json.dumps(facts).encode()})
    mail = new("hammy_spam")
    assert Model.load(saved).score_all(mail) == list(usual_model().opinions(mail).first.scores())


def test_a_score_does_not_depend_on_its_batch():
    mixed = Random(0).choices(new("ham") + new("spam"), k=300)
    assert usual_model().score_all(mixed) == [usual_model().score(each) for each in mixed]


@given(st.binary() | st.sampled_from(raws("spam", 10)), st.integers(0, 9))
def test_an_explanation_adds_up_to_the_score(raw, padding):
    message = parse(raw + b" ".join(raws("ham", 10)[:padding]))
    found = explain(usual_model(), message, clues=10_000)
    clues = found.towards_spam + found.towards_ham
    first = pytest.approx(found.score - found.second_opinion, abs=1e-9)
    assert sum(clue.points for clue in clues) == first
    assert sum(family.points for family in found.families) == first
    assert all(clue.feature.isprintable() for clue in clues)


def test_an_explanation_names_the_telling_word():
    ham, spam = [mail("see the agenda")] * 50, [mail("see the jackpot")] * 30
    found = explain(trained(labelled(ham, spam)).model, mail("agenda and j4ckpot"))
    assert "word: j4ckpot" in [clue.feature for clue in found.towards_spam]
    assert "word: agenda" in [clue.feature for clue in found.towards_ham]


@pytest.mark.parametrize(
    ("score", "overrides", "verdict"),
    [
        (-1, "", "ham"),
        (0.1, "", "unsure"),
        (2, "", "spam"),
        (None, "", "ham"),
        (None, "blocked", "spam"),
        (2, "protected blocked", "ham"),
        (2, "allowed blocked", "ham"),
        (-1, "blocked trusted", "spam"),
        (2, "trusted near_duplicate", "ham"),
        (2, "regular near_duplicate look_alike", "ham"),
        (2, "own_bounce unwanted near_duplicate", "ham"),
        (-1, "unwanted reply", "spam"),
        (-1, "forged", "spam"),
        (-1, "near_duplicate reply", "spam"),
        (2, "reply", "ham"),
    ],
)
def test_the_strongest_evidence_decides(score, overrides, verdict):
    reasons = Overrides(map(Reason, overrides.split()))
    assert decide(score, usual_model(), reasons).verdict == verdict


def test_the_library_judges_and_explains_bytes(saved):
    classifier, spam, ham = Classifier(saved), raws("spam", 1)[0], raws("ham", 1)[0]
    assert [r.verdict for r in classifier.score_all([spam, ham])] == [Verdict.SPAM, Verdict.HAM]
    assert classifier.explain(spam).score == classifier.score(spam).score > classifier.threshold


def test_real_mail_is_filtered_well():
    stream = [(is_spam, parse(path.read_bytes())) for is_spam, path in corpus.labelled()[:3000]]

    def split(part):
        return [[message for is_spam, message in part if is_spam == label] for label in (0, 1)]

    model = trained(labelled(*split(stream[:2000]))).model
    ham, spam = split(stream[2000:])
    assert share_moved(model, ham) <= 0.002
    assert share_moved(model, spam) >= 0.9
