"""How well junked bodies are recognised, and how often other mail is taken for them.

Real mail gives the false twins. The variants are real spam with made-up changes.
Run: python -m bench.twins
"""

import random
import re
from dataclasses import replace

from hamkeep.trainer.checks.near_duplicates import sketch
from hamkeep.trainer.mail.message import parse
from tests.support.corpus import folder, labelled
from tests.trainer.twin_index import TwinIndex

WORDS = ("river", "candle", "orange", "window", "pencil", "garden", "marble", "tiger")
FOOTER = (
    "\n\nExample Trading is a company registered in England and Wales. The views expressed here "
    "are those of the author and need not be those of the company, which accepts no liability "
    "for any loss or damage arising from their use. Calls may be recorded for training. "
) * 2


def change_words(text, rng):
    pieces = re.split(r"([A-Za-z]{3,})", text)
    places = range(1, len(pieces), 2)
    for place in rng.sample(places, min(3, len(places) // 8)):
        pieces[place] = rng.choice(WORDS)
    return "".join(pieces)


def change_numbers_and_links(text, rng):
    text = re.sub(r"\d+", lambda _: str(rng.randrange(10_000)), text)
    return re.sub(r"https?://[!-~]+", f"https://t.example/{rng.random()}", text)


VARIANTS = {
    "the same body": lambda text, _: text,
    "other numbers and links": change_numbers_and_links,
    "a greeting by name": lambda text, rng: f"Dear {rng.choice(WORDS)},\n\n{text}",
    "three words changed": change_words,
    "four words added": lambda text, rng: f"{text}\n\n{' '.join(rng.sample(WORDS, 4))}",
}
NOT_TWINS = {
    "a reply that quotes it": lambda text, _: "Is this real?\n\n> " + text.replace("\n", "\n> "),
    "a forward with a note": lambda text, _: f"Seen this?\n\n--- Forwarded message ---\n{text}",
}


def sketches(messages):
    return {key: found for key, message in enumerate(messages) if (found := sketch(message))}


def share_found(spam, known, change):
    rng, index = random.Random(1), TwinIndex(known)
    changed = {key: sketch(replace(spam[key], text=change(spam[key].text, rng))) for key in known}
    return sum(bool(new) and key in index.find(new) for key, new in changed.items()) / len(known)


def pairs(queries, known):
    index = TwinIndex(known)
    return [(key, twin) for key, query in queries.items() for twin in index.find(query)]


def different_pairs(messages):
    """Twins among the messages, other than copies of one body."""
    known = sketches(messages)
    return [(a, b) for a, b in pairs(known, known) if a < b and known[a] != known[b]]


def main():
    mail = [(is_spam, parse(path.read_bytes())) for is_spam, path in labelled("index")]
    ham = [message for is_spam, message in mail if not is_spam]
    spam = [message for is_spam, message in mail if is_spam]
    spam += [parse(path.read_bytes()) for path in sorted(folder("modern-spam").glob("*.eml"))]
    of_ham, of_spam = sketches(ham), sketches(spam)
    print(f"enough content: {len(of_spam)} of {len(spam)} spam, {len(of_ham)} of {len(ham)} ham")
    for name, change in (VARIANTS | NOT_TWINS).items():
        print(f"found with {name}: {share_found(spam, of_spam, change):.1%}")
    print(f"ham that is a twin of a spam: {len(dict(pairs(of_ham, of_spam)))}")

    among_ham = different_pairs(ham)
    print(f"twins among ham, copies apart: {len(among_ham)} pairs")
    notes = {" ".join(re.findall(r"\b[a-z]+\b", message.text)[20:26]) for message in ham[::4]}
    signed = [replace(ham[0], text=note + FOOTER) for note in sorted(notes - {""})]
    print(
        f"twins among {len(signed)} short notes on one footer: {len(different_pairs(signed))} pairs"
    )


if __name__ == "__main__":
    main()
