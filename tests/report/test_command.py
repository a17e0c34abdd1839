from selectolax.lexbor import LexborHTMLParser

from tests.report.weeks import Weeks


def test_the_command_shows_and_sends_the_last_seven_days(hamkeep, dovecot_user, mail):
    scene = Weeks(hamkeep, dovecot_user, mail)
    scene.configure(report={"enabled": False})
    scene.fill().run().left_alone()
    number = scene.record(scene.moved_spam()).id
    (account,) = hamkeep.json("report")["accounts"]
    expected = {
        "name": scene.config.accounts[0].name,
        "true_positives": 1,
        "false_positives": 0,
        "false_negatives": 0,
        "true_negatives": 1,
        "precision": 1,
        "recall": 1,
        "unverified": True,
    }
    assert {key: account[key] for key in expected} == expected
    text = hamkeep.run("report").stdout
    assert f"#{number} " in text
    assert "60 good, 40 spam" in text
    page = LexborHTMLParser(hamkeep.run("report", "--html").stdout)
    assert page.css_first("img").attributes["src"].startswith("data:image/png;base64,")
    assert "put in the inbox" in hamkeep.run("report", "--send").stdout
    assert scene.subjects() == ["hamkeep weekly report: 1 moved, none checked"]


def test_wrong_calls_are_named(blank):
    assert "only one" in blank.hamkeep.run("report", "--html", "--json", status=2).stderr
    blank.configure({"honeypot": True})
    assert "honeypot" in blank.hamkeep.run("report", status=2).stderr
