from dataclasses import replace

from hamkeep.daemon.learning import retrain
from hamkeep.daemon.records.times import DAY, HOUR
from hamkeep.daemon.sync import fetcher
from hamkeep.trainer.mail.serialization import pack
from tests.support.user import SEEN


def trained_at(scene):
    with scene.state() as state:
        return state.store.metadata.model_at


def test_a_correction_brings_the_next_training_forward(trained):
    first = trained_at(trained)
    trained.ahead += HOUR
    assert trained_at(trained.run()) == first
    trained.user.move(trained.old_spam[0], "Junk", "INBOX")
    assert trained_at(trained.run()) > first


def test_a_clearly_worse_model_is_not_taken_and_the_user_is_told(trained, monkeypatch):
    def train_badly(*arguments, **options):
        training = real_train(*arguments, **options)
        return replace(training, model=replace(training.model, threshold=-100))

    real_train, first = retrain.train, trained_at(trained)
    for _ in range(20):
        trained.deliver(trained.mail.ham(), flags=[SEEN])
    trained.run().ahead += DAY
    with monkeypatch.context() as patch:
        patch.setattr(retrain, "train", train_badly)
        assert trained_at(trained.run()) == first
    assert "clearly worse" in trained.status()["problems"][0]["text"]
    trained.ahead += DAY
    assert trained_at(trained.run()) > first
    assert trained.status()["problems"] == []


def test_a_restored_model_comes_with_its_own_held_out_scores(trained):
    def preview():
        return trained.hamkeep.run("preview").stdout

    def train_with_outside_spam(messages):
        folder = trained.hamkeep.home / "outside"
        folder.mkdir()
        for number, raw in enumerate(messages):
            (folder / f"{number}.eml").write_bytes(raw)
        trained.configure(outside_mail={"spam": folder})
        trained.hamkeep.run("train")

    before = preview()
    with trained.state() as state:
        scores = state.store.held_out.all()
    train_with_outside_spam(trained.old_ham[:30] * 10)
    with trained.state() as state:
        assert state.store.held_out.all() != scores
    trained.hamkeep.run("train", "--restore")
    with trained.state() as state:
        assert state.store.held_out.all() == scores
    assert preview() == before


def test_a_mailbox_of_one_sender_is_filtered(blank):
    for _ in range(60):
        blank.deliver(blank.mail.ham(sender="notices@shop.example"), flags=[SEEN])
    blank.fill(ham=0).run()
    spam = [blank.deliver(blank.mail.spam()) for _ in range(10)]
    ham = [blank.deliver(blank.mail.ham()) for _ in range(10)]
    blank.run()
    assert [blank.user.where(each) for each in ham] == [["INBOX"]] * 10
    assert [blank.user.where(each) for each in spam].count(["Junk"]) >= 7


def test_the_user_is_told_why_most_spam_stays(blank):
    for _ in range(60):
        blank.deliver(blank.mail.ham(), flags=[SEEN])
    for _ in range(90):
        blank.deliver(blank.mail.ham(), "Junk")
    blank.run()
    for command in ("status", "doctor", "report", "train"):
        shown = " ".join(blank.hamkeep.run(command, status=None).stdout.split())
        assert "Its good mail and its spam are too alike" in shown, command


def test_outside_mail_is_learned_in_the_child_process(trained, tmp_path):
    for number in range(7):
        (tmp_path / f"{number}.eml").write_bytes(trained.mail.spam())
    trained.configure(outside_mail={"spam": list(tmp_path.glob("*.eml"))})
    trained.hamkeep.start().wait_for_log("40 spams, and 7 outside messages")


def test_history_keeps_to_a_daily_allowance_which_new_mail_is_free_of(blank, monkeypatch):
    monkeypatch.setattr(fetcher, "_HISTORY_BYTES_A_DAY", 1)
    blank.fill().run()
    new = blank.deliver(blank.mail.ham())
    assert blank.run().record(new)
    assert "older messages to be read" in blank.status()["waiting_for"]
    blank.ahead += DAY
    assert blank.run().status()["mode"] == "filtering"


def test_extracts_keep_to_their_room_and_spam_to_its_share(trained):
    with trained.state() as state:
        extracts, messages = state.store.extracts, state.store.messages
        extracts.prune(before=0, max_bytes=20_000)
        kept = messages.with_extracts()
        assert 15_000 < sum(len(pack(extracts.get(record.id))) for record in kept) <= 20_000
    assert {record.place for record in kept} == {"delivered", "junk"}
