"""The figures of a run, with what they say about the user's targets."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from scipy.stats import binomtest

from hamkeep.config.schema import Config
from hamkeep.trainer.evaluation.formatting import plain_percent
from hamkeep.trainer.evaluation.judging import Judgement
from hamkeep.trainer.metrics import Confusion, Interval

# Precision counts for more than recall, since a lost message hurts more than a missed spam.
BETA = 0.5


@dataclass(frozen=True)
class Figures:
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    ham_loss: float | None
    recall: float | None
    precision: float | None
    f1: float | None
    f_beta: float | None
    accuracy: float | None
    all_ham_accuracy: float | None
    intervals: dict[str, Interval | None]
    reading: str


def figures_of(judgements: Sequence[Judgement], config: Config) -> Figures:
    counts = Confusion.of(
        [each.is_spam for each in judgements], [each.moved for each in judgements]
    )
    return Figures(
        **asdict(counts),
        ham_loss=counts.ham_loss,
        recall=counts.recall,
        precision=counts.precision,
        f1=counts.f_beta(),
        f_beta=counts.f_beta(BETA),
        accuracy=counts.accuracy,
        all_ham_accuracy=counts.all_ham_accuracy,
        intervals={
            "ham_loss": counts.ham_loss_interval,
            "recall": counts.recall_interval,
            "precision": counts.precision_interval,
            "f1": counts.f_beta_interval(),
            "f_beta": counts.f_beta_interval(BETA),
            "accuracy": counts.accuracy_interval,
            "all_ham_accuracy": counts.all_ham_accuracy_interval,
        },
        reading=read_counts(counts, config),
    )


def read_counts(counts: Confusion, config: Config) -> str:
    """What happened, and whether it shows that the user's two targets hold."""
    sentences = [
        f"It moved {counts.false_positives:,} of {counts.ham:,} good messages and caught "
        f"{counts.true_positives:,} of {counts.spam:,} spams."
    ]
    if counts.ham:
        most = config.max_ham_loss
        low, high = _exact_interval(counts.false_positives, counts.ham)
        target = f"limit of {plain_percent(most)} of good mail moved"
        sentences.append(_outcome(target, holds=high <= most, fails=low > most))
    if counts.called_spam:
        least = config.target_precision
        low, high = _exact_interval(counts.true_positives, counts.called_spam)
        target = f"target of {plain_percent(least)} precision"
        sentences.append(_outcome(target, holds=low >= least, fails=high < least))
    return " ".join(sentences)


def _exact_interval(part: int, whole: int) -> Interval:
    """Wilson's interval is too narrow for rare events: after one loss in 150 it rules out a rate
    of 1 in 1,000, though that rate gives such a loss in one run of seven."""
    return Interval(*binomtest(part, whole).proportion_ci())


def _outcome(target: str, *, holds: bool, fails: bool) -> str:
    if holds or fails:
        return f"Your {target} {'holds' if holds else 'does not hold'}."
    return f"It takes more mail to be sure whether your {target} holds."
