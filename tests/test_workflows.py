import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.repositories import git, program, write

ROOT = Path(__file__).parent.parent
STEPS = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on PATH")
def test_workflows_and_the_action_are_clean_under_actionlint(tmp_path):
    # actionlint checks inputs only of a local action, and steps only in a workflow.
    examples = sorted(ROOT.glob("examples/workflows/*.yml"))
    workflows = {path.name: path.read_text().replace("OWNER/callpath@v0.1.0", "./") for path in examples}
    inputs = {name: {"type": "string"} for name in yaml.safe_load((ROOT / "action.yml").read_text())["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": STEPS}
    workflows["steps.yml"] = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}})
    write(tmp_path / ".github/workflows", workflows)
    shutil.copy(ROOT / "action.yml", tmp_path)
    git(tmp_path, "init")
    result = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert examples and (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize(("arguments", "status"), [("manifest\n'./my $HOME'", 0), ("manifest ./nothing", 2)])
def test_the_action_passes_arguments_unexpanded_and_keeps_the_status(tmp_path, arguments, status):
    write(tmp_path / "my $HOME", program("DescribeVpcs"))
    write(tmp_path, {"callpath/bin/python": f'#!/bin/sh\nexec "{sys.executable}" "$@"\n', "shlex.py": "exit(9)"})
    (tmp_path / "callpath/bin/python").chmod(0o755)
    files = {name: str(tmp_path / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    environment = os.environ | files | {"RUNNER_TEMP": str(tmp_path), "ARGUMENTS": arguments, "SUMMARY": "true"}
    script = next(step["run"] for step in STEPS if step.get("id") == "run")
    result = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=tmp_path, env=environment)
    assert result.returncode == status
    assert f"status={status}\n" in (tmp_path / "GITHUB_OUTPUT").read_text()
    assert ("ec2:DescribeVpcs" in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()) == (status == 0)
