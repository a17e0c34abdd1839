import datetime
import re
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hamkeep.config.errors import UsageError
from hamkeep.config.loading import load_config, parse_config, select_accounts
from hamkeep.config.schema import Config, known_keys
from hamkeep.config.values import name_from

FILE = Path("/home/someone/conf/config.yaml")
SMALLEST = "accounts:\n  - username: me@example.org\n    password_file: pw\n"
SECRET = "hunter2secret"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "STATE_DIRECTORY", "HAMKEEP_CONFIG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("hamkeep.config.paths.SYSTEM_CONFIG", tmp_path / "etc/config.yaml")
    return tmp_path


def parse(more=""):
    return parse_config(SMALLEST + more, FILE)


def fault(text):
    with pytest.raises(UsageError) as raised:
        parse_config(text, FILE)
    return str(raised.value)


def test_smallest_config_has_safe_defaults(home):
    config = parse()
    (account,) = config.accounts
    assert (account.name, account.security) == ("me@example.org", "tls")
    assert config.state_folder(account) == home / ".local/state/hamkeep/me@example.org"


def test_all_faults_come_together_with_line_key_and_remedy():
    message = fault(
        SMALLEST
        + "    host: imap.example.org\n    security: none\n    prot: 993\n"
        + "target_precision: 99\npoll_seconds: soon\npoll_seconds: later\n"
    )
    assert str(FILE) in message
    assert [line.strip() for line in message.splitlines()[2:]] == [
        "line 6: accounts[0].prot is not a known key; did you mean `port`?",
        "line 7: target_precision must be at most 1",
        "line 9: poll_seconds is given twice; keep one",
        "line 9: poll_seconds must be a number, with a point for decimals and no unit",
    ]
    assert "line 5: accounts[0].security may be none only for a loopback host" in message


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("dry_run: true\n", "dry_run belongs under `accounts`"),
        ("    keep_days: 3\n", "keep_days belongs at the top"),
        ("reprot:\n", "did you mean `report`?"),
        ("report: {enabled:false}\n", "is not a known key"),
        ("    server: x\n", "did you mean `host`?"),
        ("    password: x\n", "name that in `password_file`"),
        ("    password_command: x\n", "cannot stand beside `password_file`"),
        ("    host: imap.example.org:993\n", "a port goes under `port`"),
        ("    host: localhost.example.org\n    security: none\n", "only for a loopback host"),
        ("    name: ../up\n", "names a folder"),
        ("    folders: {junk: inbox}\n", "same folder as the inbox"),
        ("    folders: {junk: Spam, filter: [Spam]}\n", "same folder as `junk`"),
        ("\tport: 1\n", "no tab"),
        ("  - username: ME@example.org\n    password_file: x\n", "same as that of accounts[0]"),
        ("  - username: plain\n    password_file: x\n", "accounts[1].host is missing"),
        ("  - username: b@example.org\n", "has no way to log in"),
        ("  - username: b@example.org\n    oauth: {client_id: x}\n", "oauth.provider is missing"),
        ("max_ham_loss: 0,001\n", "with a point for decimals"),
        ("poll_seconds: .nan\n", "must be a number"),
        ("poll_seconds: 1:30\n", "must be a number"),
        ("allow: [Shop <a@example.org>]\n", "allow[0] must be one address or domain"),
        ("model: {without_families: [wrods]}\n", "'words'"),
        ("report: {time: 1830}\n", "like 08:00"),
        ("report: {timezone: Mars}\n", "time zone"),
        ("report: {smtp: {host: a.example, security: none}}\n", "only for a loopback host"),
        (
            "  - {username: b@example.com, password_file: x}\nreport: {smtp: {host: a.example}}\n",
            "passwords of accounts at other providers",
        ),
    ],
)
def test_a_mistake_is_named_with_its_remedy(more, expected):
    assert expected in fault(SMALLEST + more)


@pytest.mark.parametrize("text", ["", "# nothing\n", "accounts:\n", "accounts: []", "- a", "words"])
def test_a_file_without_accounts_is_refused(text):
    assert re.search("accounts is (missing|empty)|must hold keys", fault(text))


@pytest.mark.parametrize(
    "name", ["012345", "no", "On", "1e3", "0x1f", "1_000", "2024-01-01", "1.10"]
)
def test_text_is_not_turned_into_a_number_boolean_or_date(name):
    config = parse(f"  - {{name: {name}, username: {name}, host: h, password_file: {name}}}\n")
    account = config.accounts[1]
    assert (account.name, account.username, account.password_file.name) == (name, name, name)


def test_numbers_times_and_switches_mean_what_they_look_like():
    config = parse(
        "    port: 0143\n    dry_run: Yes\nmax_ham_loss: 1e-3\ntarget_precision: 99.5%\n"
        "report: {time: 18:30, day: Friday, timezone: europe/berlin}\n"
    )
    assert (config.accounts[0].port, config.accounts[0].dry_run) == (143, True)
    assert (config.max_ham_loss, config.target_precision) == (0.001, 0.995)
    report = config.report
    assert (report.time, report.day) == (datetime.time(18, 30), "fri")
    assert report.timezone == "Europe/Berlin"


def test_senders_are_normalised():
    config = parse("allow: ['@Example.ORG', '*@a.example', News@B.example]\nblock: c.example\n")
    assert config.allow == ("example.org", "a.example", "news@b.example")
    assert config.block == ("c.example",)


def test_accounts_can_share_keys_by_a_merge():
    config = parse("  - &a {username: a, host: h, password_file: x}\n  - {<<: *a, username: b}\n")
    assert [(a.name, a.host) for a in config.accounts[1:]] == [("a", "h"), ("b", "h")]


@pytest.mark.parametrize(
    "line",
    [
        f"    password: {SECRET}",
        f"    password: *{SECRET}",
        f"    password: !{SECRET}",
        f'    password: "{SECRET}',
        f"    password: @{SECRET}",
        f"    password: !!int {SECRET}",
        f"    password:{SECRET}",
        f"    port: {SECRET}",
        f"    folders: {{password:{SECRET}}}",
        f"    host: me:{SECRET}@imap.example.org",
    ],
)
def test_no_error_repeats_a_value(line):
    assert SECRET not in fault(f"{SMALLEST}{line}\n")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: text.rstrip(),
        lambda text: re.sub(r"\w+:|starttls", lambda word: word[0].upper(), text),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(home, save):
    path, text = home / "config.yaml", SMALLEST + "    security: starttls\n"
    path.write_bytes(save(text).encode())
    assert load_config(path).model_dump() == parse_config(text, path).model_dump()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (SMALLEST.encode("utf-16"), "Save it as UTF-8"),
        ("# é\n".encode("latin-1"), "Save it as UTF-8"),
        (b"#" * 2_000_000, "too large"),
        (b"[" * 5_000, "nested too deeply"),
        (rb'allow: "\U99999999"', "stands for no character"),
    ],
    ids=["utf-16", "latin-1", "large", "deep", "escape"],
)
def test_an_unreadable_file_is_refused_with_the_cause(home, content, expected):
    (home / "config.yaml").write_bytes(content)
    with pytest.raises(UsageError, match=expected):
        load_config(home / "config.yaml")


def test_aliases_cannot_multiply_the_work():
    levels = [f"k{n}: &a{n + 1} {{<<: [{', '.join([f'*a{n}'] * 9)}]}}\n" for n in range(30)]
    assert "not a known key" in fault(SMALLEST + "k: &a0 {x: y}\n" + "".join(levels))


def test_paths_are_taken_from_the_config_and_the_home(home):
    config = parse("state_dir: ~/s\noutside_mail: {ham: ../mail, spam: [/var/spam]}\n")
    assert config.accounts[0].password_file == FILE.with_name("pw")
    assert config.state_dir == home / "s"
    assert config.outside_mail.ham == (FILE.parent / "../mail",)
    assert config.outside_mail.spam == (Path("/var/spam"),)


def test_state_follows_systemd_then_xdg(monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", "/xdg")
    assert parse().state_dir == Path("/xdg/hamkeep")
    monkeypatch.setenv("STATE_DIRECTORY", "/var/lib/a:/var/lib/b")
    assert parse().state_dir == Path("/var/lib/a")


def test_config_is_looked_for_in_order(home, monkeypatch):
    with pytest.raises(UsageError, match="`hamkeep init` writes one"):
        load_config(None)
    for place in ("etc/config.yaml", ".config/hamkeep/config.yaml", "from-variable.yaml"):
        path = home / place
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(SMALLEST)
        if "variable" in place:
            monkeypatch.setenv("HAMKEEP_CONFIG", str(path))
        assert load_config(None).accounts[0].password_file == path.with_name("pw")
    assert load_config(home / "etc/config.yaml").state_dir == Path("/var/lib/hamkeep")


def test_accounts_are_selected_by_name_or_username():
    config = parse("  - {name: Work, username: b@example.org, password_file: x}\n")
    assert select_accounts(config, None) == list(config.accounts)
    assert select_accounts(config, "work") == select_accounts(config, "B@example.org")
    with pytest.raises(UsageError, match=r"has: me@example\.org, Work"):
        select_accounts(config, "home")


def test_example_config_is_valid_and_survives_json():
    config = parse_config(files("hamkeep.config").joinpath("example.yaml").read_text(), FILE)
    assert Config.model_validate(config.model_dump(mode="json")).model_dump() == config.model_dump()


@given(st.text())
def test_any_username_gives_a_name_that_the_config_accepts(username):
    name = name_from(username)
    assert parse(f"    name: '{name}'\n").accounts[0].name == name


KEYS = st.sampled_from(sorted({key[-1] for key in known_keys()}))
VALUES = st.recursive(
    st.text("a1:@.-~&*!{[ ", max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.tuples(KEYS, inner).map(lambda pair: f"{{{pair[0]}: {pair[1]}}}")
    ),
)


@given(st.lists(st.tuples(st.sampled_from(["", "    "]), KEYS, VALUES), max_size=3))
def test_any_file_gives_a_config_or_a_message(entries):
    try:
        assert parse("".join(f"{indent}{key}: {value}\n" for indent, key, value in entries))
    except UsageError as error:
        assert str(FILE) in str(error)
