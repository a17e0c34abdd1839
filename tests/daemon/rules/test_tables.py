"""The pure rules, case by case."""

import pytest

from hamkeep.daemon.records.folders import Change, Copy, Flags, FolderStatus, MessageInfo
from hamkeep.daemon.records.messages import BeforeMove, Record
from hamkeep.daemon.records.senders import PastMessage
from hamkeep.daemon.records.times import DAY, WEEK
from hamkeep.daemon.rules import brake, transitions
from hamkeep.daemon.rules.labels import Labeller
from hamkeep.daemon.rules.mass_moves import check_mass_move
from hamkeep.daemon.rules.new_mail import fresh_uids, perhaps_moved_uids
from hamkeep.daemon.rules.sender_history import Past, SenderHistory, Standing, sender_history
from hamkeep.trainer.checks.forgery import Route

NOW = 1000 * DAY
ADDRESS = "news@shop.example"
PASSES = Route(authenticated=True, relay="shop.example", net="192.0")
FAILS = Route(has_failed=True, relay="botnet.example", net="203.0")


def record(**facts):
    return Record(1, b"", 100, NOW - 2 * WEEK, NOW - 2 * WEEK, ADDRESS)._replace(**facts)


def copy(role, **facts):
    usual = Copy(role, 1, role, NOW - 2 * WEEK, 100, *[False] * 4, 2, NOW, NOW - 30, True, False)
    return usual._replace(**facts)


@pytest.mark.parametrize(
    ("place", "seen_as", "expected"),
    [
        (None, copy("filtered", fresh=True), ("delivered", None, "pending")),
        (None, copy("filtered", fresh=True, perhaps_moved=True), ("delivered", None, "done")),
        (None, copy("filtered"), ("delivered", None, "done")),
        (None, copy("junk", fresh=True), ("junk", None, "pending")),
        (None, copy("junk", fresh=True, seen=True), ("junk", None, "done")),
        (None, copy("junk"), ("junk", "junked", "done")),
        (None, copy("honeypot"), ("junk", "trapped", "done")),
        ("delivered", copy("junk"), ("junk", "junked", "done")),
        ("delivered", copy("junk", arrived=False), ("junk", None, "done")),
        ("delivered", copy("ordinary"), ("filed", None, "done")),
        ("delivered", copy("filtered", flagged=True), ("delivered", "kept", "done")),
        ("junk", copy("filtered"), ("delivered", "rescued", "done")),
        ("junk", copy("archive"), ("filed", "rescued", "done")),
        ("junk", copy("archive", arrived=False), ("unclear", None, "done")),
        ("junk", copy("trash"), ("junk", None, "done")),
    ],
)
def test_what_a_sighting_means(place, seen_as, expected):
    after = transitions.after_sighting(record(place=place), seen_as, [], watching_since=0)
    assert (after.place, after.correction, after.stage) == expected


@pytest.mark.parametrize(("read", "place"), [(True, "filed"), (False, "delivered")])
def test_mail_left_only_in_all_mail_is_filed_if_it_was_read(read, place):
    before = record(place="delivered", read=read)
    assert transitions.after_loss(before, copy("filtered"), [copy("all")], NOW).place == place


WAS_FILED = BeforeMove(NOW, "filed", None, None, None)
PROVIDER_JUNKED = {"place": "junk", "origin": "provider", "score": -0.1}
MASS_JUNKED = {"place": "junk", "correction": "junked", "before_move": WAS_FILED}


@pytest.mark.parametrize(
    ("facts", "standing", "label"),
    [
        ({"place": "delivered"}, "stranger", None),
        ({"place": "delivered"}, "regular", "ham presumed"),
        ({"place": "delivered", "received_at": NOW - DAY}, "regular", None),
        ({"place": "delivered", "read": True}, "stranger", "ham presumed"),
        ({"place": "delivered", "read": True, "marked_junk": True}, "regular", None),
        ({"place": "delivered", "read": True, "deleted_at": NOW}, "regular", None),
        ({"place": "delivered", "read": True, "origin": "own"}, "stranger", None),
        ({"place": "filed"}, "stranger", "ham presumed"),
        ({"place": "junk"}, "stranger", "spam presumed"),
        ({"place": "junk"}, "correspondent", None),
        ({"place": "junk", "score": -1}, "stranger", None),
        (PROVIDER_JUNKED, "stranger", "spam presumed"),
        (PROVIDER_JUNKED | {"read": True}, "stranger", None),
        (PROVIDER_JUNKED | {"route": PASSES}, "stranger", None),
        (PROVIDER_JUNKED | {"route": PASSES, "score": 0.1}, "stranger", "spam presumed"),
        ({"place": "junk", "moved_at": NOW - DAY}, "stranger", None),
        ({"place": "junk", "moved_at": NOW - WEEK}, "stranger", "spam own_verdict"),
        ({"place": "junk", "correction": "junked"}, "regular", "spam confirmed"),
        ({"place": "delivered", "correction": "rescued"}, "stranger", "ham confirmed"),
        ({"place": "delivered", "correction": "taken_back", "read": True}, "stranger", None),
        (MASS_JUNKED | {"mass_move": "agreed"}, "stranger", "spam presumed"),
        (MASS_JUNKED | {"mass_move": "unsure"}, "stranger", None),
        (MASS_JUNKED | {"mass_move": "disputed"}, "stranger", "ham presumed"),
    ],
)
def test_labels(facts, standing, label):
    labeller = Labeller(NOW, {}, lambda _: SenderHistory(Standing(standing)))
    found = [
        f"{'spam' if each.is_spam else 'ham'} {each.source.value}"
        for _, each in labeller.label_all([record(**facts)])
    ]
    assert found == ([label] if label else [])


@pytest.mark.parametrize(
    ("place", "score", "was_learned", "outcome"),
    [
        ("junk", 0.3, False, "agreed"),
        ("junk", 0.3, True, "unsure"),
        ("junk", 0.9, True, "agreed"),
        ("junk", -0.3, False, "disputed"),
        ("filed", -0.3, False, "agreed"),
        ("filed", -0.3, True, "unsure"),
        ("filed", -0.9, True, "agreed"),
        ("filed", 0.3, True, "unsure"),
        ("filed", 0.9, True, "disputed"),
    ],
)
def test_the_models_word_on_a_mass_move(place, score, was_learned, outcome):
    moved = record(place=place)
    learned = [moved.id] * was_learned
    assert check_mass_move([moved], {moved.id: score}, 0.6, learned) == {moved.id: outcome}


def past(fate, days_ago, route=PASSES, sender=ADDRESS, **facts):
    at = NOW - days_ago * DAY
    return PastMessage(sender, fate, route, at, corrected_at=at, **facts)


KEPT = [past("kept", days) for days in (30, 20, 10)]
OTHERS = [past("kept", days, sender="orders@shop.example") for days in (30, 20, 10)]


@pytest.mark.parametrize(
    ("own", "group", "standing"),
    [
        (Past(), Past(), "stranger"),
        (Past(written_at=NOW - DAY), Past(), "correspondent"),
        (Past([past("rescued", 5)]), Past(), "correspondent"),
        (Past([past("junked", 1)], NOW - 2 * DAY), Past(), "stranger"),
        (Past([past("junked", 3)], NOW - 2 * DAY), Past(), "correspondent"),
        (Past(KEPT), Past(), "regular"),
        (Past(KEPT[:2]), Past(), "stranger"),
        (Past([past("kept", 1, looks_like_spam=True)] * 9), Past(), "stranger"),
        (Past([*KEPT, past("junked", 5)]), Past(), "stranger"),
        (Past([*KEPT, past("junked", 40)]), Past(), "regular"),
        (Past([*KEPT, past("junked", 5, FAILS)]), Past(), "regular"),
        (Past([*KEPT, past("found_in_junk", 5)]), Past(), "regular"),
        (Past([past("junked", 5), past("junked", 4)]), Past(), "unwanted"),
        (Past([past("mass_junked", 5)] * 2), Past(), "stranger"),
        (Past([past("junked", 5, FAILS)] * 2), Past(), "stranger"),
        (Past([past("junked", 5), past("junked", 4), past("kept", 9)]), Past(), "stranger"),
        (Past(), Past(OTHERS), "regular"),
        (Past(), Past(written_at=NOW), "correspondent"),
        (Past(), Past([*OTHERS, past("junked", 50, sender="ads@shop.example")]), "stranger"),
    ],
)
def test_a_senders_standing(own, group, standing):
    assert sender_history(ADDRESS, PASSES, own, group).standing == standing


def change(role, found=(), unseen=0, **facts):
    first = 1000 if role == "junk" else 1
    infos = dict(enumerate(found, first))
    issued = range(first, first + len(found) + unseen)
    status = FolderStatus(1, issued.stop, 0, None)
    return Change(role, role, status, found=infos, issued=issued, unseen=unseen, **facts)


def info(seconds_ago, read=False, saved_ago=None):
    saved_at = None if saved_ago is None else NOW - saved_ago
    return MessageInfo(NOW - seconds_ago, 100, Flags(read, False, False), saved_at)


@pytest.mark.parametrize(
    ("found", "last_poll", "is_fresh"),
    [
        (change("filtered", [info(5)]), NOW - 30, True),
        (change("filtered", [info(5)]), None, False),
        (change("filtered", [info(3 * DAY)]), NOW - 30, False),
        (change("filtered", [info(3 * DAY)]), NOW - 4 * DAY, True),
        (change("filtered", [info(600)], from_scratch=True), NOW - 30, False),
        (change("ordinary", [info(5)]), NOW - 30, False),
    ],
)
def test_which_mail_is_new(found, last_poll, is_fresh):
    assert bool(fresh_uids(found, last_poll)) == is_fresh


@pytest.mark.parametrize(
    ("target", "source", "spared"),
    [
        (change("filtered", [info(20)]), change("junk"), False),
        (change("filtered", [info(20)]), change("junk", unseen=1), True),
        (change("filtered", [info(20, saved_ago=20)]), change("junk", unseen=1), False),
        (change("filtered", [info(20, saved_ago=2)]), change("junk", [info(5)], 1), True),
        (change("filtered", [info(20)]), change("junk", [info(5)], 9), False),
        (change("filtered", [info(900)], 9), change("junk", [info(5)], 9), False),
        (change("filtered", [info(20, read=True)], 9), change("junk", [info(5)], 9), True),
        (change("junk", [info(1)]), change("filtered", unseen=1), True),
        (change("junk", [info(1)], 9), change("filtered", [info(5)], 9), False),
    ],
)
def test_what_a_gap_in_the_uids_spares(target, source, spared):
    assert bool(perhaps_moved_uids(target, [target, source], NOW - 30, NOW)) == spared


@pytest.mark.parametrize(
    ("batch", "before", "share_in_training", "is_surge"),
    [
        ([True] * 99, [], 0.2, False),
        ([True] * 100, [], 0.2, True),
        ([True] * 40 + [False] * 60, [], 0.2, False),
        ([True], [True] * 60 + [False] * 1000, 0.9, True),
        ([True] * 100, [True] * 900 + [False] * 100, 0.2, True),
        ([True] * 90 + [False] * 10, [True] * 900 + [False] * 100, 0.2, False),
    ],
)
def test_a_surge(batch, before, share_in_training, is_surge):
    assert brake.is_surge(batch, before, share_in_training) == is_surge


@pytest.mark.parametrize(
    ("moved", "checked", "is_broken", "is_suspect"),
    [(19, 19, False, False), (5, 20, True, True), (24, 100, False, True), (9, 100, False, False)],
)
def test_a_model_that_moves_known_good_mail(moved, checked, is_broken, is_suspect):
    verdicts = [True] * moved + [False] * (checked - moved)
    assert brake.is_broken(verdicts) == is_broken
    assert brake.is_suspect(verdicts, [False] * checked) == is_suspect
    assert not brake.is_suspect(verdicts, verdicts)
