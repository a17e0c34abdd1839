from importlib.resources import files
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("package", ["cli", "config", "daemon", "systemd", "trainer"])
def test_every_source_and_data_file_is_installed(package):
    """The strict editable install holds just what a wheel would."""
    sources = [
        path.relative_to(ROOT / package).as_posix()
        for path in (ROOT / package).rglob("[!.]*[!~]")
        if path.is_file() and path.suffix != ".pyc"
    ]
    assert sources
    installed = files(f"hamkeep.{package}")
    assert [name for name in sources if not installed.joinpath(name).is_file()] == []
