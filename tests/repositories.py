"""Small Go programs and git repositories, for tests of where source comes from."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

SDK = "github.com/aws/aws-sdk-go-v2"
GO_MOD = f"module example.com/app\n\ngo 1.22\n\nrequire {SDK}/service/ec2 v1.0.0\n"
EMPTY_MAIN = "package main\n\nfunc main() {}\n"


def calling(operation, package="main", function="main"):
    return f"""package {package}

import (
	"context"

	"{SDK}/service/ec2"
)

func {function}() {{
	ec2.New(ec2.Options{{}}).{operation}(context.TODO(), &ec2.{operation}Input{{}})
}}
"""


def program(operation):
    return {"go.mod": GO_MOD, "main.go": calling(operation)}


def library(operation, module="example.com/lib"):
    return {"go.mod": GO_MOD.replace("example.com/app", module), "lib.go": calling(operation, "lib", "Run")}


def using(module, version, extra=""):
    return {
        "go.mod": f"{GO_MOD}require {module} {version}\n{extra}\n",
        "main.go": f'package main\n\nimport lib "{module}"\n\nfunc main() {{ lib.Run() }}\n',
    }


def write(directory, files):
    """A `Path` as content makes a symbolic link."""
    for name, content in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
        else:
            path.write_bytes(content.encode())
    return directory


def git(directory, *arguments):
    command = ["git", "-C", directory, "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def snapshot(directory):
    files = (path for path in directory.rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def start(*arguments, **options):
    """callpath as a process of its own."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen([sys.executable, "-m", "analyzer", *map(str, arguments)], **options)


class Repo:
    def __init__(self, path):
        self.path = path
        self.url = path.as_uri()
        path.mkdir(parents=True)
        git(path, "init", "--quiet", "--initial-branch=main")
        git(path, "config", "uploadpack.allowFilter", "true")

    def commit(self, files, tag=None):
        write(self.path, files)
        git(self.path, "add", "--all")
        git(self.path, "commit", "--quiet", "--allow-empty", "--message", "change")
        if tag:
            git(self.path, "tag", "--force", "--annotate", "--message", tag, tag)
        return git(self.path, "rev-parse", "HEAD")

    def stand_in_for(self, url):
        git(self.path, "config", "--global", "--add", f"url.{self.path}.insteadOf", url)
        return url


@pytest.fixture
def make_repo(tmp_path, monkeypatch):
    """Also gives git a configuration of the test's own, and no way to reach a network."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", os.devnull)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.delenv("GIT_CONFIG_COUNT", raising=False)
    return lambda name: Repo(tmp_path / name)


@pytest.fixture
def repo(make_repo):
    """Two releases: v1.0.0 calls DescribeVpcs, and v1.1.0 DescribeSubnets."""
    result = make_repo("app")
    result.commit(program("DescribeVpcs"), "v1.0.0")
    result.commit(program("DescribeSubnets"), "v1.1.0")
    return result


@pytest.fixture
def cache():
    return Path(os.environ["CALLPATH_CACHE"])
