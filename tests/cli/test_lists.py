"""`allow` and `block` as commands. What a running daemon makes of them is in test_household."""

import pytest
from typer.testing import CliRunner

from hamkeep.cli.main import app
from hamkeep.config.errors import UsageError

TEXT = """\
accounts:
  - name: ann  # first
    username: ann@example.org
    password_file: pw
  - {name: bob, username: bob@example.org, password_file: pw}
allow: [school.example]  # for all
"""


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text(TEXT)
    return path


@pytest.fixture
def run(config):
    def run(*arguments):
        arguments = [*arguments, "--config", str(config)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    return run


def test_an_entry_is_added_once_shown_and_removed(run, config):
    assert "Added news@club.example" in run("allow", "The Club <News@Club.example>")
    assert "already" in run("allow", "news@club.example")
    assert run("allow").split() == ["school.example", "news@club.example"]
    run("allow", "--remove", "mailto:news@club.example")
    assert config.read_text() == TEXT


def test_an_accounts_entry_is_its_own(run):
    run("block", "offers.example", "--account", "bob")
    assert run("block") == "offers.example  (for bob)\n"
    assert "empty" in run("block", "--account", "ann")
    with pytest.raises(UsageError, match="It is on the block list of bob"):
        run("block", "offers.example", "--remove")


def test_the_later_word_holds_or_the_user_is_told(run):
    assert "of all accounts, which wins" in run("block", "school.example", "--account", "ann")
    assert "Removed school.example from the allow list" in run("block", "@school.example")
    assert "empty" in run("allow")


@pytest.mark.parametrize("entry", ["", "two words", "https://a.example/", "a@", "a\x1b@b.example"])
def test_a_bad_entry_changes_nothing(run, config, entry):
    with pytest.raises(UsageError, match="must be one address or domain"):
        run("block", "good.example", entry)
    assert config.read_text() == TEXT
