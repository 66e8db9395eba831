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


@pytest.mark.parametrize(
    ("earlier", "request_made"),
    [("", "POST repos/o/r/issues/7/comments"), ("3 5", "PATCH repos/o/r/issues/comments/5")],
)
def test_the_action_posts_a_comment_or_updates_its_last(tmp_path, earlier, request_made):
    gh = '#!/bin/sh\nif [ "$2" = --paginate ]; then printf "%s\\n" $EARLIER; else echo "$@" >sent; fi\n'
    write(tmp_path, {"gh": gh, "output": "`$(text)`\n"})
    (tmp_path / "gh").chmod(0o755)
    given = {"FILE": "output", "MARKER": "<!-- m -->", "PULL": "7", "GITHUB_REPOSITORY": "o/r", "EARLIER": earlier}
    environment = os.environ | given | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    script = next(step["run"] for step in STEPS if step.get("name") == "Comment")
    subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "sent").read_text() == f"api --silent --method {request_made} --field body=@output.comment\n"
    assert (tmp_path / "output.comment").read_text() == "<!-- m -->\n`$(text)`\n"
