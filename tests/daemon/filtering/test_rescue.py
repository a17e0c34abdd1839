"""Good mail comes back from the provider's Junk, impostors go there, and neither needs a model."""

import re

import pytest

from hamkeep.daemon.records.times import DAY, HOUR
from tests.daemon.letters import CODE, PITCH, letter, own_letter
from tests.support.user import SEEN

BANK, FRIEND = "codes@northbank.example", "ann@friend.example"


def acquaint(scene):
    scene.configure(allow=["school.example"])
    scene.deliver(own_letter(FRIEND), "Sent", age=DAY)
    scene.keep([letter(FRIEND, name="Ann Lee")])
    scene.keep(letter(BANK, CODE, name="Northbank") for _ in range(8))
    return scene


@pytest.fixture
def known(blank):
    return acquaint(blank).fill().run()


def junked_by_provider(scene, *messages):
    delivered = [scene.deliver(raw, "Junk") for raw in messages]
    scene.run()
    return delivered


@pytest.mark.parametrize("has_model", [True, False])
def test_a_friend_an_allowed_school_and_the_bank_come_back(blank, has_model):
    scene = acquaint(blank.fill() if has_model else blank).run()
    good = junked_by_provider(scene, letter(FRIEND), letter("a@school.example"), letter(BANK, CODE))
    assert [scene.user.where(raw) for raw in good] == [["INBOX"]] * 3
    assert [scene.label(raw) for raw in good] == [None] * 3
    assert scene.corrections() == []
    assert len(scene.status()["rescues"]) == 3
    assert "Rescued:" in scene.hamkeep.run("explain", "a@school.example").stdout
    assert scene.hamkeep.json("report")["accounts"][0]["false_positives"] == 0


def test_what_fails_the_test_stays_and_good_looking_mail_teaches_nothing(known):
    staying = junked_by_provider(
        known,
        letter(FRIEND, checks="none"),
        letter(FRIEND, checks="fail", via="botnet.example"),
        letter("bob@stranger.example"),
        known.spam(sender=FRIEND, edit=lambda raw: re.sub(b"=(fail|none)", b"=pass", raw)),
    )
    assert [known.user.where(raw) for raw in staying] == [["Junk"]] * 4
    assert known.label(staying[0]) is None
    for index, why in ((0, "did not authenticate"), (2, "is not allowed"), (3, "says spam")):
        assert why in known.hamkeep.run("explain", str(known.record(staying[index]).id)).stdout


def test_the_report_warns_of_a_failed_check_on_mail_that_may_be_good(known):
    junked_by_provider(known, letter("a@school.example", checks="fail", via="botnet.example"))
    assert "this address may be forged" in known.hamkeep.run("report").stdout


def test_mail_that_the_user_junked_unseen_is_not_rescued(known):
    raw = known.deliver(letter(FRIEND))
    known.user.move(raw, "INBOX", "Junk")
    assert known.run().user.where(raw) == ["Junk"]


def test_a_filter_that_sends_it_back_is_not_fought_and_not_believed(known):
    (raw,) = junked_by_provider(known, letter(FRIEND))
    known.user.move(raw, "INBOX", "Junk")
    (second,) = junked_by_provider(known.run(), letter(FRIEND))
    assert known.user.where(raw) == known.user.where(second) == ["Junk"]
    assert (known.corrections(), known.reasons(letter(FRIEND))) == ([], ["trusted"])
    assert "went back to Junk" in known.hamkeep.run("explain", str(known.record(second).id)).stdout
    known.user.move(second, "Junk", "INBOX")
    (third,) = junked_by_provider(known.run(), letter(FRIEND))
    assert known.user.where(third) == ["INBOX"]


def test_undo_takes_a_rescue_back(known):
    (raw,) = junked_by_provider(known, letter(BANK, CODE))
    said = known.hamkeep.run("undo").stdout
    assert "To return to Junk" in said
    assert f"Mail from {BANK} is not rescued until" in said
    assert (known.run().user.where(raw), known.corrections()) == (["Junk"], [])


def test_what_lay_in_junk_at_the_first_start_is_only_offered(blank):
    raw = acquaint(blank).fill().deliver(letter(BANK, CODE), "Junk")
    assert "1 message would be rescued" in blank.run().hamkeep.run("preview").stdout
    assert blank.user.where(raw) == ["Junk"]
    blank.hamkeep.run("preview", "--apply")
    assert blank.user.where(raw) == ["INBOX"]


@pytest.mark.parametrize("setting", [{"rescue": False}, {"dry_run": True}])
def test_rescue_can_be_off(known, setting):
    known.configure(setting)
    (raw,) = junked_by_provider(known, letter(FRIEND))
    assert known.user.where(raw) == ["Junk"]


@pytest.mark.parametrize("step", ["UID COPY", "UID STORE", "UID EXPUNGE"])
def test_a_rescue_that_is_cut_off_is_finished_once(known, start_proxy, step):
    proxy = start_proxy(known.user.server)
    proxy.rewrite(rb" MOVE\b", b"")
    known.configure({"port": proxy.port})
    fault, raw = proxy.drop_at(step, after=True), known.deliver(letter(FRIEND), "Junk")
    known.hamkeep.run("run", "--once", status=None)
    assert (fault.fired, known.run().user.where(raw), known.corrections()) == (1, ["INBOX"], [])


@pytest.mark.parametrize("has_model", [True, False])
def test_impostors_are_moved_and_honest_relatives_stay(blank, has_model):
    scene = acquaint(blank.fill() if has_model else blank).run()
    impostors = [
        letter(BANK, name="Northbank", checks="fail", via="botnet.example"),
        letter("codes@northbank-login.example", name="Northbank"),
        letter("codes@n0rthbank.example", name="Northbank"),
        letter("ann@freind.example", name="Ann Lee"),
    ]
    assert scene.reasons(*impostors) == ["forged"] + ["look_alike"] * 3
    assert scene.user.count("Junk") == len(impostors) + 40 * has_model
    scene.left_alone(letter("news@mail.northbank.example", name="Northbank"))
    new_address = scene.left_alone(letter("ann.lee@employer.example", name="Ann Lee"))
    assert scene.record(new_address).namesake == FRIEND
    assert f"bears the name of {FRIEND}" in scene.hamkeep.run("explain", "ann.lee@").stdout


def test_block_and_junked_campaigns_act_before_there_is_a_model(blank):
    blank.configure(block=["pest.example"])
    blank.deliver(letter(FRIEND), flags=[SEEN])
    blank.junk_by_hand(letter("a@one.example", PITCH))
    blank.ahead += HOUR
    new = [letter("b@pest.example"), letter("c@two.example", PITCH), letter("d@three.example")]
    assert blank.reasons(*new) == ["blocked", "near_duplicate", "no_model"]
    assert blank.user.count("Junk") == 3
    blank.hamkeep.run("report")


def test_mail_that_the_user_junked_unseen_from_another_folder_is_not_rescued(blank):
    blank.user.create_folder("Friends")
    blank.deliver(letter(FRIEND), "Friends")
    raw = acquaint(blank).run().deliver(letter(FRIEND), "Friends")
    blank.user.move(raw, "Friends", "Junk")
    assert blank.run().user.where(raw) == ["Junk"]


def test_undoing_a_days_moves_leaves_rescued_mail_that_was_read(blank):
    read, unread = junked_by_provider(acquaint(blank).run(), letter(FRIEND), letter(BANK, CODE))
    blank.user.read(read)
    blank.run().hamkeep.run("undo", "--since", "1d", "--yes")
    assert (blank.user.where(read), blank.user.where(unread)) == (["INBOX"], ["Junk"])
