"""What can be checked with no systemd running. `scripts/prove-systemd` does the rest."""

import os
import pwd
import shutil
import subprocess
from importlib.resources import files

import pytest

from hamkeep.config import credentials
from hamkeep.config.owners import hand_over

ACCOUNT = {"name": "home", "username": "me", "host": "127.0.0.1", "password": "hunter2"}
needs_analyzer = pytest.mark.skipif(
    not shutil.which("systemd-analyze"), reason="systemd-analyze is not installed"
)


def analyze(*arguments):
    result = subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stderr


def settings(unit):
    return [line for line in unit.splitlines() if line and not line.startswith("#")]


@needs_analyzer
@pytest.mark.parametrize("scope", ["--system", "--user"])
def test_installed_unit_is_valid_with_awkward_paths(hamkeep, tmp_path, scope):
    hamkeep.config_file = hamkeep.home / '100% "my" $mail/config.yaml'
    hamkeep.configure(ACCOUNT)
    unit = hamkeep.run(
        "service", "install", scope, "--print", "--config", hamkeep.config_file
    ).stdout
    (tmp_path / "hamkeep.service").write_text(unit)
    assert "hamkeep.service" not in analyze("verify", "--man=no", tmp_path / "hamkeep.service")
    assert r"100%% \"my\" $$mail" in unit or scope == "--system"
    assert "hunter2" not in unit


@needs_analyzer
def test_system_unit_is_hardened(hamkeep, tmp_path):
    hamkeep.configure(ACCOUNT)
    shipped = files("hamkeep.systemd").joinpath("hamkeep.service").read_text()
    installed = hamkeep.run("service", "install", "--system", "--print").stdout
    assert {line.partition("=")[0] for line in {*settings(shipped)} - {*settings(installed)}} == {
        "ExecStart"
    }
    (tmp_path / "hamkeep.service").write_text(installed)
    analyze("security", "--offline=true", "--threshold=15", tmp_path / "hamkeep.service")
    password_file = hamkeep.config_file.with_name("home.password")
    assert f"LoadCredential={credentials.name_for(password_file)}:{password_file}\n" in installed


def pretend_version(hamkeep, version):
    program = hamkeep.home / "systemctl"
    program.write_text(f"#!/bin/sh\necho {version}\n")
    program.chmod(0o700)
    hamkeep.env["PATH"] = str(hamkeep.home)


def test_a_systemd_without_credentials_gets_only_the_user_service(hamkeep):
    hamkeep.configure(ACCOUNT)
    pretend_version(hamkeep, "245.4-4ubuntu3")
    assert "--user" in hamkeep.run("service", "install", "--system", "--print", status=2).stderr
    assert "ExecStart=" in hamkeep.run("service", "install", "--user", "--print").stdout


@pytest.mark.parametrize(("version", "grows"), [("247.3-7", False), ("254", True)])
def test_the_restart_delay_grows_where_systemd_can_do_that(hamkeep, version, grows):
    hamkeep.configure(ACCOUNT)
    pretend_version(hamkeep, version)
    unit = settings(hamkeep.run("service", "install", "--system", "--print").stdout)
    assert ("RestartSteps=5" in unit, "RestartMaxDelaySec=600" in unit) == (grows, grows)


def test_a_credential_that_systemd_would_ignore_is_refused(hamkeep):
    hamkeep.configure(ACCOUNT | {"password": None, "password_credential": "büro"})
    assert "ASCII" in hamkeep.run("service", "install", "--system", "--print", status=2).stderr


def test_bad_config_installs_nothing(hamkeep):
    hamkeep.configure(ACCOUNT, nonsense=1)
    assert "nonsense" in hamkeep.run("service", "install", "--user", status=2).stderr
    assert not (hamkeep.home / ".config/systemd").exists()


def test_machine_without_systemd_is_told_what_to_do(hamkeep):
    hamkeep.configure(ACCOUNT)
    hamkeep.env["PATH"] = str(hamkeep.home)
    assert "`hamkeep run`" in hamkeep.run("service", "install", "--user", status=1).stderr
    assert "No user service" in hamkeep.run("service", "uninstall", "--user").stdout


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_handing_over_follows_no_link(tmp_path):
    (tmp_path / "state/home").mkdir(parents=True)
    (tmp_path / "other").mkdir()
    (tmp_path / "state/home/link").symlink_to(tmp_path / "other")
    hand_over(tmp_path / "state", pwd.getpwnam("nobody"))
    owners = [(tmp_path / name).owner() for name in ("state", "state/home", "other")]
    assert owners == ["nobody", "nobody", "root"]
