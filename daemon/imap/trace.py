"""A record of the IMAP dialogue that is safe to publish.

Only the protocol's own words, numbers and punctuation are kept. Each other word or quoted string
becomes a label such as `x7`, the same one each time. Logins and message contents are left out.
"""

import re
from typing import TextIO

_PROTOCOL = """
    ACL ALERT ALL APPEND APPENDLIMIT APPENDUID ARCHIVE AUTH AUTHENTICATE AUTHENTICATIONFAILED BAD
    BINARY BODY BODYSTRUCTURE BYE CANNOT CAPABILITY CHILDREN CLIENTBUG CLOSED COMPRESS CONDSTORE
    COPY COPYUID CORRUPTION CREATE DEFLATE DONE ENABLE ENABLED ESEARCH EXAMINE EXISTS EXPUNGE
    EXPUNGEISSUED EXT EXTENDED FETCH FLAGS GETQUOTAROOT GM HEADER HIGHESTMODSEQ ID IDLE IMAP IMAP4
    IMAP4REV1 IMAP4REV2 INBOX INTERNALDATE INUSE LIMIT LIST LITERAL LOGIN LOGINDISABLED LOGOUT
    MESSAGE MESSAGELIMIT MESSAGES MIME MODSEQ MOVE MYRIGHTS NAMESPACE NIL NO NOMODSEQ NONEXISTENT
    NOOP NOPERM OAUTHBEARER OBJECTID OK ONLY OVERQUOTA PARSE PEEK PERMANENTFLAGS PLAIN PREAUTH
    QRESYNC QUOTA QUOTAROOT READ RECENT RFC822 SASL SAVEDATE SEARCH SELECT SERVERBUG SILENT SIZE
    SPECIAL STARTTLS STATUS STORAGE STORE TAG TEXT THROTTLED TRYCREATE UID UIDNEXT UIDNOTSTICKY
    UIDONLY UIDPLUS UIDVALIDITY UNAVAILABLE UNSEEN UNSELECT USE WRITE XOAUTH2
    ANSWERED DELETED DRAFT DRAFTS FLAGGED HASCHILDREN HASNOCHILDREN IMPORTANT JUNK MARKED
    NOINFERIORS NOSELECT NOTJUNK SEEN SENT SPAM TRASH UNMARKED
"""
# Enough of a server's English to tell one refusal from another.
_PROSE = """
    AGAIN ALLOWED ARGUMENT ARGUMENTS AUTHENTICATED AUTHENTICATION BACKOFF BANDWIDTH BE BUSY BUT
    COMMAND COMPLETED CONNECTED CONNECTION CONNECTIONS COULD CREDENTIALS DENIED DISABLED DOES ERROR
    EXCEEDED EXIST FAILED FAILURE FOLDER FOUND IDLING IN INTERNAL INVALID IS LATER MAILBOX MANY
    MILLISECONDS NOT PERMISSION RATE READY REQUEST SERVER STATE SUCCESS SUCH SUGGESTED SUPPORTED
    SYNTAX TEMPORARY TIME TOO TRY UNKNOWN UNSUPPORTED USER
    HAMKEEP NAME VENDOR VERSION COURIER CYRUS DOVECOT EXCHANGE GIMAP MICROSOFT STALWART ZIMBRA
"""
_KEPT_WORDS = frozenset((_PROTOCOL + _PROSE).split())
# A quoted string, anything with an @ in it, a dotted name or address, or a plain word.
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[^\s"(<@]*+@[^\s")>]*|\w+(?:\.\w+)*|[^ -~]')
_DATE_OR_DELIMITER = re.compile(r'"([ \d]?\d-\w{3}-\d{4} [\d:]{8} [-+]\d{4}|\W{0,2})"')
_LOGIN = re.compile(r"(\S+ (?:LOGIN|AUTHENTICATE \S+))\s.*", re.IGNORECASE | re.DOTALL)
_NUMBERS_OF_THE_PROTOCOL = re.compile(r"\d+|0\.\d+")
_TAG = re.compile(r"[A-P]{4}\d+")


class Trace:
    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._labels: dict[str, str] = {}
        self._secrets: set[str] = set()

    def hide(self, *secrets: str) -> None:
        """For a server that repeats a login which looks like protocol, such as "123456"."""
        self._secrets.update(filter(None, secrets))

    def note(self, text: str) -> None:
        """`text` is written as it is."""
        print(f"# {text}", file=self._file)

    def sent(self, data: bytes, *, is_command: bool) -> None:
        if is_command or data == b"DONE\r\n":
            self._write("C:", _LOGIN.sub(r"\1 ...", data.decode(errors="replace")))
        elif data.strip():
            self.note("a login or a message is left out")

    def received(self, line: bytes, *, may_be_mail: bool) -> None:
        if may_be_mail:
            self.left_out(len(line))
        else:
            self._write("S:", line.decode(errors="replace"))

    def left_out(self, size: int) -> None:
        self.note(f"{size} bytes are left out")

    def _write(self, side: str, line: str) -> None:
        line = line.removesuffix("\r\n")
        for secret in sorted(self._secrets, key=len, reverse=True):
            line = re.sub(rf"(?<![\w\\]){re.escape(secret)}(?!\w)", "hidden", line)
        print(side, _TOKEN.sub(self._mask, line), file=self._file)

    def _mask(self, match: re.Match[str]) -> str:
        token = match[0]
        words = token.strip('"').upper().split(".")
        if (
            _KEPT_WORDS.issuperset(words)
            or _NUMBERS_OF_THE_PROTOCOL.fullmatch(token)
            or (match.start() == 0 and _TAG.fullmatch(token))
            or _DATE_OR_DELIMITER.fullmatch(token)
        ):
            return token
        if token in "\r\n\t":
            return repr(token)[1:-1]
        label = self._labels.setdefault(token.strip('"'), f"x{len(self._labels) + 1}")
        return f'"{label}"' if token.startswith('"') else label
