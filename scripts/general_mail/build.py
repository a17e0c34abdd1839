"""Build the table of general good mail that ships with hamkeep. See README.md beside this file."""

from pathlib import Path
from random import Random

from hamkeep.trainer.mail.message import parse
from hamkeep.trainer.training.general_mail import save_table
from scripts.general_mail import envelopes
from scripts.general_mail.real_mail import real_mail

FOLDER = Path(__file__).parent
TABLE = FOLDER.parents[1] / "trainer/training/general_mail.npz"
# Files of other kinds hold notices, and `mixed` ones hold both.
LETTER_KINDS = {"personal", "enquiries", "work", "community"}


def made_up_mail(random):
    for path in sorted(FOLDER.glob("*.txt")):
        language, kind = path.stem.split("-")
        drafts = path.read_text("utf-8").strip().split("\n---\n")
        # Real mail is often longer than these texts, so some are also joined into one.
        joined = ["\n\n".join(random.sample(drafts, min(len(drafts), 6))) for _ in drafts[::6]]
        for draft in drafts + joined:
            subject, _, text = draft.partition("\n")
            is_letter = random.random() < 0.5 if kind == "mixed" else kind in LETTER_KINDS
            write = envelopes.letter if is_letter else envelopes.notice
            yield parse(write(random, language, subject, text))


if __name__ == "__main__":
    messages = [*made_up_mail(Random(0)), *real_mail()]
    save_table(messages, TABLE)
    print(f"{TABLE}: {len(messages):,} messages, {TABLE.stat().st_size:,} bytes")
