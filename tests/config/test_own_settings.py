"""Settings under an account, and lists that follow the file."""

from pathlib import Path

import pytest

from hamkeep.config.errors import UsageError
from hamkeep.config.files import rewrite
from hamkeep.config.loading import parse_config, read_config
from hamkeep.config.schema import Config
from hamkeep.config.sender_lists import LiveLists

FILE = Path("/conf/config.yaml")
TEXT = """\
allow: school.example
max_ham_loss: 0.002
report: {day: fri, time: 09:00, smtp: {host: smtp.example.org}}
accounts:
  - username: a@example.org
    password_file: a
    allow: club.example
    block: offers.example
    max_ham_loss: 0
    report: {day: mon, smtp: {host: own.example, username: a, password_file: smtp}}
  - {username: b@example.org, password_file: b, target_precision: 95%}
"""


def test_lists_add_and_the_rest_replaces():
    config = parse_config(TEXT, FILE)
    a, b = map(config.for_account, config.accounts)
    assert (a.allow, a.block) == (("school.example", "club.example"), ("offers.example",))
    assert (b.allow, b.block) == (("school.example",), ())
    assert (a.max_ham_loss, a.target_precision) == (0, 0.99)
    assert (b.max_ham_loss, b.target_precision) == (0.002, 0.95)
    assert (a.report.day, a.report.time.hour, a.report.smtp.host) == ("mon", 9, "own.example")
    assert b.report == config.report


def test_settings_of_one_account_never_pass_to_another():
    config = parse_config(TEXT, FILE)
    a, b = config.accounts
    assert config.for_account(a).for_account(b) == config.for_account(b)


def test_own_settings_survive_the_way_to_a_child_process():
    config = parse_config(TEXT, FILE)
    sent = Config.model_validate(config.model_dump(mode="json", exclude_unset=True))
    assert (
        sent.for_account(sent.accounts[0]).report == config.for_account(config.accounts[0]).report
    )


def test_an_accounts_smtp_login_is_checked_and_handed_to_systemd():
    assert FILE.with_name("smtp") in [
        each.password_file for each in parse_config(TEXT, FILE).logins
    ]
    with pytest.raises(UsageError, match=r"accounts\[0\].report.smtp has no way to log in"):
        parse_config(TEXT.replace(", password_file: smtp", ""), FILE)


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ("target_precision: 99", "must be at most 1"),
        ("report: {summary_to: a@b}", "under `report`"),
    ],
)
def test_a_wrong_setting_under_an_account_is_named(own, expected):
    with pytest.raises(UsageError, match=expected):
        parse_config(TEXT.replace("target_precision: 95%", own), FILE)


def test_lists_follow_the_file_and_outlast_a_broken_one(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text(TEXT)
    config = read_config(path)
    a, b = (LiveLists(config, account) for account in config.accounts)
    rewrite(path, TEXT.replace("offers.", "deals."))
    assert (a.current().block, b.current().block) == ({"deals.example"}, set())
    rewrite(path, "allow: [")
    after_reconnecting = LiveLists(config, config.accounts[0])
    assert a.current().block == after_reconnecting.current().block == {"deals.example"}
    path.unlink()
    assert a.current().allow == {"school.example", "club.example"}
