"""Running every study on a mailbox."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from hamkeep.config.schema import Config
from hamkeep.trainer.evaluation.comparisons.families import Families, study_families
from hamkeep.trainer.evaluation.comparisons.learning import Learning, study_learning
from hamkeep.trainer.evaluation.comparisons.models import Models, study_models
from hamkeep.trainer.evaluation.comparisons.rules import Rule, top_rules
from hamkeep.trainer.evaluation.comparisons.trials import Comparison, Fold
from hamkeep.trainer.evaluation.comparisons.tuning import (
    Tuning,
    study_regularisation,
    study_vocabulary,
)
from hamkeep.trainer.evaluation.corpus import Corpus, Order, count_scored
from hamkeep.trainer.evaluation.curves import Curves, curves_of
from hamkeep.trainer.evaluation.figures import BETA, Figures, figures_of
from hamkeep.trainer.evaluation.judging import Judgement, judge
from hamkeep.trainer.evaluation.mistakes import Mistakes, study_mistakes
from hamkeep.trainer.evaluation.progress import Track
from hamkeep.trainer.evaluation.replay import Walk, plan_walk, replay
from hamkeep.trainer.evaluation.shortfall import Shortfall, study_shortfall
from hamkeep.trainer.evaluation.splits import TestChoice, folds_of, require_enough, set_test_aside
from hamkeep.trainer.evaluation.strangers import Strangers, study_strangers
from hamkeep.trainer.training.dataset import VOCABULARY_SIZE
from hamkeep.trainer.training.examples import LabelSource


@dataclass(frozen=True)
class Mail:
    ham: int
    spam: int
    labels: dict[str, int]
    """How many messages have their label from each `LabelSource`."""
    order: Order
    at_limit: bool


@dataclass(frozen=True)
class Method:
    target_precision: float
    max_ham_loss: float
    model_kind: str
    without_families: Sequence[str]
    beta: float
    folds: int
    walk: Walk
    test_set: TestChoice | None


@dataclass(frozen=True)
class Scored:
    """One message's result. From these, anyone can count the figures again."""

    name: str
    is_spam: bool
    round: int
    score: float
    threshold: float
    verdict: str


@dataclass(frozen=True)
class Run:
    figures: Figures
    curves: Curves | None
    messages: list[Scored]


@dataclass(frozen=True)
class Evaluation:
    mail: Mail
    method: Method
    replay: Run
    cross_validation: Run
    test: Run | None
    shortfall: Shortfall | None
    strangers: Strangers
    mistakes: Mistakes
    learning: Learning
    families: Families
    vocabulary: Tuning
    regularisation: Tuning
    models: Models
    tree_rules: list[Rule]


def evaluate(
    corpus: Corpus,
    config: Config,
    track: Track,
    *,
    start: int | None = None,
    block: int | None = None,
    with_test_set: bool = True,
) -> Evaluation:
    require_enough(corpus)
    test, test_choice = set_test_aside(corpus) if with_test_set else (None, None)
    entries = test.learned if test else corpus.entries

    walk = plan_walk(entries, start, block)
    replayed = replay(entries, walk, config, track)
    splits = folds_of(entries)
    validated = judge(track(splits, "Cross-validating"), config)
    tested = judge(track([test], "Scoring the test set"), config) if test else None

    comparison = Comparison(
        [Fold.of(split) for split in track(splits, "Preparing the folds")], config
    )
    without = config.model.without_families
    targets = config.target_precision, config.max_ham_loss
    return Evaluation(
        mail=_describe(corpus),
        method=Method(*targets, config.model.kind, without, BETA, len(splits), walk, test_choice),
        replay=_run(replayed, config, curves_of(replayed)),
        cross_validation=_run(validated, config, curves_of(validated)),
        # The test set gets no curves and no list of mistakes, so that nobody tunes to it.
        test=_run(tested, config, None) if tested else None,
        shortfall=_shortfall(replayed, validated, config),
        strangers=study_strangers(entries, config, track),
        mistakes=study_mistakes(replayed),
        learning=study_learning(comparison, track),
        families=study_families(comparison, track),
        vocabulary=study_vocabulary(comparison, track),
        regularisation=study_regularisation(comparison, track),
        models=study_models(comparison, track),
        tree_rules=top_rules(comparison.folds[0].select(without, VOCABULARY_SIZE), splits[0]),
    )


def _shortfall(
    replayed: Sequence[Judgement], validated: Sequence[Judgement], config: Config
) -> Shortfall | None:
    """Where all the spam is recent, the replay has no good mail to compare it with."""
    ham = [each for each in replayed if not each.is_spam]
    ham = ham or [each for each in validated if not each.is_spam]
    return study_shortfall([each for each in replayed if each.is_spam], ham, config.max_ham_loss)


def _describe(corpus: Corpus) -> Mail:
    sources = Counter(entry.example.source for entry in corpus.entries)
    return Mail(
        *count_scored(corpus.entries),
        labels={source.value: sources[source] for source in LabelSource},
        order=corpus.order,
        at_limit=corpus.at_limit,
    )


def _run(judgements: Sequence[Judgement], config: Config, curves: Curves | None) -> Run:
    messages = [
        Scored(each.entry.name, each.is_spam, each.round, each.score, each.threshold, each.verdict)
        for each in judgements
    ]
    return Run(figures_of(judgements, config), curves, messages)
