"""The manual agrees with the product."""

import ast
import re
from pathlib import Path

import pytest
from typer.main import get_command

from hamkeep.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = get_command(app).commands


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        assert not anchor or anchor in anchors(linked)


def test_every_command_is_listed_and_has_an_example():
    table = (ROOT / "docs/commands.md").read_text()
    for name, command in COMMANDS.items():
        assert f"`{name}" in table
        for leaf in getattr(command, "commands", {name: command}).values():
            assert re.search(rf"Example.*hamkeep {name}", leaf.help, re.DOTALL), name


def test_troubleshooting_quotes_messages_that_exist():
    sources = [
        path
        for name in ("cli", "config", "daemon", "trainer")
        for path in (ROOT / name).rglob("*.py")
    ]
    nodes = (node for path in sources for node in ast.walk(ast.parse(path.read_text())))
    said = "\n".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    first_cells = re.findall(r"(?m)^\| (`.*?`) \|", (ROOT / "docs/troubleshooting.md").read_text())
    quoted = [text for cell in first_cells for text in re.findall("`(.*?)`", cell)]
    assert quoted
    assert [text for text in quoted if text not in said] == []


def test_version(hamkeep):
    version = hamkeep.run("--version").stdout.split()[1]
    assert f"## {version}" in (ROOT / "CHANGELOG.md").read_text()
