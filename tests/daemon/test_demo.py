from tests.support import corpus


def test_the_demo_tells_its_story_and_leaves_nothing_behind(hamkeep, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    hamkeep.env["TMPDIR"] = str(scratch)
    story = hamkeep.run("demo").stdout
    assert "made up" in story
    assert "Moved to Junk: it is nearly the same as a message you junked" in story
    assert "Rescued to the inbox: you read and keep" in story
    assert "Moved to Junk: it imitates a sender you know" in story
    assert "Precision" in story.partition("The weekly report")[2]
    assert not [*scratch.iterdir(), *hamkeep.home.iterdir()]


def test_the_demo_plays_real_mail(hamkeep):
    story = hamkeep.run("demo", "--index", corpus.folder("spamassassin") / "index.shuffled").stdout
    assert "160 new messages arrive" in story
    assert "made up" not in story
