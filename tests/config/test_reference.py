"""The docs say what the code does."""

import re
from pathlib import Path

from hamkeep.config.loading import parse_config
from hamkeep.config.providers import PROVIDERS
from hamkeep.config.schema import known_keys

DOCS = Path(__file__).parents[2] / "docs"
BOUNDS = {"ge": "from", "gt": "above", "le": "up to"}


def default_of(field):
    if field.is_required():
        return "required"
    if field.default_factory or field.default in (None, "", ()):
        return ""
    return f"`{str(field.default).lower().removesuffix(':00')}`"


def row_for(key, field):
    bounds = " ".join(
        f"{word} {getattr(limit, name):,}"
        for limit in field.metadata
        for name, word in BOUNDS.items()
        if hasattr(limit, name)
    )
    meaning = f"{field.description} {bounds.capitalize()}." if bounds else field.description
    return f"| `{'.'.join(key)}` | {default_of(field)} | {meaning} |"


def test_config_reference_has_each_key_as_the_schema_has_it():
    rows = re.findall(r"^\| `[a-z_.]+` \|.*", (DOCS / "config.md").read_text(), re.MULTILINE)
    # The keys below an account's `report` are those of the general one, and are listed once.
    keys = {key: field for key, field in known_keys().items() if key[1:-1][:1] != ("report",)}
    assert sorted(rows) == sorted(row_for(key, field) for key, field in keys.items())


def test_examples_in_the_docs_are_valid():
    pages = "".join(
        (DOCS / page).read_text() for page in ("config.md", "providers.md", "service.md")
    )
    examples = re.findall(r"```yaml\n(.*?)```", pages, re.DOTALL)
    assert examples
    for example in examples:
        assert parse_config(example, DOCS / "config.yaml").accounts


def test_provider_page_lists_each_preset():
    page = (DOCS / "providers.md").read_text()
    for provider in PROVIDERS:
        assert f"| {provider.name} | `{provider.imap}`" in page
