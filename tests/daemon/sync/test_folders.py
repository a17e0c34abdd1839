from dataclasses import replace

import pytest

from hamkeep.config.schema import Account, Folders
from hamkeep.daemon.rules.folder_roles import ListedFolder, MissingFolder, assign_roles
from hamkeep.daemon.session import open_session
from hamkeep.daemon.sync.poller import Scope


def roles_of(*folders, **settings):
    listed = [
        folder if isinstance(folder, ListedFolder) else ListedFolder(folder) for folder in folders
    ]
    account = Account(username="me@example.org", folders=Folders(**settings))
    return assign_roles([ListedFolder("INBOX"), *listed], account)


def test_the_config_comes_before_special_use_and_that_before_names():
    folders = ["Spam", ListedFolder("Other", attributes=frozenset({"\\junk"})), "Quarantine"]
    assert roles_of(*folders, junk="quarantine").junk == "Quarantine"
    assert roles_of(*folders).junk == "Other"
    assert roles_of("Spam", "Quarantine").junk == "Spam"


def test_roles():
    shared = ListedFolder("Shared/Team", foreign=True)
    names = ["Junk", "Junk/Old", "Spam", "Bulk", "Papierkorb", "Drafts", "Work/Spam", "Private/A"]
    assert roles_of(*names, "Private", shared, ignore=["private"]).roles == {
        "INBOX": "filtered",
        "Junk": "junk",
        "Junk/Old": "junk",
        "Spam": "junk",
        "Bulk": "ordinary",
        "Papierkorb": "trash",
        "Work/Spam": "ordinary",
    }


def test_bulk_is_junk_where_nothing_else_is():
    assert roles_of("Bulk").roles["Bulk"] == "junk"


def test_a_name_in_the_config_needs_no_prefix():
    listed = [ListedFolder(f"INBOX.{name}", ".") for name in ("Junk", "Lists.Python")]
    assert roles_of(*listed, filter=["Lists/Python"]).roles["INBOX.Lists.Python"] == "filtered"


@pytest.mark.parametrize("settings", [{"junk": "inbox"}, {"filter": ["Junk"]}, {"unsure": "Junk"}])
def test_junk_can_have_no_second_job(settings):
    with pytest.raises(MissingFolder, match="cannot also be"):
        roles_of("Junk", **settings)


def test_many_folders_take_turns_and_a_rescue_is_still_found_at_once(trained, line):
    for number in range(60):
        trained.user.create_folder(f"Project {number}")
    raw = trained.moved_spam()
    with trained.state() as state, open_session(state) as session:
        line.reset_counts()
        session.catch_up(Scope.ALL)
        assert line.count("STATUS") < 35
        for _ in range(2):
            session.catch_up(Scope.ALL)
        assert len({command for command in line.commands if "Project" in command}) == 60
        trained.user.move(raw, "Junk", "Project 7")
        session.catch_up(Scope.WATCHED)
        session.catch_up(Scope.ALL)
    assert trained.corrections() == ["rescued"]


def test_unsure_mail_can_have_a_folder_of_its_own(trained):
    trained.configure({"folders": {"unsure": "Maybe"}})
    raw = trained.deliver(trained.spam())
    with trained.state() as state:
        replace(state.usable_model(), threshold=100).save(state.store.models.path)
    assert (trained.run().user.where(raw), trained.label(raw)) == (["Maybe"], None)
    trained.user.move(raw, "Maybe", "INBOX")
    assert (trained.run().user.where(raw), trained.label(raw)) == (["INBOX"], "ham confirmed")
