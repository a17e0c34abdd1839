"""Taking a filter's verdict, such as [SPAM], off a subject."""

import re
from functools import cache

_WORD = (
    "spam|junk|bulk|phish|virus|suspicious|unsolicited|quarantine|filtered|indésirable|pourriel"
    "|no deseado|indesiderat|ongewenst|unerwünscht|skräppost|roskaposti|спам|迷惑メール|スパム"
    "|垃圾邮件|垃圾郵件|스팸"
)
_MENTION = re.compile(_WORD)
_HEDGE = r"(?:(?:possibl[ey]|probabl[ey]|likely|suspect(?:ed)?|potential|maybe|not|anti)[ _-]?)?"
_ENDING = r"(?:ing|my|[ado]|verd\w{1,9}|assassin|[ -]?e?-?mail|\d{1,3})?"
_VERDICT = rf"{_HEDGE}(?:{_WORD}){_ENDING}(?![^\W_])"
_SCORE = r"(?: ?(?:[(\[][\d.%/ ]{1,12}[)\]]|\d{1,3}\.\d{1,2}(?= )))?:?"
_SHAPES = (
    # [SPAM 7.2], {Spam?}, <<Norton AntiSpam>>
    rf"[\[{{(<【]{{1,3}}(?:[^\[\]{{}}()<>【】]{{0,20}}?[\W_])??{_VERDICT}"
    rf"[^\]}})>】]{{0,30}}+[\]}})>】]{{1,3}}+{_SCORE}",
    # ***SPAM***, -=SPAM=-, *SPAM*
    rf"(?:[*+#=!_-]{{2,10}}+ ?|\*){_VERDICT}[^*+#=!]{{0,20}}?(?:[*+#=!_-]{{2,10}}+|\*){_SCORE}",
    # SPAM: and SPAM-LOW: at the start
    rf"^\s*{_VERDICT}(?:[ -]?(?:low|med|high))?[ \d.()?]{{0,10}}(?::|(?<= )- )",
)


@cache
def _tags() -> list[re.Pattern[str]]:
    """Compiling takes longer than reading fifty messages, so it waits until a subject needs it."""
    return [re.compile(shape, re.IGNORECASE) for shape in _SHAPES]


def without_verdict_tags(subject: str) -> str:
    """The subject as it was before a filter marked it."""
    if _MENTION.search(subject.lower()):
        for tag in _tags():
            subject = tag.sub(" ", subject)
    return " ".join(subject.split())
