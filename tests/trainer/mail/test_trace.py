import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hamkeep.trainer.checks.forgery import is_forged_for_certain, route_of
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.trace import Authentication, Trace, authentication
from hamkeep.trainer.mail.trust_boundary import UNKNOWN_BOUNDARY, TrustBoundary, learn_boundary
from tests.trainer import servers
from tests.trainer.servers import RELAY, Origin, boundary_of, fails, good_mail, hop, passes, report
from tests.trainer.small_mail import mail

FORGER = Origin("bad.example", "203.0.113.9")
VICTIM = "firm0.example"
PASSED = Authentication("pass", "pass", "pass")
BOUNDARIES = {layout: boundary_of(layout) for layout in servers.LAYOUTS}
each_layout = pytest.mark.parametrize("layout", servers.LAYOUTS, ids=lambda layout: layout.__name__)


def from_victim(*fields):
    return mail("Hello", *fields, sender=f"office@{VICTIM}")


def as_good(messages):
    return [(message, True) for message in messages]


@each_layout
def test_results_are_read_once_the_mailbox_has_shown_its_layout(layout):
    boundary = BOUNDARIES[layout]
    for number in (100, 101):
        good = good_mail(layout, number)
        assert authentication(good, boundary) == PASSED
        assert Trace(good).entry_hop(boundary).helo == f"out.firm{number}.example"
    forged = route_of(from_victim(*layout(FORGER, fails(VICTIM), [])), boundary)
    assert is_forged_for_certain(forged, [route_of(good_mail(layout, 0), boundary)])


@pytest.mark.parametrize("layout", servers.READ_AT_ONCE)
def test_the_usual_layouts_need_no_learning(layout):
    assert authentication(good_mail(layout, 1), UNKNOWN_BOUNDARY) == PASSED


@each_layout
def test_failures_need_no_learning(layout):
    assert route_of(from_victim(*layout(FORGER, fails(VICTIM), [])), UNKNOWN_BOUNDARY).has_failed


@each_layout
def test_other_mail_gives_the_same_boundary_and_it_can_be_stored(layout):
    boundary = BOUNDARIES[layout]
    assert boundary_of(layout, range(20, 60)) == boundary
    assert {TrustBoundary.from_json(boundary.to_json())} == {boundary}


def forgeries(layout):
    """Any mix of the fields that the server itself writes on genuine mail, and of other hops."""
    fields = layout(Origin(f"out.{VICTIM}", "192.0.0.0"), passes(VICTIM), [])
    extra = [hop(RELAY), hop(("localhost", "127.0.0.1")), f"DKIM-Signature: d={VICTIM}"]
    return st.lists(st.sampled_from(fields + extra), max_size=8)


@each_layout
@settings(max_examples=40, derandomize=True, database=None, deadline=None)
@given(st.data())
def test_nothing_that_a_sender_writes_gives_a_pass(layout, data):
    nothing_found = servers.Results("spf=none", "dkim=none", "dmarc=none")
    forged = from_victim(*layout(FORGER, nothing_found, data.draw(forgeries(layout))))
    assert "pass" not in authentication(forged, BOUNDARIES[layout])
    assert not route_of(forged, UNKNOWN_BOUNDARY).authenticated


@pytest.mark.parametrize("name", ["bad.example", "mx.example.org", "localhost"])
@pytest.mark.parametrize("below", [FORGER, ("localhost", "127.0.0.1")])
def test_no_pass_is_believed_below_a_gateway_that_is_not_learned_yet(name, below):
    theirs = [report(passes(VICTIM)), hop(below)]
    forged = from_victim(*servers.container(Origin(name, ""), "none", theirs))
    for good_messages in range(7):
        boundary = boundary_of(servers.container, range(good_messages))
        assert not route_of(forged, boundary).authenticated


def test_padding_cannot_push_the_servers_own_report_out_of_sight():
    theirs = [report(passes(VICTIM).dmarc, "dmarc.icloud.com"), *[report("none")] * 120]
    forged = from_victim(*servers.icloud(FORGER, fails(VICTIM), [*theirs, hop(FORGER)]))
    assert not route_of(forged, BOUNDARIES[servers.icloud]).authenticated


def test_a_checker_of_signatures_alone_says_nothing_of_unsigned_mail():
    def layout(origin, results, theirs):
        return [hop(origin), report(results.dkim), *theirs]

    boundary = boundary_of(layout)
    assert route_of(good_mail(layout, 50), boundary).authenticated
    assert not route_of(from_victim(*layout(FORGER, passes(VICTIM), [])), boundary).authenticated


def test_a_server_that_leaves_some_mail_unchecked_is_not_believed_below_its_hop():
    good = as_good(good_mail(servers.rspamd, number) for number in range(12))
    unchecked = from_victim(hop(FORGER), "DKIM-Signature: d=bad.example")
    assert learn_boundary([*good, (unchecked, False)]) == UNKNOWN_BOUNDARY


def test_a_backup_server_does_not_share_the_main_ones_habit():
    forged = from_victim(hop(FORGER, "mx2.example.org"), report(passes(VICTIM)))
    assert authentication(forged, BOUNDARIES[servers.rspamd]) == Authentication()


@pytest.mark.parametrize("layout", [servers.own_relay, servers.rspamd, servers.container])
def test_a_flood_of_spam_teaches_nothing(layout):
    spam = [(good_mail(layout, number), False) for number in range(100)]
    good = as_good(good_mail(servers.postfix, number) for number in range(3))
    assert learn_boundary(spam + good) == UNKNOWN_BOUNDARY


def test_one_sender_teaches_nothing():
    for layout in (servers.own_relay, servers.rspamd):
        assert boundary_of(layout, [1] * 50) == UNKNOWN_BOUNDARY


def test_a_mailing_list_is_no_relay():
    posts = (good_mail(servers.own_relay, n, "List-Post: <a@relay.example>") for n in range(12))
    assert learn_boundary(as_good(posts)) == UNKNOWN_BOUNDARY


def test_a_forwarder_of_some_mail_is_a_relay_but_a_bulk_mailer_is_not():
    def bulk_mailer(origin, results, theirs):
        return [report(results), hop(RELAY), hop(origin, RELAY.host), *theirs]

    def relays_with(layout):
        direct = [good_mail(servers.postfix, number) for number in range(10, 40)]
        return learn_boundary(as_good(direct + [good_mail(layout, n) for n in range(6)])).relays

    assert relays_with(servers.own_relay) == {RELAY.host}
    assert not relays_with(bulk_mailer)


@pytest.mark.parametrize(
    "neighbour", [Origin("gate2.relay.example", "198.51.100.251"), Origin("unknown", "203.0.113.9")]
)
def test_a_relays_neighbour_or_namesake_is_a_stranger(neighbour):
    claim = f"Received: from {RELAY.host} ({neighbour.host} [{neighbour.ip}]) by mx.example.org"
    forged = from_victim(claim, report(passes(VICTIM), RELAY.host), hop(FORGER, RELAY.host))
    assert authentication(forged, BOUNDARIES[servers.own_relay]) == Authentication()


def test_a_pool_of_relays_is_learned_as_one():
    def layout(origin, results, theirs):
        number = origin.ip.rpartition(".")[2]
        relay = Origin(f"gate{number}.relay.example", f"198.51.100.{number}")
        return [hop(relay), report(results, relay.host), hop(origin, relay.host), *theirs]

    boundary = boundary_of(layout)
    assert json.loads(boundary.to_json())["relays"] == ["gate*.relay.example"]
    assert authentication(good_mail(layout, 77), boundary) == PASSED


def test_a_user_of_the_relay_cannot_write_its_results():
    signed_in = hop(FORGER, RELAY.host, "ESMTPSA")
    forged = from_victim(hop(RELAY), signed_in, report(passes(VICTIM), RELAY.host), hop(FORGER))
    assert authentication(forged, BOUNDARIES[servers.own_relay]) == Authentication()


def test_a_host_name_cannot_disguise_the_entry_as_an_inner_hop():
    claim = "x (localhost [127.0.0.1]) by mx.example.org with LMTP"
    encoded = "=?utf-8?q?" + "".join(f"={byte:02X}" for byte in claim.encode()) + "?="
    entry = " (bad.example [203.0.113.9]) by mx.example.org with ESMTP"
    forged = from_victim(f"Received: from {encoded}{entry}", report(passes(VICTIM)), hop(FORGER))
    stored_decoded = Message(
        sender=forged.sender,
        headers={"received": (f"from {claim}{entry}", forged.headers["received"][1])},
        auth_reports=forged.auth_reports,
    )
    for message in (forged, stored_decoded):
        assert authentication(message, UNKNOWN_BOUNDARY) == Authentication()
