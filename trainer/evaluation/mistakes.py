"""Error analysis: which mail was misjudged, from whom, and why."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hamkeep.config.text import printable
from hamkeep.trainer.evaluation.judging import Judgement
from hamkeep.trainer.mail.domains import domain_of
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.metrics import Interval, ratio, wilson
from hamkeep.trainer.scoring.explanation import Clue
from hamkeep.trainer.scoring.verdict import Verdict

_WORST = 10
_GROUPS = 8
_LITTLE_TEXT = 100


@dataclass(frozen=True)
class Mistake:
    name: str
    sender: str
    subject: str
    kind: str
    margin: float
    clues: list[Clue]


@dataclass(frozen=True)
class Group:
    name: str
    wrong: int
    among: int


@dataclass(frozen=True)
class Errors:
    """The mistakes of one sort, and how many messages it could have happened to."""

    wrong: int
    among: int
    rate: float | None
    interval: Interval | None
    by_kind: list[Group]
    by_sender: list[Group]
    worst: list[Mistake]


@dataclass(frozen=True)
class Mistakes:
    first_time_ham_lost: Errors
    known_ham_lost: Errors
    ham_nearly_lost: Errors
    spam_missed: Errors
    reading: str


def study_mistakes(judgements: Sequence[Judgement]) -> Mistakes:
    ham = [each for each in judgements if not each.is_spam]
    first_time = errors_among([each for each in ham if each.first_time_sender], {Verdict.SPAM})
    known = errors_among([each for each in ham if not each.first_time_sender], {Verdict.SPAM})
    missed = errors_among(
        [each for each in judgements if each.is_spam], {Verdict.HAM, Verdict.UNSURE}
    )
    reading = (
        f"Good messages moved: {first_time.wrong:,} of {first_time.among:,} from first-time "
        f"senders, and {known.wrong:,} of {known.among:,} from known ones. "
        f"Spams missed: {missed.wrong:,} of {missed.among:,}"
    )
    if missed.by_kind:
        reading += f", most often {missed.by_kind[0].name} ({missed.by_kind[0].wrong:,})"
    return Mistakes(first_time, known, errors_among(ham, {Verdict.UNSURE}), missed, f"{reading}.")


def kind_of(message: Message) -> str:
    if message.references:
        return "replies"
    if message.header("list-id") or message.header("list-unsubscribe"):
        return "lists and newsletters"
    if message.attachments:
        return "mail with attachments"
    if len(message.text.strip()) < _LITTLE_TEXT:
        return "mail with hardly any text"
    return "HTML mail" if message.html_tags else "plain text mail"


def errors_among(judgements: Sequence[Judgement], wrong_verdicts: set[Verdict]) -> Errors:
    def grouped(group_of: Callable[[Message], str]) -> list[Group]:
        members = defaultdict(list)
        for each in judgements:
            members[group_of(each.entry.example.message)].append(each.verdict in wrong_verdicts)
        groups = [Group(name, sum(were), len(were)) for name, were in members.items() if any(were)]
        return sorted(groups, key=lambda group: -group.wrong)[:_GROUPS]

    wrong = [each for each in judgements if each.verdict in wrong_verdicts]
    wrong.sort(key=lambda each: each.margin if each.is_spam else -each.margin)
    return Errors(
        len(wrong),
        len(judgements),
        ratio(len(wrong), len(judgements)),
        wilson(len(wrong), len(judgements)),
        by_kind=grouped(kind_of),
        by_sender=grouped(lambda message: printable(domain_of(message.sender), 60) or "no sender"),
        worst=[_mistake(each) for each in wrong[:_WORST]],
    )


def _mistake(judgement: Judgement) -> Mistake:
    message = judgement.entry.example.message
    return Mistake(
        printable(judgement.entry.name, 500),
        printable(message.sender, 80),
        printable(message.subject, 120),
        kind_of(message),
        judgement.margin,
        judgement.clues,
    )
