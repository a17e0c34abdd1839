"""Yahoo shows only a folder's newest messages, and fills that view up from the older ones."""

import re

from tests.support.user import User

SHOWN = 35


def show_only_the_newest(proxy, user, folder):
    def edit(link, line, literal):
        if line.startswith(f"* STATUS {folder}".encode()):
            return re.sub(rb"MESSAGES \d+", b"MESSAGES %d" % SHOWN, line), literal
        if link.folder != folder or not re.match(rb"\* (SEARCH|\d+ (EXISTS|FETCH .*FLAGS))", line):
            return line, literal
        user.imap.select_folder(folder, readonly=True)
        shown = {b"%d" % uid for uid in sorted(user.imap.search())[-SHOWN:]}
        if b"EXISTS" in line:
            return b"* %d EXISTS\r\n" % SHOWN, b""
        if b"SEARCH" in line:
            return b" ".join([b"* SEARCH", *shown.intersection(line.split())]) + b"\r\n", b""
        return line * (re.search(rb"UID (\d+)", line)[1] in shown), b""

    proxy.rewrite(rb" (CONDSTORE|IDLE)\b", b"")
    proxy.edit(edit)


def test_mail_that_enters_or_leaves_the_view_is_no_correction(blank, start_proxy):
    user, proxy = blank.fill().user, start_proxy(blank.user.server)
    show_only_the_newest(proxy, User(user.server, user.username, user.password), "Junk")
    blank.configure({"port": proxy.port})
    filled_in, pushed_out = blank.old_spam[-SHOWN - 1], blank.old_spam[-SHOWN]
    blank.run().user.delete(blank.old_spam[-1], "Junk")
    assert blank.run().record(blank.old_spam[-1]).deleted_at
    moved = [blank.moved_spam() for _ in range(2)]
    assert (blank.corrections(), blank.record(filled_in)) == ([], None)
    assert blank.label(pushed_out) == "spam presumed"
    user.move(moved[0], "Junk", "INBOX")
    assert blank.run().corrections() == ["rescued"]
    assert (blank.label(pushed_out), blank.status()["problems"]) == ("spam presumed", [])
