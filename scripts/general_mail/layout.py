"""The litter of real mail, which the made-up texts lack: line breaks, links, rules and quotes."""

import re
import textwrap

_SENTENCE_END = re.compile(r"(?<=[.!?]) ")
_RULES = "-_*=~#."


def as_typed(sender, text, name, address):
    """The text as a person might send it."""
    random = sender.random
    sentences = _with_details(sender, _SENTENCE_END.split(text), chance=0.15)
    if sender.maybe(0.3):
        at = random.randrange(len(sentences))
        sentences[at] += random.choice([" :)", " ;-)", "..", "!!", "??", " 😊", " 👍", " ❤️", " -"])
    text = "".join(each + random.choice([" ", " ", "  ", "\n", "\n\n"]) for each in sentences)
    if sender.maybe(0.4):
        text = "\n".join(textwrap.fill(line, 72) for line in text.splitlines())
    if sender.maybe(0.2):
        lines = text.splitlines()
        quoted = [f"> {line}" for line in lines[: len(lines) // 2]]
        text = "\n".join([f"{sender.date}, {name} <{address}>:", *quoted, *lines[len(quoted) :]])
    text += "\n\n" + random.choice(["", "", "-", "-- \n"]) + random.choice([name, name.split()[0]])
    if sender.maybe(0.35):
        text += "\n" + "\n".join([_rule(sender), *(_detail(sender) for _ in range(3))])
    return _typeset(sender, text)


def as_generated(sender, text, name):
    """The text as a firm's program might send it."""
    random = sender.random
    lines = _with_details(sender, _SENTENCE_END.split(text), chance=0.3)
    for at, line in enumerate(lines):
        if len(line) < 40 and sender.maybe(0.3):
            lines[at] = random.choice([str.upper, str.title, str])(line.rstrip("."))
    text = "".join(each + random.choice([" ", "\n", "\n\n"]) for each in lines)
    footer = [
        random.choice([name, f"{name}®", f"© 2025 {name}, Inc.", f"{name}.com", f"{name} GmbH"]),
        *(_detail(sender) for _ in range(random.randrange(5))),
    ]
    rule = _rule(sender) if sender.maybe(0.4) else ""
    between = random.choice(["\n", " | ", " · "])
    return _typeset(sender, f"{text}\n{rule}\n{between.join(footer)}")


def _with_details(sender, sentences, chance):
    return [f"{each} {_detail(sender)}" if sender.maybe(chance) else each for each in sentences]


def _rule(sender):
    return sender.random.choice(_RULES) * sender.random.choice([3, 20, 60])


def _detail(sender):
    """A link, address, number or date, in one of the ways in which such things are written."""
    random, number, word = sender.random, sender.number, sender.word
    site = f"{word()}.{random.choice(['com', 'com', 'org', 'net', 'de', 'co.uk'])}"
    detail = random.choice(
        [
            f"http{random.choice(['', 's'])}://www.{site}/{word()}/{number(5)}",
            f"https://{site}/{word()}-{word()}.html?id={sender.code(8)}&{word()}_{word()}=1",
            f"www.{site}",
            site,
            f"{word()}@{site}",
            f"{word()}.{word()}@{site}",
            f"+{number(2)} ({number(3)}) {number(3)}-{number(4)}",
            f"{number(1)}:{number(2)} {random.choice(['AM', 'PM', 'pm', 'UTC', 'GMT'])}",
            f"{number(2)}:{number(2)}:{number(2)}",
            random.choice("/-.").join([number(2), number(2), "2025"]),
            f"{random.choice(['ID: ', '#', 'No. ', 'Ref: '])}{sender.code(9).upper()}",
            f"{random.choice('$€£')}{number(2)}.{number(2)}",
            f"{number(2)},{number(2)} €",
            f"{number(2)}%",
            f"{word()}-{number(1)}.{number(1)}.{number(2)}",
            f"{word()}_{word()}.{random.choice(['pdf', 'jpg', 'txt', 'docx'])}",
            word().upper(),
            f"{word().title()}/{word().title()}",
        ]
    )
    forms = ["{}"] * 5 + ["{}.", "{},", "({})", "<{}>", "[{}]", '"{}"', "*{}*", "- {}", "* {}"]
    return random.choice(forms).format(detail)


def _typeset(sender, text):
    """Phones and designers use curved apostrophes."""
    return text.replace("'", "\N{RIGHT SINGLE QUOTATION MARK}") if sender.maybe(0.4) else text
