"""Trying the filter as it ships, threshold included, on mail that it has not learned from."""

from collections.abc import Iterable
from dataclasses import dataclass

from hamkeep.config.schema import Config
from hamkeep.trainer.evaluation.corpus import CorpusEntry
from hamkeep.trainer.evaluation.splits import Split
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.scoring.explanation import Clue, explain
from hamkeep.trainer.scoring.model import Model
from hamkeep.trainer.scoring.verdict import Verdict, decide
from hamkeep.trainer.training.pipeline import train


@dataclass(frozen=True, slots=True)
class Judgement:
    entry: CorpusEntry
    round: int
    """Which model judged it: the block of a replay, or the fold."""
    score: float
    threshold: float
    verdict: Verdict
    first_time_sender: bool
    """The model had learned no good mail from this address."""
    clues: list[Clue]
    """Why it was misjudged, or left in doubt."""

    @property
    def is_spam(self) -> bool:
        return self.entry.example.is_spam

    @property
    def moved(self) -> bool:
        return self.verdict is Verdict.SPAM

    @property
    def margin(self) -> float:
        """Each model has a threshold of its own, so scores are pooled by their distance from it."""
        return self.score - self.threshold


def judge(splits: Iterable[Split], config: Config) -> list[Judgement]:
    return [
        judgement
        for number, split in enumerate(splits, 1)
        for judgement in _judge_one(number, split, config)
    ]


def _judge_one(number: int, split: Split, config: Config) -> Iterable[Judgement]:
    examples = [entry.example for entry in split.learned]
    model = train(
        examples,
        target_precision=config.target_precision,
        max_ham_loss=config.max_ham_loss,
        settings=config.model,
    ).model
    known = {example.message.sender for example in examples if not example.is_spam} - {""}
    scores = model.score_all(entry.example.message for entry in split.held)
    for entry, score in zip(split.held, scores, strict=True):
        message, is_spam = entry.example.message, entry.example.is_spam
        verdict = decide(score, model).verdict
        is_right = verdict is (Verdict.SPAM if is_spam else Verdict.HAM)
        clues = [] if is_right else _misleading_clues(model, message, is_spam)
        is_new = message.sender not in known
        yield Judgement(entry, number, score, model.threshold, verdict, is_new, clues)


def _misleading_clues(model: Model, message: Message, is_spam: bool) -> list[Clue]:
    explanation = explain(model, message, clues=5)
    return explanation.towards_ham if is_spam else explanation.towards_spam
