"""From a part's bytes to its text, by the WHATWG's rules for labels. Nothing is guessed."""

import codecs
import re
from functools import lru_cache

from fast_mail_parser import parse_email
from selectolax.lexbor import LexborHTMLParser

from hamkeep.trainer.mail.limits import Fault

_LABEL = re.compile(r"charset\s{0,9}=[\s\"']{0,9}([\w.:-]{1,40})", re.ASCII)
_META_BYTES = 4096
# Python's codecs for Windows and DOS code pages and the like. Its others are no charsets.
_PYTHON_CHARSET = re.compile(
    r"cp\d+|(?:iso8859|euc|mac-|utf-(?:8|16|32)|shift_jis).*|iso2022_kr|gbk|hz|johab"
)
# The WHATWG bars these from the web, but mail programs show them.
_MAIL_ONLY = ("iso-2022-kr", "csiso2022kr", "hz-gb-2312")


def label_in(content_type: str) -> str:
    declared = _LABEL.search(content_type.lower())
    return declared[1] if declared else ""


def decode(
    content: bytes, label: str, faults: set[Fault], *, is_html: bool, default: str = "us-ascii"
) -> str:
    """By the first there is of: a byte-order mark, a known label, <meta>, and the default."""
    if not _is_known(label):
        if label:
            faults.add(Fault.UNKNOWN_CHARSET)
        may_matter = is_html and (not content.isascii() or b"\x1b" in content)
        label = (may_matter and _label_in_meta(content)) or default
    if label in ("us-ascii", "iso-8859-1", "utf-8", "windows-1252") and content.isascii():
        text = content.decode("ascii")
    elif label == "utf-8" and content[:1].isascii():  # So there is no byte-order mark.
        text = content.decode("utf-8", "replace")
    elif codec := _python_codec(label):
        text = content.decode(codec, "replace")
    else:
        text = parse_email(_header(label) + content).text_plain[0]
    if "\ufffd" in text:
        faults.add(Fault.WRONG_CHARSET)
    # An HTML parser evens out the line ends by itself.
    return text.replace("\r\n", "\n") if not is_html and "\r" in text else text


def _header(label: str) -> bytes:
    """The parser has the WHATWG's decoders, but applies them only to whole messages."""
    return f"Content-Type: text/plain; charset={label}\n\n".encode()


@lru_cache(maxsize=256)
def _is_standard(label: str) -> bool:
    return not parse_email(_header(label) + b"a").warnings


def _is_known(label: str) -> bool:
    return bool(label) and (_is_standard(label) or bool(_python_codec(label)))


@lru_cache(maxsize=256)
def _python_codec(label: str) -> str | None:
    """For labels that mail programs write and the WHATWG lacks, such as cp932."""
    if _is_standard(label) and label not in _MAIL_ONLY:
        return None
    try:
        name = codecs.lookup(label).name
    except LookupError:
        return None
    return name if _PYTHON_CHARSET.fullmatch(name) else None


def _label_in_meta(content: bytes) -> str:
    for meta in LexborHTMLParser(content[:_META_BYTES].decode("latin-1")).tags("meta"):
        values = {name: value or "" for name, value in meta.attributes.items()}
        is_type = values.get("http-equiv", "").strip().lower() == "content-type"
        label = label_in(f"charset={values.get('charset', '')}")
        if _is_known(label := label or (label_in(values.get("content", "")) if is_type else "")):
            # The tag was legible as ASCII, so the page cannot be in UTF-16.
            return "utf-8" if label.startswith(("utf-16", "unicode", "ucs-2")) else label
    return ""
