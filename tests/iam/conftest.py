import json
import shutil
import subprocess
from pathlib import Path

import msgspec
import pytest

from tests.iam.launcher import launcher, statements


@pytest.fixture
def given(tmp_path, monkeypatch):
    """`given(role="other")` saves a manifest and a Machine, and gives the arguments that name them."""
    monkeypatch.chdir(tmp_path)

    def arguments(*machines, manifest=None, cluster="c", **spec):
        Path("v1.json").write_bytes(msgspec.json.encode(manifest or launcher()))
        resources = [
            {"apiVersion": "example.com/v1", "kind": "Machine", "metadata": {"name": f"m{number}"}, "spec": each}
            for number, each in enumerate(machines or [{"role": "node", **spec}], 1)
        ]
        Path("machines.yaml").write_text("\n---\n".join(map(json.dumps, resources)))
        return ["v1.json", "-c", "machines.yaml", "--flag", f"cluster={cluster}"]

    return arguments


@pytest.fixture
def save(given):
    def document(by_sid=None, name="policy.json"):
        listed = [{key: part for key, part in each.items() if part} for each in (by_sid or statements()).values()]
        Path(name).write_text(json.dumps({"Version": "2012-10-17", "Statement": listed}, indent=2))
        return name

    return document


@pytest.fixture(scope="session")
def program():
    def find(*names):
        return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {' or '.join(names)} on PATH")

    return find


@pytest.fixture(scope="session")
def node_module(program):
    """The path of a file of an npm package that node can find, as through NODE_PATH."""

    def resolve(name):
        command = [program("node"), "-p", "require.resolve(process.argv[1])", name]
        found = subprocess.run(command, capture_output=True, text=True, check=False)
        return found.stdout.strip() or pytest.skip(f"needs {name} from npm on NODE_PATH")

    return resolve
