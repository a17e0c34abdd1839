"""No habit of the user turns hamkeep against good mail, or blinds it to spam."""

import pytest

from hamkeep.daemon.records.times import DAY, WEEK
from tests.daemon.letters import CODE, NOTE, PITCH, letter, own_letter
from tests.support.user import SEEN

BANK, FRIEND = "codes@northbank.example", "ann@friend.example"
SCORED = {"high_score", "middling_score", "low_score"}


def test_junking_a_copy_of_the_banks_notice_spares_the_real_ones(trained):
    trained.keep(letter(BANK, CODE) for _ in range(30))
    trained.junk_by_hand(letter("codes@verify.example", CODE))
    genuine, other_address, copy = trained.reasons(
        letter(BANK, CODE),
        letter("alerts@mail.northbank.example", CODE),
        letter("login@verify.example", CODE),
    )
    assert (genuine, other_address, copy) == ("regular", "regular", "near_duplicate")
    shown = trained.hamkeep.run("explain", "alerts@mail.northbank").stdout
    assert "a regular (going by northbank.example): you have kept 30 of their messages" in shown


@pytest.mark.parametrize(("count", "flags"), [(1, [SEEN]), (3, [])], ids=["read", "unread"])
def test_junking_a_copy_spares_the_notices_that_the_user_deletes(trained, count, flags):
    codes = [trained.deliver(letter(BANK, CODE), flags=flags) for _ in range(count)]
    trained.run()
    for raw in codes:
        trained.user.move(raw, "INBOX", "Trash")
    trained.junk_by_hand(letter("codes@verify.example", CODE))
    trained.ahead += DAY
    genuine, *copies = trained.run().reasons(
        letter(BANK, CODE),
        letter(BANK, CODE, checks="fail", via="botnet.example"),
        *(letter("codes@third.example", CODE) for _ in range(4)),
    )
    assert (genuine, set(copies)) == ("original", {"near_duplicate"})
    trained.junk_by_hand(letter(BANK, CODE))
    assert trained.reasons(letter(BANK, CODE)) == ["near_duplicate"]


def test_likeness_does_not_move_what_is_as_like_kept_mail(trained):
    trained.keep([letter("shop@first.example", CODE, checks=None)])
    trained.junk_by_hand(letter("shop@verify.example", CODE, checks=None))
    assert trained.reasons(letter("shop@third.example", CODE, checks=None))[0] in SCORED


def test_a_gap_in_the_uids_teaches_nothing(trained):
    trained.keep(letter(BANK, CODE) for _ in range(2))
    trained.run()
    opened = trained.deliver(letter(BANK, CODE), "Junk", flags=[SEEN])
    trained.user.delete(trained.deliver(letter(FRIEND)))
    assert (trained.run().corrections(), trained.label(opened)) == ([], None)
    trained.left_alone(letter(BANK, CODE))


def test_opened_mail_in_junk_is_learned_only_if_the_model_agrees(trained):
    good, spam = (
        trained.deliver(raw, "Junk", flags=[SEEN]) for raw in (trained.mail.ham(), trained.spam())
    )
    trained.ahead += DAY
    assert (trained.run().label(good), trained.label(spam)) == (None, "spam presumed")


@pytest.mark.parametrize(
    "sent",
    [
        own_letter("{}", "Auto-Submitted: auto-replied"),
        own_letter("{}", subject="Automatic reply: your prize"),
        own_letter("{}", subject="Out of Office AutoReply: your prize"),
        own_letter("{}", subject="Unsubscribe"),
        own_letter("{}", subject="Please remove me from your list"),
        own_letter("{}", "Content-Type: multipart/report; report-type=disposition-notification"),
    ],
    ids=["out of office", "unmarked", "Exchange", "unsubscribe", "remove me", "read receipt"],
)
def test_automatic_mail_in_sent_makes_no_correspondent(trained, sent):
    trained.deliver(sent.replace(b"{}", b"win@lottery.example"), "Sent")
    trained.deliver(own_letter(FRIEND), "Sent")
    spam, friend = trained.reasons(letter("win@lottery.example", PITCH), letter(FRIEND, PITCH))
    assert (spam in SCORED, friend) == (True, "trusted")


def test_forgeries_never_push_a_known_route_out(trained):
    trained.deliver(own_letter(FRIEND), "Sent", age=30 * DAY)
    trained.keep([letter(FRIEND, checks=None)])
    forgeries = [letter(FRIEND, PITCH, checks=None, via="botnet.example") for _ in range(30)]
    assert set(trained.reasons(*forgeries)) <= SCORED
    trained.junk_by_hand(letter(FRIEND, CODE, checks=None, via="botnet.example"))
    assert trained.reasons(letter(FRIEND, checks=None)) == ["trusted"]


def test_citing_the_users_mail_helps_only_lately_and_never_against_likeness(trained):
    for name, age in (("old", 900 * DAY), ("new", DAY)):
        sent = own_letter("list@talk.example", f"Message-ID: <{name}@example.org>")
        trained.deliver(sent, "Sent", age=age)

    def citing(name, body, sender="a@one.example"):
        return letter(sender, body, fields=[f"In-Reply-To: <{name}@example.org>"])

    old, new = trained.reasons(citing("old", NOTE), citing("new", NOTE))
    assert (old in SCORED, new) == (True, "reply")
    trained.junk_by_hand(citing("old", CODE, "b@two.example"))
    assert trained.reasons(citing("new", CODE)) == ["near_duplicate"]


def test_an_address_that_the_user_sends_from_earns_nothing(trained):
    alias = "me@alias.example"
    trained.deliver(own_letter(alias, sender=alias), "Sent")
    trained.deliver(own_letter("me@other.example"), "Sent")
    trained.deliver(own_letter(FRIEND, sender="me@other.example"), "Sent")
    spams = [letter(own, PITCH, checks=None) for own in (alias, "me@other.example")]
    assert set(trained.reasons(*spams)) <= SCORED


@pytest.mark.parametrize("flags", [["$Junk"], ["Junk", "$NotJunk"]])
def test_spam_that_a_client_marks_in_place_is_never_learned_as_good(trained, flags):
    marked = trained.deliver(letter(FRIEND, PITCH), flags=[SEEN, *flags], age=WEEK)
    (later,) = trained.keep([letter(FRIEND, PITCH)])
    trained.run().user.flag(later, flag=flags[0])
    assert (trained.run().label(marked), trained.label(later)) == (None, None)


def test_trash_stops_teaching_once_it_holds_wanted_mail(trained):
    trained.configure({"learn_from_trash": True})
    spam = trained.left_alone(trained.mail.hammy_spam())
    trained.user.move(spam, "INBOX", "Trash")
    assert trained.run().label(spam) == "spam presumed"
    for raw in [trained.left_alone() for _ in range(6)]:
        trained.user.move(raw, "INBOX", "Trash")
    trained.ahead += DAY
    assert trained.run().label(spam) is None
    assert "no longer learning from Trash" in trained.status()["problems"][0]["text"]
    trained.configure()
    trained.ahead += DAY
    assert trained.run().status()["problems"] == []


def test_a_providers_verdict_never_outweighs_the_senders_history(trained):
    trained.configure({"rescue": False})
    trained.keep(letter("news@shop.example", PITCH) for _ in range(9))
    junked = [trained.deliver(letter("news@shop.example", PITCH), "Junk") for _ in range(12)]
    trained.ahead += DAY
    assert {trained.run().label(raw) for raw in junked[:2]} == {None}
    assert trained.reasons(letter("news@shop.example", PITCH)) == ["regular"]


def test_a_sender_junked_twice_is_moved_from_that_address_only(trained):
    pest = "sales@agency.example"
    trained.junk_by_hand(letter(pest, "Shall we find a time to talk about leads?"))
    assert trained.reasons(letter(pest, "One more idea."))[0] in SCORED
    trained.junk_by_hand(letter(pest, "Just bumping this to the top of your inbox."))
    third, colleague = trained.reasons(letter(pest), letter("billing@agency.example"))
    assert (third, colleague in SCORED) == ("unwanted", True)


def test_a_bounce_of_the_users_own_mail_stays_after_stray_ones_were_junked(trained):
    def bounce(message_id):
        text = (
            "The mail server could not deliver your message to one or more of its recipients. "
            f"The fault is permanent.\n\nFrom: me@example.org\nMessage-ID: <{message_id}>\n"
        )
        return letter("mailer-daemon@mx.far.example", text, fields=["Return-Path: <>"])

    for number in range(2):
        trained.junk_by_hand(bounce(f"forged{number}@example.org"))
    trained.deliver(own_letter("robin@far.example", "Message-ID: <own@example.org>"), "Sent")
    own, stray = trained.reasons(bounce("own@example.org"), bounce("forged@example.org"))
    assert (own, stray) == ("own_bounce", "unwanted")


def test_a_domain_is_the_same_in_unicode_and_as_punycode(trained):
    trained.configure(allow=["bücher.example"], block=["xn--kse-qla.example"])
    trained.deliver(own_letter("ann@müller.example"), "Sent")
    senders = ["a@xn--bcher-kva.example", "b@käse.example", "ann@xn--mller-kva.example"]
    reasons = trained.reasons(*(letter(sender, checks=None) for sender in senders))
    assert reasons == ["allowed", "blocked", "trusted"]


def test_allow_covers_a_known_forwarder_and_no_forgery(trained):
    def forwarded():
        return letter("news@shop.example", PITCH, checks="softfail", via="forwarder.example")

    trained.configure(allow=["shop.example", "friend.example"])
    trained.keep([forwarded(), forwarded()])
    allowed, failing, two_senders = trained.reasons(
        forwarded(),
        letter(FRIEND, PITCH, checks="fail", via="botnet.example"),
        letter(FRIEND, PITCH, checks=None, fields=["From: win@lottery.example"]),
    )
    assert (allowed, {failing, two_senders} <= SCORED) == ("allowed", True)


def test_mail_that_is_read_on_arrival_does_not_vouch_for_itself(blank):
    blank.keep(letter(BANK, CODE, name="Northbank") for _ in range(3))
    blank.junk_by_hand(letter("a@one.example", PITCH))
    new = [
        letter(BANK, checks="fail", via="botnet.example"),
        letter("codes@northbank-login.example", name="Northbank"),
        *(letter("b@two.example", PITCH) for _ in range(3)),
    ]
    assert blank.reasons(*new, flags=[SEEN]) == ["forged", "look_alike"] + ["near_duplicate"] * 3
    blank.reasons(*(letter(FRIEND) for _ in range(3)), flags=[SEEN])
    assert blank.reasons(letter(FRIEND)) == ["regular"]


def test_a_break_in_does_not_make_a_friend_unwanted_unless_the_spam_goes_on(blank):
    blank.ahead = -2 * WEEK  # The server takes no date in the future.
    blank.deliver(own_letter(FRIEND), "Sent", age=30 * DAY)
    blank.junk_by_hand(letter(FRIEND, CODE, checks="none", via="botnet.example"))
    assert blank.reasons(letter(FRIEND)) == ["trusted"]
    for body in (PITCH, "Can you buy me a gift card?"):
        blank.junk_by_hand(letter(FRIEND, body))
    assert blank.reasons(letter(FRIEND)) == ["no_model"]
    blank.ahead = 0
    blank.junk_by_hand(letter(FRIEND, "Are you at your desk?"))
    assert blank.reasons(letter(FRIEND)) == ["unwanted"]


def test_what_the_user_junked_is_explained_as_spam_whatever_its_score(trained):
    junked = trained.record(trained.junk_by_hand(trained.mail.ham()))
    assert "spam, as you moved" in trained.hamkeep.run("explain", str(junked.id)).stdout
