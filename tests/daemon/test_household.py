"""Three accounts of one config on Dovecot: shared spam, and lists of their own."""

import pytest

from hamkeep.cli.demo.mail import MadeUpMail
from hamkeep.config.loading import load_config
from hamkeep.daemon import actions
from hamkeep.daemon.account import open_account
from hamkeep.daemon.runtime.once import run_each_once
from hamkeep.daemon.store.spam_pool import SpamPool
from tests.support.user import SEEN

NAMES = ("cat", "bob", "ann")


class Household:
    """Only ann has spam of her own, and she comes last in the config."""

    def __init__(self, hamkeep, dovecot):
        self.hamkeep = hamkeep
        self.users = {name: dovecot.new_user() for name in NAMES}
        self.mail = {
            name: MadeUpMail(seed=seed, recipient=self.users[name].username)
            for seed, name in enumerate(NAMES)
        }
        for name, user in self.users.items():
            user.deliver_all([self.mail[name].ham() for _ in range(70)], "Archive", flags=[SEEN])
        self.users["ann"].deliver_all([self.mail["ann"].spam() for _ in range(60)], "Junk")
        self.configure(share_spam=True)

    def configure(self, **settings):
        accounts = [user.account(name=name) for name, user in self.users.items()]
        path = self.hamkeep.configure(*accounts, report={"enabled": False}, **settings)
        self.config = load_config(path)

    def run(self):
        assert run_each_once(self.config) == 0

    def state(self, name):
        return open_account(self.config, self.config.accounts[list(self.users).index(name)])

    def deliver(self, name, sender, text, flags=()):
        """A personal letter that reads like good mail, so that no score can move it."""
        letters = iter(lambda: self.mail[name].ham(sender=sender, body=text), None)
        raw = next(raw for raw in letters if b"List-Id" not in raw)
        return self.users[name].deliver(raw, flags=flags)

    def junk(self, name, raw):
        self.users[name].move(raw, "INBOX", "Junk")

    def where(self, name, raw):
        return self.users[name].where(raw)

    def pool(self):
        return SpamPool(self.config.state_dir)

    def learned(self, name):
        """When the account's model was trained, and on how much shared spam."""
        with self.state(name) as state:
            return state.store.metadata.model_at, len(state.store.metadata.shared_learned)

    def files_with(self, text, but):
        files = (path for path in self.config.state_dir.rglob("*") if path.is_file())
        return [path for path in files if path.parent.name != but and text in path.read_bytes()]


@pytest.fixture
def home(hamkeep, dovecot):
    yield Household(hamkeep, dovecot)
    dovecot.disconnect_users()


def text_about(topic):
    return (
        f"Hello, I have looked at the notes from our meeting about the {topic} and I think we can "
        f"go ahead next week. The {topic} needs two more days of work, so please tell me whether "
        f"Thursday suits you, and I will bring the {topic} papers with me. Thanks and see you then."
    )


SCAM = (
    "Hi, are you around this afternoon? I am in a meeting and cannot talk, but I need a small "
    "favour for the team before the weekend. Let me know when you see this and I will explain."
)
NEWS = (
    "This month in the garden club: the spring walk starts from the old station at ten, the seed "
    "swap moves to the library, and we welcome four new members to the committee. Bring boots."
)


def test_three_accounts_share_spam_and_keep_their_own_lists(home):
    hamkeep, ann, bob, cat = home.hamkeep, "ann", "bob", "cat"
    home.run()
    spam = home.users[cat].deliver_all([home.mail[cat].spam() for _ in range(20)])
    ham = home.users[cat].deliver_all([home.mail[cat].ham() for _ in range(20)])
    scams = {name: home.deliver(name, "the-boss@gmail.com", SCAM) for name in NAMES}
    home.deliver(cat, "letters@club.example", text_about("club"))
    news = {name: home.deliver(name, "news@club.example", NEWS) for name in NAMES}
    home.run()
    assert home.users[cat].count("Junk") >= 0.7 * len(spam)
    assert all(home.where(cat, raw) == ["INBOX"] for raw in ham)

    # One person's word moves nothing, and two do not outweigh a sender whose mail cat gets.
    home.junk(ann, scams[ann])
    home.junk(ann, news[ann])
    home.junk(bob, news[bob])
    home.run()
    assert home.where(cat, scams[cat]) == home.where(cat, news[cat]) == ["INBOX"]

    assert "shared spams" in hamkeep.run("status", "--account", cat, status=None).stdout

    home.configure(share_spam=True, poll_seconds=0.3)
    daemon = hamkeep.start("--verbose")
    home.junk(bob, scams[bob])
    daemon.wait_until(lambda: home.where(cat, scams[cat]) == ["Junk"])
    assert "junked in two other accounts" in daemon.log
    later = home.deliver(cat, "the-chief@gmail.com", SCAM.replace("small", "quick"))
    daemon.wait_until(lambda: home.where(cat, later) == ["Junk"])

    hamkeep.run("block", "pest.example", "--account", bob)
    pests = {name: home.deliver(name, "a@pest.example", text_about("fence")) for name in NAMES}
    daemon.wait_until(lambda: daemon.log.count("from a@pest.example: score") >= len(NAMES))
    daemon.wait_until(lambda: home.where(bob, pests[bob]) == ["Junk"])
    assert home.where(ann, pests[ann]) == home.where(cat, pests[cat]) == ["INBOX"]
    hamkeep.run("allow", "the-boss@gmail.com", "--account", cat)
    allowed = home.deliver(cat, "the-boss@gmail.com", SCAM)
    daemon.wait_for_log("on your allow list")
    assert daemon.stop() == 0
    assert home.where(cat, allowed) == home.where(cat, news[cat]) == ["INBOX"]


def test_a_slip_stays_private_and_what_is_taken_back_is_unlearned(home):
    del home.users["cat"]  # Two accounts will do, and are trained sooner.
    home.configure(share_spam=True)
    mistake = home.users["ann"].deliver(home.mail["ann"].spam(sender="a@shop.example"), "Junk")
    home.run()
    trained_at, size = home.learned("bob")
    slip = home.deliver("ann", "doctor@clinic.example", text_about("biopsy"))
    home.run()
    home.junk("ann", slip)
    home.run()
    assert len(home.pool().rows_of("ann", "votes")) == 1
    assert len(home.pool().rows_of("ann", "spam")) == size
    assert home.files_with(b"clinic.example", but="ann") == []
    assert home.learned("bob") == (trained_at, size)

    assert home.files_with(b"a@shop.example", but="ann") != []
    home.users["ann"].move(mistake, "Junk", "INBOX")
    home.users["ann"].move(slip, "Junk", "INBOX")
    home.run()
    assert home.pool().rows_of("ann", "votes") == {}
    assert home.files_with(b"a@shop.example", but="ann") == []
    assert home.learned("bob")[1] == size - 1

    actions.forget(home.config.state_dir / "ann")
    assert home.pool().rows_of("ann", "spam") == {}
    del home.users["ann"]
    home.configure(share_spam=True)
    home.run()
    assert list(home.config.state_dir.glob("bob/*.npz")) == []


def test_a_damaged_pool_is_filled_anew(hamkeep, dovecot_user, mail):
    dovecot_user.deliver_all([mail.spam() for _ in range(3)])
    account = dovecot_user.account(name="trap", honeypot=True)
    config = load_config(hamkeep.configure(account, share_spam=True))
    run_each_once(config)
    (pool,) = config.state_dir.glob("shared-spam*")
    pool.write_bytes(b"damaged" * 1000)
    run_each_once(config)
    assert len(SpamPool(config.state_dir).rows_of("trap", "spam")) == 3
