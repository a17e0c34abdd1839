from pathlib import Path

import pytest

from hamkeep.config.editing import NEW_CONFIG, for_another_folder, with_account
from hamkeep.config.errors import UsageError
from hamkeep.config.files import rewrite
from hamkeep.config.loading import parse_config

FILE = Path("/conf/config.yaml")
NEW = {"username": "012", "host": "h", "port": 1, "password_command": "a: #b", "dry_run": True}
OLD = "{username: a@example.org, password_file: pw}"


@pytest.mark.parametrize(
    "text",
    [
        NEW_CONFIG,
        "",
        "keep_days: 3",
        "accounts: []  # none yet\n",
        f"accounts: [{OLD}]\n",
        f"accounts:\n- {OLD}",
        f"# mine\r\nAccounts:\r\n    -   {OLD}  # home\r\n\r\n# lists\r\nallow: a.example\r\n",
        "accounts:\n  - username: a@example.org\n    password_command: |\n      cat pw\n...\n",
        f"accounts: &all\n  - {OLD}\n",
    ],
)
def test_account_is_added_and_the_rest_is_kept(text):
    edited = with_account(text, FILE, NEW)
    *earlier, added = parse_config(edited, FILE).accounts
    assert added.model_dump(include=set(NEW)) == NEW
    assert len(earlier) == text.count("username")
    rest = iter(edited)
    assert all(character in rest for character in text)
    assert "\r" not in text or edited.count("\n") == edited.count("\r\n")


def test_unusual_layout_is_refused_with_the_lines_to_add():
    with pytest.raises(UsageError, match="by hand:\n- username"):
        with_account("{keep_days: 3}", FILE, NEW)


def test_config_means_the_same_in_another_folder():
    text = (
        "state_dir: here  # note\naccounts:\n"
        "  - {username: a@example.org, password_file: &pw my pw, ca_file: /ca.pem}\n"
        "  - {username: b@example.org, password_file: *pw}\n"
        "outside_mail: {ham: [~/mail, ü], spam: }\n"
    )
    moved = for_another_folder(text, FILE, Path("/state"))
    expected = parse_config(text, FILE).model_copy(update={"state_dir": Path("/state")})
    assert parse_config(moved, Path("/etc/config.yaml")) == expected
    assert "# note" in moved


def test_rewriting_keeps_a_link_and_the_mode(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch()
    target.chmod(0o640)
    link.symlink_to(target)
    rewrite(link, "new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o640)
    assert sorted(tmp_path.iterdir()) == [link, target]
