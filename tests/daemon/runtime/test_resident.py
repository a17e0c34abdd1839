"""The installed command, left running."""

import signal
import socket
import stat

from tests.daemon.scene import Scene


def test_it_learns_filters_takes_a_correction_and_stops_cleanly(hamkeep, user, mail):
    scene = Scene(hamkeep, user, mail).fill()
    scene.configure(poll_seconds=0.3)
    daemon = hamkeep.start()
    daemon.wait_for_log("trained on 60 good messages")
    spam = scene.deliver(scene.spam())
    daemon.wait_until(lambda: user.where(spam) == ["Junk"])
    user.move(spam, "Junk", "Archive")
    daemon.wait_for_log("rescued by you")

    assert hamkeep.json("status")["accounts"][0]["corrections"][0]["correction"] == "rescued"
    assert "already running" in hamkeep.run("run", "--once", status=1).stderr
    another = scene.deliver(scene.spam())
    daemon.wait_until(lambda: (record := scene.record(another)) and record.moved_at)
    hamkeep.run("undo")
    assert daemon.stop() == 0
    assert user.where(another) == ["INBOX"]
    modes = {stat.S_IMODE(path.stat().st_mode) for path in hamkeep.state_dir.rglob("*")}
    assert modes == {0o600, 0o700}


def test_idle_hears_of_new_mail_long_before_a_poll(trained):
    trained.configure(poll_seconds=3600)
    daemon = trained.hamkeep.start()
    daemon.wait_for_log("connected")
    spam = trained.deliver(trained.spam())
    daemon.wait_until(lambda: trained.user.where(spam) == ["Junk"])


def test_it_retrains_on_schedule(trained):
    trained.configure(poll_seconds=0.3, retrain_hours=0.0001)
    trained.fill(ham=5, spam=0).run()
    trained.deliver(trained.spam(), "Junk")
    trained.hamkeep.start().wait_for_log("trained on 65 good messages and 41 spams")


def test_sighup_reloads_and_a_bad_config_keeps_the_old_one(trained):
    daemon = trained.hamkeep.start()
    daemon.wait_for_log("connected")
    trained.hamkeep.config_file.write_text(r'allow: "\U99999999"')
    daemon.process.send_signal(signal.SIGHUP)
    daemon.wait_for_log("kept the old config")
    spam = trained.deliver(trained.spam())
    daemon.wait_until(lambda: trained.user.where(spam) == ["Junk"])

    trained.configure(block=["blocked.example"])
    daemon.process.send_signal(signal.SIGHUP)
    daemon.wait_for_log("reloaded the config")
    blocked = trained.deliver(trained.mail.ham(sender="desk@blocked.example"))
    daemon.wait_until(lambda: trained.user.where(blocked) == ["Junk"])


def test_it_tells_systemd_how_it_is(trained, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address := f"\0hamkeep-{tmp_path.name}-{id(systemd)}")
        systemd.settimeout(20)
        trained.hamkeep.env |= {"NOTIFY_SOCKET": "@" + address[1:], "WATCHDOG_USEC": "600000"}
        daemon = trained.hamkeep.start()
        assert systemd.recv(200) == b"READY=1"
        heard = set()
        while not heard >= {b"STATUS=1 of 1 account connected", b"WATCHDOG=1"}:
            heard.add(systemd.recv(200))
        daemon.process.terminate()
        while systemd.recv(200) != b"STOPPING=1":
            pass
