import pytest


@pytest.mark.servers("cyrus")
def test_an_empty_search_for_changed_flags_costs_no_extension(scene, proxy):
    """Cyrus answers it with "* SEARCH (MODSEQ 1)", whenever only new mail has come."""
    replies = []
    proxy.edit(lambda _link, line, literal: replies.append(line) or (line, literal))
    scene.configure({"port": proxy.port})
    scene.moved_spam()
    assert any(line.startswith(b"* SEARCH (MODSEQ") for line in replies)
    assert (proxy.logins, proxy.count("UID MOVE"), proxy.count("UID COPY")) == (1, 1, 0)
    assert all("HIGHESTMODSEQ" in each for each in proxy.commands if each.startswith("STATUS"))
