"""Reading the queued copies a batch at a time, and finding out which message each one is."""

import sqlite3
from collections.abc import Sequence
from itertools import accumulate, takewhile
from logging import Logger

from hamkeep.config.errors import HamkeepError
from hamkeep.config.text import printable
from hamkeep.daemon.imap.client import UIDS_PER_COMMAND, Client
from hamkeep.daemon.imap.errors import (
    ConnectionLost,
    DownloadBrokeOff,
    MailboxUnreachable,
    Throttled,
)
from hamkeep.daemon.records.folders import Copy
from hamkeep.daemon.records.times import DAY, MINUTE, Clock
from hamkeep.daemon.rules.downloads import is_error_notice, is_the_message
from hamkeep.daemon.rules.fingerprint import header_digest
from hamkeep.daemon.store import Store
from hamkeep.daemon.store.metadata import DailyDownload
from hamkeep.daemon.sync.downloader import SMALL_MESSAGE_BYTES, Downloader, Downloads
from hamkeep.daemon.sync.gaps import Abridged
from hamkeep.daemon.sync.identify import register_all, register_sent
from hamkeep.daemon.sync.recorder import Recorder
from hamkeep.trainer.mail.limits import in_groups

# New mail waits for a batch of history to end, so those are smaller.
_BATCH_OF_ARRIVALS, _BATCH_OF_HISTORY = UIDS_PER_COMMAND, 200
_BATCH_BYTES = 4 * 1024 * 1024
_PARSED_BYTES = 512 * 1024  # At a time, since Python keeps much of the memory that it once needed.
# Gmail locks an account that downloads about 2,500 MB in a day, and the user's clients need some.
_HISTORY_BYTES_A_DAY = 1000 * 1024 * 1024
_PROMPT_ATTEMPTS = 5
_HEADER_BYTES = 256 * 1024


class Fetcher:
    def __init__(
        self,
        store: Store,
        client: Client,
        recorder: Recorder,
        log: Logger,
        clock: Clock,
        *,
        own_addresses: frozenset[str],
    ) -> None:
        self._store = store
        self._log = log
        self._clock = clock
        self._own_addresses = own_addresses
        self._client = client
        self._recorder = recorder
        self._downloader = Downloader(client, store.metadata, clock)

    def take_arrivals(self) -> bool:
        """Returns whether there were any."""
        batch = _trim(self._store.copies.next_arrivals(self._clock(), _BATCH_OF_ARRIVALS))
        if batch:
            self._take(batch)
        return bool(batch)

    def retry_new_mail(self) -> None:
        """Try unreadable new mail again now, and not only when its turn comes."""
        for copy in self._store.copies.unreadable_new_mail(since=self._clock() - DAY):
            if copy.attempts < _PROMPT_ATTEMPTS:
                self._store.copies.update(copy, copy._replace(retry_at=0))

    def take_history(self) -> bool:
        """Returns whether there was any, within the day's allowance."""
        now = self._clock()
        batch = _trim(self._store.copies.next_history(now, _BATCH_OF_HISTORY))
        day, spent = self._store.metadata.history_download
        spent = spent if day == now // DAY else 0
        if not batch or spent >= _HISTORY_BYTES_A_DAY:
            return False
        self._store.metadata.history_download = DailyDownload(now // DAY, spent + self._take(batch))
        return True

    def _take(self, batch: Sequence[Copy]) -> int:
        """Returns the number of bytes downloaded."""
        try:
            known, downloaded = self._download(batch)
            taken = [copy for copy in batch if copy.uid in known or copy.uid in downloaded]
            missing = self._record(taken, known, downloaded) if taken else []
            still_there = self._client.available_flags([copy.uid for copy in missing])
        except (Throttled, MailboxUnreachable, sqlite3.Error, OSError):
            raise  # No message is to blame.
        except ConnectionLost as error:
            # Some servers hang up on a message that they cannot read.
            self._put_off(batch, "the server breaks off while sending it")
            folder = printable(batch[0].folder)
            raise DownloadBrokeOff(f"the server broke off a download from {folder}") from error
        except HamkeepError as error:
            self._put_off(batch, printable(str(error)))
            return 0
        except Exception as error:
            # One message that trips a fault in hamkeep must not stop the others.
            if batch[0].attempts == 1:
                self._log.error("a fault in hamkeep itself", exc_info=error)
            self._put_off(batch, f"a fault in hamkeep itself ({type(error).__name__})")
            return 0
        for copy in missing:
            # One that has just been moved is no trouble: the next poll finds where it went.
            cause = "the server does not send its content" if copy.uid in still_there else None
            self._put_off([copy], cause)
        return sum(len(piece) for each in downloaded.values() if each for piece in each.pieces)

    def _record(
        self, batch: Sequence[Copy], known: dict[int, int], downloaded: Downloads
    ) -> list[Copy]:
        """Returns the copies that the server left out, or sent something else for."""
        missing = []
        with self._store.transaction():
            for group in in_groups(batch, lambda copy: copy.size, _PARSED_BYTES):
                raws = {c: each.filled() for c in group if (each := downloaded.get(c.uid))}
                mail = {copy: raw for copy, raw in raws.items() if is_the_message(raw, copy)}
                numbers = known | self._register(mail)
                for copy in group:
                    if number := numbers.get(copy.uid):
                        self._recorder.record_sighting(copy, self._store.messages.get(number))
                    elif copy in mail or (copy in raws and _is_no_mail(raws[copy], copy)):
                        self._store.copies.remove(copy)
                    else:
                        missing.append(copy)
            self._recorder.record_mass_moves(batch[0].found_at)
        return missing

    def _download(self, batch: Sequence[Copy]) -> tuple[dict[int, int], Downloads]:
        """By UID: the messages known by date, size and header, and the content of the others."""
        folder = batch[0].folder
        if self._client.selected != folder:
            expected = self._store.folders.uidvalidity(folder)
            if self._client.open(folder).uidvalidity != expected:
                raise ConnectionLost(f"the server renumbered {printable(folder)}")
        if batch[0].role == "sent":
            found = self._client.headers([copy.uid for copy in batch], _HEADER_BYTES)
            return {}, {c.uid: Abridged([found[c.uid]]) if c.uid in found else None for c in batch}
        alike = {copy.uid: copy for copy in batch if self._store.messages.may_hold(copy)}
        known = {}
        for uid, header in self._client.headers(list(alike), _HEADER_BYTES).items():
            same = self._store.messages.with_header(alike[uid], header_digest(header))
            if len(same) == 1:
                known[uid] = same[0].id
        unknown = [copy for copy in batch if copy.uid not in known]
        return known, self._downloader.download(unknown, _BATCH_BYTES)

    def _register(self, mail: dict[Copy, bytes]) -> dict[int, int]:
        """By UID, the number of each record. Mail in Sent gets none, and is not followed."""
        for copy, raw in mail.items():
            if copy.role == "sent":
                register_sent(self._store, copy, raw, self._own_addresses)
        received = {copy: raw for copy, raw in mail.items() if copy.role != "sent"}
        return register_all(self._store, received, self._own_addresses, self._log)

    def _put_off(self, copies: Sequence[Copy], cause: str | None) -> None:
        """Try each again alone, at once; after that, whenever its time of waiting has doubled."""
        now = self._clock()
        for copy in copies:
            delay = min(DAY, max(MINUTE, now - copy.found_at)) if copy.attempts else 0
            later = copy._replace(attempts=copy.attempts + 1, retry_at=now + delay)
            self._store.copies.update(copy, later)
            if cause is not None and copy.attempts == 1:
                text = f"cannot read message {copy.uid} of {printable(copy.folder)}: {cause}"
                self._log.warning("%s. It stays where it is.", text)
                self._store.incidents.note("unreadable", text, now, now)


def _is_no_mail(raw: bytes, copy: Copy) -> bool:
    """Such as an appointment or a contact."""
    return is_error_notice(raw) and copy.role not in ("filtered", "junk")


def _trim(copies: Sequence[Copy]) -> Sequence[Copy]:
    """As many as may fit one batch. One that has failed before goes alone."""
    untried = list(takewhile(lambda copy: copy.attempts == 0, copies))
    totals = accumulate(min(copy.size, SMALL_MESSAGE_BYTES) for copy in untried)
    return copies[: max(1, sum(total <= _BATCH_BYTES for total in totals))]
