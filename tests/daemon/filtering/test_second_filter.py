"""Two hamkeeps with separate state on one mailbox."""

from hamkeep.daemon.records.times import MINUTE


def problems(scene):
    with scene.state() as state:
        return [incident.kind for incident in state.store.incidents.all_lasting()]


def other_copies_too(user, link):
    """What the other's MOVE amounts to, when it begins at the same moment."""
    user.imap.select_folder("INBOX")
    user.imap.copy(link.command.split()[2], "Junk")


def test_a_collision_in_a_burst_doubles_few_and_the_later_filter_stands_back(trained, line, caplog):
    user = trained.user
    user.deliver_all([trained.spam() for _ in range(60)])
    line.act_at("UID MOVE", lambda link: other_copies_too(user, link))
    trained.run()
    assert user.count("Junk") == len(trained.old_spam) + 2 * 10
    assert (problems(trained), caplog.text.count("stands back")) == (["second_filter"], 1)

    trained.ahead += MINUTE
    assert trained.run().user.count() == len(trained.old_ham)
    spam = trained.deliver(trained.spam())
    assert (trained.run().user.where(spam), trained.corrections()) == (["INBOX"], [])
    trained.ahead += 24 * 60 * MINUTE
    assert (trained.run().user.where(spam), problems(trained)) == (["Junk"], [])


def test_the_filter_that_made_the_first_copy_carries_on(trained, line):
    spam = trained.deliver(trained.spam())
    line.call_at("UID MOVE", lambda: trained.user.copy(spam, "Junk", "Junk"), after=True)
    assert (trained.run().user.where(spam), problems(trained)) == (["Junk", "Junk"], [])


def test_losing_the_race_again_and_again_is_noticed_too(trained, line):
    def race(number):
        spams = trained.user.deliver_all([trained.spam() for _ in range(number)])
        line.call_at("SELECT", lambda: [trained.user.move(raw, "INBOX", "Junk") for raw in spams])
        return problems(trained.run())

    assert (race(1), race(3)) == ([], ["second_filter"])
