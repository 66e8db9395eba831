import os
from pathlib import Path

import pytest

from tests.evidence.made_up import MACHINE, NEW, OLD, stored


@pytest.fixture
def releases(tmp_path, monkeypatch):
    """v1.0.0.json, v1.1.0.json and machine.yaml, in the working directory."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "machine.yaml").write_text(MACHINE)
    return stored(tmp_path, OLD).name, stored(tmp_path, NEW).name


@pytest.fixture
def matches_snapshot():
    """Run with CALLPATH_UPDATE_SNAPSHOTS=1 to accept new output."""

    def check(name, text):
        path = Path(__file__).parent / "snapshots" / name
        if os.environ.get("CALLPATH_UPDATE_SNAPSHOTS"):
            path.write_text(text, encoding="utf-8")
        assert text == path.read_text(encoding="utf-8")
        return True

    return check
