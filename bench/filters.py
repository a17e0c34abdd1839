"""hamkeep and bogofilter behind one interface, each through its installed command."""

import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from hamkeep.config.schema import Config
from hamkeep.trainer.mail.message import parse
from hamkeep.trainer.training.examples import Example, LabelSource
from hamkeep.trainer.training.pipeline import train
from tests.support.command import EXECUTABLE, Hamkeep


class HamkeepFilter:
    name = "hamkeep"

    def __init__(self, folder):
        self._command = Hamkeep(folder / "home")
        self.model = self._command.home / "model"

    def train(self, labelled, outside=()):
        """Start anew from these (is_spam, path) pairs. `outside` is other people's mail."""
        if outside:
            _train_with_outside_mail(labelled, outside).save(self.model)
            return
        index = self._command.home / "index"
        index.write_text(
            "".join(f"{'spam' if spam else 'ham'} {path}\n" for spam, path in labelled)
        )
        self._command.run("train", "--model", self.model, "--index", index, timeout=600)

    def judge(self, paths):
        """A score and whether it is moved, for each file."""
        output = self._command.run("score", "--model", self.model, *paths).stdout
        rows = [line.split("\t") for line in output.splitlines()]
        return [(float(score), verdict == "spam") for _, score, verdict in rows]

    def score_folder(self, folder, cores=()):
        _run([*cores, EXECUTABLE, "score", "--model", self.model, folder])


def _train_with_outside_mail(labelled, outside):
    """Only an account takes outside mail, so this calls training as the daemon does."""
    config = Config(accounts=())
    examples = [
        Example(parse(path.read_bytes()), is_spam, source)
        for mail, source in ((labelled, LabelSource.PRESUMED), (outside, LabelSource.OUTSIDE))
        for is_spam, path in mail
    ]
    return train(
        examples,
        target_precision=config.target_precision,
        max_ham_loss=config.max_ham_loss,
        settings=config.model,
    ).model


class Bogofilter:
    name = "bogofilter"
    _SPAM_CUTOFF = 0.99  # Its default.

    def __init__(self, folder):
        self._wordlist = folder / "bogofilter"
        self._command = ["bogofilter", "-C", "-d", self._wordlist, "-b"]
        self._learned = []

    def train(self, labelled, outside=()):
        """It only counts words, so it need not start anew when more mail is added at the end."""
        mail = [*labelled, *outside]
        is_addition = 0 < len(self._learned) < len(mail) and self._is_start_of(mail)
        if not is_addition:
            shutil.rmtree(self._wordlist, ignore_errors=True)
            self._wordlist.mkdir()
            self._learned = []
        new = mail[len(self._learned) :]
        for label, option in ((False, "-n"), (True, "-s")):
            if paths := [path for spam, path in new if spam == label]:
                _run([*self._command, option], paths)
        self._learned = mail

    def _is_start_of(self, mail):
        return mail[: len(self._learned)] == self._learned

    def judge(self, paths):
        output = _run([*self._command, "-TT"], paths, worst_status=2)
        scores = [float(line.split()[-1]) for line in output.splitlines()]
        return [(score, score >= self._SPAM_CUTOFF) for score in scores]


def _run(command, paths=(), worst_status=0):
    names = "".join(f"{path}\n" for path in paths)
    result = subprocess.run(command, input=names, capture_output=True, text=True)
    assert 0 <= result.returncode <= worst_status, result.stderr
    return result.stdout


@contextmanager
def both_filters():
    """A scratch folder, bogofilter and hamkeep."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(scratch), Bogofilter(Path(scratch)), HamkeepFilter(Path(scratch))


def best_seconds(actions, rounds):
    """The quickest time of each action, run in turns so that a busy moment hits them alike."""
    times = [[] for _ in actions]
    for _ in range(rounds):
        for action, seconds in zip(actions, times, strict=True):
            start = time.perf_counter()
            action()
            seconds.append(time.perf_counter() - start)
    return [min(seconds) for seconds in times]
