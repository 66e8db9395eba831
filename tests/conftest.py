import json
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from analyzer.cli.main import main

pytest_plugins = ["tests.repositories"]

ROOT = Path(__file__).parent.parent


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _own_cache(request, monkeypatch, tmp_path_factory):
    """No test touches the user's cache. Those on upstream source share the repository's; each other has its own."""
    shared = "upstream" in request.fixturenames
    monkeypatch.setenv("CALLPATH_CACHE", str(ROOT / "cache" / "tests" if shared else tmp_path_factory.mktemp("cache")))


@pytest.fixture
def callpath(capsys):
    """`callpath("needs", path, "--defaults")` runs the command in this process."""

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def upstream():
    """`upstream(url)` skips unless that repository can be had, and gives the place where git finds it."""

    def require(url):
        command = ["git", "ls-remote", "--get-url", url]
        place = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
        if not Path(place.removeprefix("file://")).is_dir() and os.environ.get("CALLPATH_TEST_UPSTREAM") != "1":
            pytest.skip(f"needs {url}: set CALLPATH_TEST_UPSTREAM=1, or map it to a clone with git's insteadOf")
        return place

    return require
