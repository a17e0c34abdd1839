"""Most tests fork the command with its imports loaded. Here it starts as it does for a user."""

from tests.daemon.scene import Scene


def test_each_command_on_an_account_starts_by_itself(hamkeep, dovecot_user, mail):
    scene = Scene(hamkeep, dovecot_user, mail).fill().run()
    spam = scene.deliver(scene.spam())
    hamkeep.may_fork = False
    assert "moved #" in hamkeep.run("run", "--once").stderr
    assert "Last moves" in hamkeep.run("status", status=1).stdout
    for call, expected in {
        "doctor": "Nothing failed",
        "report": "hamkeep moved 1",
        f"explain {scene.record(spam).id}": "On arrival: spam",
        "undo": "Returned 1 message",
        "preview": "0 messages would be moved",
        "train": "trained on",
        "pause": "paused",
        "block shop.example": "Added shop.example",
        f"forget {scene.config.accounts[0].name}": "Removed",
    }.items():
        assert expected in hamkeep.run(*call.split()).stdout
