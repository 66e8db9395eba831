import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests.repositories import program, write

ROOT = Path(__file__).parent.parent
PLACES = {"analyzer": "analyzer", "queries": "analyzer/queries", "reports": "analyzer/reports"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy, by way of the source distribution, so that no earlier build can fill a hole."""
    copy = tmp_path_factory.mktemp("project")
    for name in PLACES:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation"], cwd=copy, check=True)
    with zipfile.ZipFile(next(copy.glob("dist/*.whl"))) as archive:
        yield copy, archive


def test_the_wheel_holds_every_module_and_data_file(wheel):
    copy, archive = wheel
    expected = {
        f"{place}/{path.relative_to(copy / name).as_posix()}"
        for name, place in PLACES.items()
        for path in (copy / name).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_the_wheel_works_away_from_the_checkout(wheel, tmp_path):
    wheel[1].extractall(tmp_path / "site")
    write(tmp_path / "app", program("DescribeVpcs"))
    # -S leaves out the editable install's hook, so only the wheel's files can be found.
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")])
    command = [sys.executable, "-S", "-m", "analyzer", "manifest", "./app"]
    output = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path})
    assert list(json.loads(output)["actions"]) == ["ec2:DescribeVpcs"]
