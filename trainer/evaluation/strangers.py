"""The strangers test: would the user's model move good mail of kinds that it has never seen?"""

from collections.abc import Sequence
from dataclasses import dataclass

from hamkeep.config.schema import Config
from hamkeep.trainer.evaluation.corpus import CorpusEntry
from hamkeep.trainer.evaluation.formatting import listed
from hamkeep.trainer.evaluation.judging import judge
from hamkeep.trainer.evaluation.made_up_mail import KINDS, strangers_mail
from hamkeep.trainer.evaluation.mistakes import Errors, errors_among
from hamkeep.trainer.evaluation.progress import Track
from hamkeep.trainer.evaluation.routes import by_routes_of
from hamkeep.trainer.evaluation.splits import Split
from hamkeep.trainer.mail.message import parse
from hamkeep.trainer.scoring.verdict import Verdict
from hamkeep.trainer.training.examples import Example


@dataclass(frozen=True)
class Strangers:
    moved: dict[str, Errors]
    """By the names of `KINDS`."""
    reading: str


def study_strangers(entries: Sequence[CorpusEntry], config: Config, track: Track) -> Strangers:
    own = [each.example.message for each in entries if each.is_scored and not each.example.is_spam]
    name_of = {kind: f"made-up {title}" for kind, title in KINDS.items()}
    made_up = [
        CorpusEntry(name_of[kind], Example(parse(raw), is_spam=False))
        for kind in KINDS
        for raw in by_routes_of(own, strangers_mail(kind))
    ]
    judgements = judge(track([Split(entries, made_up)], "Trying strangers' mail"), config)
    moved = {
        kind: errors_among([each for each in judgements if each.entry.name == name], {Verdict.SPAM})
        for kind, name in name_of.items()
    }
    return Strangers(moved, _read(moved))


def _read(moved: dict[str, Errors]) -> str:
    counts = [f"{each.wrong} of {each.among} {KINDS[kind]}" for kind, each in moved.items()]
    reading = f"Of made-up good mail from strangers, it moved {listed(counts)}."
    if any(each.wrong for each in moved.values()):
        return f"{reading} Real mail like that could be moved too: look in Junk if you expect some."
    return reading
