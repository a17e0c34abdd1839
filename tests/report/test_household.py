"""Three accounts on Dovecot: each person's report, and the keeper's summary."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from hamkeep.config.errors import HamkeepError, UsageError
from hamkeep.config.loading import load_config
from hamkeep.daemon.account import DATABASE, open_account
from hamkeep.daemon.report.delivery import deliver_due
from hamkeep.daemon.runtime.once import run_once
from tests.report.stored import MOVED, judged
from tests.report.weeks import Weeks, html_of, read, text_of

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


class Household:
    """The keeper's account is the last, and `keeper` has the clock."""

    def __init__(self, keeper, dovecot):
        self.keeper = keeper
        others = [Weeks(keeper.hamkeep, dovecot.new_user(), keeper.mail) for _ in range(2)]
        self.people = dict(zip(("ann", "bob", "keeper"), [*others, keeper], strict=True))

    def configure(self, own=None, **report):
        accounts = [
            person.user.account(name=name, **(own or {}).get(name, {}))
            for name, person in self.people.items()
        ]
        usual = {"timezone": "UTC", "enabled": False, "summary_to": self.keeper.user.username}
        self.config = load_config(self.keeper.hamkeep.configure(*accounts, report=usual | report))
        self.accounts = {account.name: account for account in self.config.accounts}
        return self

    def run(self, **later):
        if later:
            self.keeper.at(**later)
        for account in self.config.accounts:
            with suppress(HamkeepError):
                run_once(self.config, account, clock=self.keeper.clock)
        return self

    def state(self, name):
        return open_account(self.config, self.accounts[name], self.keeper.clock)

    def subjects(self):
        return [[s.partition(":")[0] for s in each.subjects()] for each in self.people.values()]


@pytest.fixture
def home(blank, dovecot):
    return Household(blank, dovecot)


def test_each_gets_their_own_report_and_the_keeper_one_summary_without_secrets(home):
    home.configure({"bob": {"report": {"day": "tue"}}}, enabled=True).run()
    with home.state("ann") as state:
        now = state.clock()
        facts = {"judged_at": now, "moved_at": now, "subject": "Secret", "sender": "secret@a.test"}
        state.store.messages.add(judged(**MOVED | facts))
        state.store.incidents.begin("model_rejected", 'it would move "Secret"', now)
    home.run(weeks=1, hours=1).run()
    assert home.subjects() == [
        ["hamkeep weekly report for ann"],
        ["hamkeep weekly report for bob"],
        ["hamkeep summary", "hamkeep weekly report for keeper"],
    ]
    assert "Secret" in text_of(home.people["ann"].own_mail()[0])
    summary, _ = home.keeper.own_mail()
    for raw in (*home.people["bob"].own_mail(), *home.keeper.own_mail()):
        assert "secret" not in (text_of(raw) + html_of(raw)).lower()
    words = " ".join(text_of(summary).split())
    assert "ann A new model was rejected." in words
    assert "ann 1 1 0 0 learning bob 0 0 0 0" in words
    with home.state("keeper") as state:
        (record,) = state.store.messages.with_message_id(read(summary)["Message-ID"])
    assert record.origin == "own"


def test_accounts_that_all_find_the_summary_due_send_it_once(home, postbox):
    postbox.username, postbox.secret = "relay", "other"
    smtp = postbox.settings | {"username": "relay", "password_command": "echo other"}
    home.configure(summary_to="admin@example.net", smtp=smtp).run().keeper.at(weeks=1, hours=1)

    def deliver(name):
        with home.state(name) as state:
            deliver_due(state)

    with ThreadPoolExecutor() as pool:
        list(pool.map(deliver, home.people))
    assert [envelope.rcpt_tos for envelope in postbox.received] == [["admin@example.net"]]
    home.people = dict(reversed(home.people.items()))
    home.configure(summary_to="admin@example.net", smtp=smtp).run().run(weeks=2, hours=1)
    assert len(postbox.received) == 2


def test_a_summary_that_arrived_unconfirmed_is_not_sent_by_the_next_account(home, start_proxy):
    line = start_proxy(home.keeper.user.server)
    home.configure({"keeper": {"port": line.port}}).run()
    line.drop_at("APPEND", after=True)
    assert home.run(weeks=1, hours=1).run().subjects() == [[], [], ["hamkeep summary"]]


def test_the_keeper_hears_of_accounts_that_have_stopped(home):
    home.configure().run()
    home.configure({"bob": {"password": "outdated"}}).run(hours=2).run(days=2)
    (alert,) = home.keeper.own_mail()
    assert read(alert)["Subject"] == "hamkeep alert: Problems in 1 of 3 accounts"
    assert "bob\n  Filtering stopped: hamkeep cannot log in." in text_of(alert)
    (home.config.state_folder(home.accounts["ann"]) / DATABASE).write_bytes(b"x" * 5000)
    _, summary = home.run(weeks=1, hours=1).keeper.own_mail()
    assert "ann\n  Filtering has stopped, as hamkeep cannot use" in text_of(summary)


def test_a_report_goes_to_another_account_without_smtp(home):
    to_keeper = {"enabled": True, "to": home.keeper.user.username.upper()}
    home.configure({"ann": {"report": to_keeper}}, summary_to=None).run().run(weeks=1, hours=1)
    assert home.subjects() == [[], [], ["hamkeep weekly report for ann"]]


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"to": "admin@example.net"}, " report.to"),
        ({"summary_to": "admin@example.net"}, " report.summary_to"),
        ({"own": {"bob": {"report": {"to": "admin@example.net"}}}}, r" accounts\[1\].report.to"),
    ],
)
def test_any_other_address_needs_smtp(home, settings, key):
    with pytest.raises(UsageError, match=f"{key} .* needs `report.smtp`"):
        home.configure(**settings)


def test_the_command_shows_the_summary(home):
    accounts = home.configure().keeper.hamkeep.json("report", "--summary")["accounts"]
    assert [(each["name"], each["problems"]) for each in accounts] == [
        (name, ["hamkeep has not seen this mailbox yet"]) for name in home.people
    ]
    assert "inbox of keeper" in home.keeper.hamkeep.run("report", "--summary", "--send").stdout
    assert home.subjects() == [[], [], ["hamkeep summary"]]
