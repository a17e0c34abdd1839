import pytest

from hamkeep.daemon.report.counting import Outcome, outcome_of, tally
from tests.report.stored import MOVED, NOW, judged

DRY = {"verdict": "spam", "dry_run": True}
JUNKED = {"correction": "junked", "place": "junk"}
RESCUED = {"correction": "rescued", "place": "delivered"}
BINNED = {"deleted_at": NOW, "trashed": True}
CASES = {
    "flagged in Junk": (MOVED | {"correction": "kept"}, Outcome.WRONGLY_MOVED),
    "found out of Junk": (MOVED | {"place": "filed"}, Outcome.WRONGLY_MOVED),
    "in and out of Junk": (MOVED | {"place": "unclear"}, Outcome.UNDECIDED),
    "taken back, then junked": (MOVED | JUNKED, Outcome.CAUGHT),
    "left, then moved by a preview": (MOVED | {"verdict": "ham"}, Outcome.MISSED),
    "rescued from a preview": (MOVED | {"verdict": "ham"} | RESCUED, Outcome.WRONGLY_MOVED),
    "put in a honeypot": ({"correction": "trapped", "place": "junk"}, Outcome.MISSED),
    "unsure and left": ({"verdict": "unsure"}, Outcome.LEFT),
    "in the unsure folder": ({"verdict": "unsure", "place": "unsure"}, Outcome.UNDECIDED),
    "from unsure to Junk": ({"verdict": "unsure"} | JUNKED, Outcome.MISSED),
    "from unsure to the inbox": ({"verdict": "unsure"} | RESCUED, Outcome.LEFT),
    "held": ({"verdict": "spam"}, Outcome.HELD),
    "held and junked": ({"verdict": "spam"} | JUNKED, Outcome.MISSED),
    "held and answered": ({"verdict": "spam", "correction": "kept"}, Outcome.LEFT),
    "dry run, ignored": (DRY, Outcome.CAUGHT),
    "dry run, read and deleted": (DRY | BINNED | {"read": True}, Outcome.CAUGHT),
    "dry run, filed": (DRY | {"place": "filed"}, Outcome.WRONGLY_MOVED),
    "dry run, answered": (DRY | {"correction": "kept"}, Outcome.WRONGLY_MOVED),
    "deleted unread": (BINNED, Outcome.LEFT),
}


@pytest.mark.parametrize(("facts", "expected"), CASES.values(), ids=CASES)
def test_what_each_history_counts_as(facts, expected):
    assert outcome_of(judged(**facts)) is expected


def test_deleted_unread_is_a_miss_for_those_who_say_so():
    assert outcome_of(judged(**BINNED), learn_from_trash=True) is Outcome.MISSED
    assert outcome_of(judged(**BINNED, read=True), learn_from_trash=True) is Outcome.LEFT


def test_only_judged_new_mail_counts():
    others = [judged(**MOVED, origin=origin) for origin in ("history", "provider", "own")]
    assert tally([*others, judged(judged_at=None)], 0, NOW).judged == 0


def test_a_message_on_the_edge_counts_in_one_week():
    records = [judged(judged_at=NOW)]
    assert [tally(records, *span).judged for span in ((0, NOW), (NOW, NOW + 1))] == [1, 0]
