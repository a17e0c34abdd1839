"""Made-up mail for the tests of `evaluate`."""

from hamkeep.cli.demo.mail import MadeUpMail
from hamkeep.config.schema import Config
from hamkeep.trainer.evaluation.corpus import CorpusEntry
from hamkeep.trainer.evaluation.judging import Judgement
from hamkeep.trainer.mail.message import Message, parse
from hamkeep.trainer.scoring.verdict import Verdict
from hamkeep.trainer.training.examples import Example, LabelSource

DEFAULTS = Config(accounts=())


def quietly(steps, title):
    return steps


def entries_of(labels, source=LabelSource.PRESUMED, senders=40):
    """An entry for each label, named by its place. Ham and spam have `senders` domains each."""
    mail = MadeUpMail()

    def entry(place, is_spam):
        sender = f"office@{'spam' if is_spam else 'ham'}{place % senders}.example"
        raw = (mail.spam if is_spam else mail.ham)(sender=sender)
        return CorpusEntry(str(place), Example(parse(raw), is_spam, source, place))

    return [entry(place, is_spam) for place, is_spam in enumerate(labels)]


def judged(is_spam, score, first_time=False, **fields):
    """As by a model whose threshold is 1."""
    entry = CorpusEntry("", Example(Message(**fields), is_spam))
    verdict = Verdict.SPAM if score > 1 else Verdict.HAM
    return Judgement(entry, 1, score, 1, verdict, first_time, [])
