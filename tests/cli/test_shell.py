"""Help and completion."""

import pytest
from typer.main import get_command

from hamkeep.cli.main import app


@pytest.fixture
def complete(hamkeep):
    names = ("home", "holiday", "work")
    hamkeep.configure(
        *({"name": name, "username": name, "host": "127.0.0.1", "password": "x"} for name in names)
    )

    def complete(line):
        hamkeep.env |= {
            "_HAMKEEP_COMPLETE": "complete_bash",
            "COMP_WORDS": f"hamkeep {line}",
            "COMP_CWORD": str(line.count(" ") + 1),
        }
        result = hamkeep.run()
        return (result.stdout + result.stderr).split()

    return complete


def test_account_names_complete(complete):
    assert complete("status --account ") == ["home", "holiday", "work"]
    assert complete("train --account ho") == ["home", "holiday"]


@pytest.mark.parametrize("command", ["status", "score"])
def test_completion_follows_the_config_on_the_line(hamkeep, complete, command):
    hamkeep.config_file.rename(hamkeep.home / "other.yaml")
    assert complete(f"{command} --account ") == []
    assert complete(f"{command} --config other.yaml --account w") == ["work"]
    assert complete(f"{command} --config other.yaml --account ") == ["home", "holiday", "work"]


def test_forget_completes_accounts_that_have_left_the_config(hamkeep, complete):
    (hamkeep.state_dir / "hobby").mkdir(parents=True)
    (hamkeep.state_dir / "hobby/state.sqlite").touch()
    assert sorted(complete("forget ho")) == ["hobby", "holiday", "home"]


def test_help_names_each_value_in_capitals():
    for name, command in get_command(app).commands.items():
        for leaf in getattr(command, "commands", {name: command}).values():
            valued = [each for each in leaf.params if not getattr(each, "is_flag", False)]
            assert [each.name for each in valued if not (each.metavar or "").isupper()] == [], name
