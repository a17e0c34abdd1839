"""Making HTML cheap to parse, however it was built."""

import re
from html import unescape

from hamkeep.trainer.mail.limits import MAX_HTML_CHARS, MAX_HTML_TAGS, MAX_TEXT_CHARS, Fault

RENAMED = "x-"
COSTLY_TAGS = "[abisu]|font|strong|em|big|small|tt|code|nobr|strike|body|html"

# The HTML standard reopens each unclosed formatting element in every later paragraph, and merges
# repeated <body> tags, so both cost tags times size. Under another name they are ordinary elements.
_COSTLY_NAME = rf"(?=(?:{COSTLY_TAGS})[ \t\n\f\r/>])"
_COSTLY_START = re.compile("<" + _COSTLY_NAME, re.IGNORECASE | re.ASCII)
_COSTLY_END = re.compile("</" + _COSTLY_NAME, re.IGNORECASE | re.ASCII)
_MAX_TAGS_TIMES_SIZE = 5_000_000

# The parser compares each attribute of a tag with all before it.
_SPACE = r" \t\n\f\r"
_VALUE = rf"""(?:"[^"<]*+"|'[^'<]*+'|(?!["'])[^{_SPACE}<>]*+)"""
_ATTRIBUTE = rf"[{_SPACE}/]*+[^{_SPACE}/<>=]++(?:[{_SPACE}]*+=[{_SPACE}]*+{_VALUE})?+"
_UNBOUNDED_TAG = re.compile(
    rf"<(?=[a-zA-Z])(?![^{_SPACE}/<>]++(?:{_ATTRIBUTE}){{0,50}}+[{_SPACE}/]*+>)[^<>]*+>?"
)
_MAX_UNCHECKED_CHARS = 40_000

_MARKUP = re.compile(r"(?:<[^<>]*+>\s*+)++")
_MAX_FLATTENED_CHARS = 4 * MAX_HTML_CHARS


def bound_html(html: str, faults: set[Fault]) -> tuple[str, str, int]:
    """HTML that is safe to parse, the bare text of what lies past the limits, and the tags kept."""
    overflow = ""
    tags = html.count("<")
    if tags > MAX_HTML_TAGS or len(html) > MAX_HTML_CHARS:
        faults.add(Fault.HTML_TOO_BIG)
        beyond = html[:MAX_HTML_CHARS].split("<", MAX_HTML_TAGS)[-1]
        cut = max(min(len(html), MAX_HTML_CHARS) - len(beyond) - 1, 0)
        html, overflow = html[:cut], _flatten(html[cut:])
    if len(html) > _MAX_UNCHECKED_CHARS:
        html = _UNBOUNDED_TAG.sub("<wbr>", html)
    if tags * len(html) > _MAX_TAGS_TIMES_SIZE:
        html = _COSTLY_END.sub("</" + RENAMED, _COSTLY_START.sub("<" + RENAMED, html))
    return html, overflow, min(tags, MAX_HTML_TAGS)


def _flatten(html: str) -> str:
    text = _MARKUP.sub(" ", html[-_MAX_FLATTENED_CHARS:])
    # Python refuses to convert a character reference of thousands of digits.
    return unescape(re.sub(r"&#\d{9,}", " ", text[-MAX_TEXT_CHARS:]))
