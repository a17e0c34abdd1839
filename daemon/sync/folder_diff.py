"""Asking the server what has changed in a folder, at a cost set by the change and not its size."""

from hamkeep.daemon.imap.client import Client
from hamkeep.daemon.records import Change, Flags, Folder, FolderStatus, Role
from hamkeep.daemon.store.copies import Copies

_FIRST_WINDOW = 128
_WIDEST_WINDOW = 32_768


class FolderDiff:
    def __init__(self, client: Client, copies: Copies, now: float) -> None:
        self._client = client
        self._copies = copies
        self._now = now

    def from_scratch(self, name: str, role: Role, limit: int) -> Change:
        """The newest `limit` messages."""
        mark = self._client.open(name)
        wanted = min(limit, mark.messages)
        first = self._client.uid_at(mark.messages - wanted + 1) if wanted else mark.uidnext
        uids = self._client.uids_between(first, mark.uidnext - 1, mark.messages)
        found = self._client.message_info(uids, self._now)
        return Change(name, role, mark, from_scratch=True, found=found)

    def since(self, known: Folder, limit: int, recheck: int) -> Change | None:
        """What has happened since `known`; None if nothing has.

        Without CONDSTORE a change of flags shows in no counter, so the flags of the newest
        `recheck` messages (-1: all that are followed) are fetched again.
        """
        name, old = known.name, known.mark
        mark = self._client.mark(name)
        if mark == old and (mark.modseq or not recheck or not mark.messages):
            return None
        if self._client.selected != name:
            mark = self._client.open(name)
        if self._client.omits_uidnext and mark.uidvalidity == old.uidvalidity:
            mark = mark.following(old)
        # UIDNEXT falls when a server is restored from a backup.
        if mark.uidvalidity != old.uidvalidity or mark.uidnext < old.uidnext:
            return self.from_scratch(name, known.role, limit)
        issued = range(old.uidnext, mark.uidnext)
        uids = self._client.uids_between(issued.start, issued.stop - 1, mark.messages)
        is_filtered = known.role == "filtered"
        wanted = uids if is_filtered else uids[-limit:]
        change = Change(
            name,
            known.role,
            mark,
            found=self._client.message_info(wanted, self._now, with_save_dates=is_filtered),
            flags=self._changed_flags(known, mark, recheck),
            vanished=self._vanished(known, mark, old.messages + len(uids) - mark.messages),
            issued=issued,
            unseen=len(issued) - len(uids),
        )
        return change if mark != old or change.flags or change.vanished else None

    def _changed_flags(self, known: Folder, mark: FolderStatus, recheck: int) -> dict[int, Flags]:
        name, old = known.name, known.mark
        uids = None
        if mark.modseq and old.modseq:
            oldest = self._copies.oldest_uid(name)
            if oldest is None or mark.modseq == old.modseq:
                return {}
            uids = self._client.uids_changed_since(old.modseq, oldest, old.uidnext - 1)
        if uids is None:
            uids = self._copies.uids_below(name, old.uidnext, recheck)
        followed = {uid: copy.flags for uid in uids if (copy := self._copies.get(name, uid))}
        flags = self._client.available_flags(list(followed))
        return {uid: now for uid, now in flags.items() if now != followed[uid]}

    def _vanished(self, known: Folder, mark: FolderStatus, missing: int) -> list[int]:
        """Search back from the newest, as recent mail moves most, until the count adds up."""
        vanished: list[int] = []
        below, window = known.mark.uidnext, _FIRST_WINDOW
        while len(vanished) < missing:
            followed = self._copies.uids_below(known.name, below, window)
            if not followed:
                break
            present = set(self._client.uids_between(followed[-1], followed[0], mark.messages))
            vanished += [uid for uid in followed if uid not in present]
            below, window = followed[-1], min(window * 4, _WIDEST_WINDOW)
        return vanished
