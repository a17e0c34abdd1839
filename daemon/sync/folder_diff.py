"""Asking the server what has changed in a folder, at a cost set by the change and not its size."""

from collections.abc import Sequence

from hamkeep.config.text import printable
from hamkeep.daemon.imap.client import Client
from hamkeep.daemon.imap.errors import CommandRefused
from hamkeep.daemon.records.folders import (
    Change,
    Flags,
    Folder,
    FolderStatus,
    LateMail,
    Role,
    UidGap,
)
from hamkeep.daemon.rules import late_mail
from hamkeep.daemon.store.copies import Copies

_FIRST_WINDOW = 128
_WIDEST_WINDOW = 32_768
# If the server describes none of more than this many messages, the fault is not with a message.
_FEW_MESSAGES = 3
# How many of the newest messages' flags show whether a server's MODSEQ can be believed.
_SPOT_CHECK = 25
EVERY_MESSAGE = -1


class FolderDiff:
    """For one poll. It keeps `late`, the mail that folders have yet to show, up to date."""

    def __init__(
        self, client: Client, copies: Copies, late: dict[str, LateMail], now: float
    ) -> None:
        self._client = client
        self._copies = copies
        self._late = late
        self._now = now

    def from_scratch(self, name: str, role: Role, limit: int) -> Change:
        """The newest `limit` messages."""
        status = self._client.open(name)
        wanted = min(limit, status.messages)
        first = self._client.uid_at(status.messages - wanted + 1) if wanted else status.uidnext
        uids = self._client.uids_between(first, status.uidnext - 1, status.messages)
        found = self._client.message_info(uids, self._now)
        if wanted > _FEW_MESSAGES and not found:
            raise CommandRefused(f"the server shows none of the messages in {printable(name)}")
        self._late.pop(name, None)
        return Change(name, role, status, from_scratch=True, found=found)

    def since(self, known: Folder, limit: int, recheck: int) -> Change | None:
        """What has happened since `known`; None if nothing has.

        Without CONDSTORE a change of flags shows in no counter, so the flags of the newest
        `recheck` messages (or of EVERY_MESSAGE that is followed) are fetched again.
        """
        name, old = known.name, known.status
        status = self._client.status(name)
        if status == old and not self._needs_opening(known, recheck):
            return None
        if self._client.selected != name:
            status = self._client.open(name)
        if self._client.omits_uidnext and status.uidvalidity == old.uidvalidity:
            status = status.following(old)
        # UIDNEXT falls when a server is restored from a backup.
        if status.uidvalidity != old.uidvalidity or status.uidnext < old.uidnext:
            return self.from_scratch(name, known.role, limit)
        change = self._compare(known, status, limit, recheck)
        return change if status != old or change.found or change.flags or change.vanished else None

    def _needs_opening(self, known: Folder, recheck: int) -> bool:
        """Whether a folder whose counters stand still may have changed all the same."""
        late = self._late.get(known.name, LateMail())
        if late.missing or (late.gaps and known.role == "filtered"):
            return True
        if known.status.modseq:
            return _is_spot_checked(known, recheck)
        return bool(recheck and known.status.messages)

    def _compare(self, known: Folder, status: FolderStatus, limit: int, recheck: int) -> Change:
        name, old, is_filtered = known.name, known.status, known.role == "filtered"
        late = self._late.get(name, LateMail())
        issued = range(old.uidnext, status.uidnext)
        uids = self._client.uids_between(issued.start, issued.stop - 1, status.messages)
        wanted = uids if is_filtered else uids[-limit:]
        needs_dates = is_filtered or known.role == "junk"
        found = self._client.message_info(wanted, self._now, with_save_dates=needs_dates)
        # Asked for apart, so that a message that the server keeps refusing holds up no new mail.
        overdue = self._unknown_in(late.gaps, name, status)
        found |= self._client.message_info(overdue, self._now)
        withheld = {*wanted, *overdue} - found.keys()
        came_late = len(found.keys() & overdue)

        flags, unanswered = self._changed_flags(known, status, recheck)
        left = old.messages + len(uids) + came_late - status.messages
        # Yahoo shows only the newest messages and fills up from older ones, so its count can
        # stand still while messages leave.
        vanished = self._vanished(known, status, max(left, unanswered))

        if known.role != "sent":  # Its messages are not followed, so all would seem to be late.
            shown = set(uids) - withheld
            surplus = len(uids) - len(shown) - left + min(len(vanished), max(left, 0))
            gaps = late_mail.gaps_in(issued, shown, self._now)
            self._late[name] = late_mail.after_search(
                late, gaps, overdue, withheld=len(withheld), surplus=surplus, now=self._now
            )
        return Change(
            name,
            known.role,
            status,
            found=found,
            flags=flags,
            vanished=vanished,
            issued=issued,
            unseen=len(issued) - len(uids),
        )

    def _unknown_in(self, gaps: Sequence[UidGap], name: str, status: FolderStatus) -> list[int]:
        if not gaps:
            return []
        uids = self._client.uids_between(gaps[0].first, gaps[-1].last, status.messages)
        in_gaps = (uid for uid in uids if late_mail.is_in_gap(uid, gaps))
        return [uid for uid in in_gaps if self._copies.get(name, uid) is None]

    def _changed_flags(
        self, known: Folder, status: FolderStatus, recheck: int
    ) -> tuple[dict[int, Flags], int]:
        """Also returns how many of the messages asked about the server did not answer for."""
        name, old = known.name, known.status
        uids, is_spot_check = None, False
        if status.modseq and old.modseq:
            if status.modseq != old.modseq and (oldest := self._copies.oldest_uid(name)):
                uids = self._client.uids_changed_since(old.modseq, oldest, old.uidnext - 1)
            else:
                is_spot_check = _is_spot_checked(known, recheck)
                uids = self._copies.uids_below(name, old.uidnext, _SPOT_CHECK * is_spot_check)
        if uids is None:
            uids = self._copies.uids_below(name, old.uidnext, recheck)
        followed = {uid: copy.flags for uid in uids if (copy := self._copies.get(name, uid))}
        flags = self._client.available_flags(list(followed))
        changed = {uid: now for uid, now in flags.items() if now != followed[uid]}
        if is_spot_check and changed and self._client.open(name).modseq == status.modseq:
            self._client.extensions.give_up("CONDSTORE", "flags changed, and MODSEQ stood still")
            return self._changed_flags(known, status._replace(modseq=None), recheck)
        return changed, len(followed) - len(flags)

    def _vanished(self, known: Folder, status: FolderStatus, expected: int) -> list[int]:
        """Search back from the newest, as recent mail moves most, until the count adds up."""
        vanished: list[int] = []
        below, window = known.status.uidnext, _FIRST_WINDOW
        while len(vanished) < expected:
            followed = self._copies.uids_below(known.name, below, window)
            if not followed:
                break
            present = set(self._client.uids_between(followed[-1], followed[0], status.messages))
            absent = [uid for uid in followed if uid not in present]
            # An incomplete answer to one search must not make messages vanish.
            if len(vanished) + len(absent) > expected:
                absent = sorted(set(absent) - self._client.available_flags(absent).keys())
            vanished += absent
            below, window = followed[-1], min(window * 4, _WIDEST_WINDOW)
        return vanished


def _is_spot_checked(known: Folder, recheck: int) -> bool:
    return recheck == EVERY_MESSAGE and known.role == "filtered"
