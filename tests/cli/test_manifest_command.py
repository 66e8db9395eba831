import json
import os
import pty
import signal
from contextlib import suppress
from pathlib import Path

import jsonschema
import pytest

from analyzer.cli.main import COMMANDS
from analyzer.manifest.schema import dump_schema
from analyzer.pipeline import engine
from tests.repositories import calling, git, program, snapshot, start, write

ROOT = Path(__file__).parents[2]


@pytest.fixture
def app(tmp_path):
    return write(tmp_path / "source", program("DescribeVpcs"))


def test_the_published_schema_is_current():
    path = "docs/manifest.schema.json"
    assert (ROOT / path).read_bytes() == dump_schema(), f"run `callpath manifest --schema -o {path}`"


def test_manifests_fit_the_schema(callpath, app):
    schema = callpath("manifest", "--schema").json
    jsonschema.Draft202012Validator.check_schema(schema)
    validator, manifest = jsonschema.Draft202012Validator(schema), callpath("manifest", app).json
    for each in [manifest, *(json.loads(path.read_text()) for path in ROOT.glob("examples/manifests/*-*.json"))]:
        validator.validate(each)
    manifest["actions"]["ec2:DescribeVpcs"]["uses"][0]["on_denied"]["effect"] = "explodes"
    assert not validator.is_valid(manifest)


@pytest.mark.parametrize("name", ["m.json", "m.yaml"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_stored_manifest_reads_back_with_no_git(callpath, app, tmp_path, monkeypatch, name, encoding):
    path = tmp_path / name
    callpath("manifest", app, "-o", path)
    assert path.read_text().startswith("{" if name == "m.json" else "schema_version: 1\n")
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    monkeypatch.setenv("PATH", "")
    assert callpath("manifest", path) == callpath("manifest", app)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"schema_version": 2}', "schema_version 2"),
        ('{"schema_version": 1}', "missing required field"),
        ('{"Statement": []}', "not a callpath manifest"),
        ('{\n"schema_version": ', "m.json:2: not valid JSON"),
        ("", "not valid JSON"),
    ],
)
def test_a_bad_stored_manifest(callpath, tmp_path, text, message):
    result = callpath("manifest", write(tmp_path, {"m.json": text}) / "m.json")
    assert result.status == 2 and message in result.err


def test_errors_leave_the_output_as_it_was(callpath, repo, tmp_path):
    output = write(tmp_path / "out", {"m.json": "earlier"}) / "m.json"
    for arguments, message in [
        (("v1.2", "--repo", repo.path), "hint: the closest tag is v1.1.0"),
        (("v1.0.0", "--repo", (tmp_path / "gone").as_uri()), "cannot fetch"),
        ((output.parent,), "no main package"),
        ((tmp_path / "gone",), "not a directory"),
        (("v1.0.0", "--target", "nothing"), "unknown target"),
        (("v1.0.0", "v1.1.0", "--repo", repo.path), "add -o DIR"),
        ((), "no version given"),
        (("file://me:secret@/app", "--repo", repo.path), "a URL is not a version"),
        (("v1.0.0", "--repo", repo.path, "--follow", "file://me:secret@/lib"), "a module's path first"),
    ]:
        result = callpath("manifest", *arguments, "-o", output)
        assert (result.status, result.out) == (2, "") and result.err.startswith("error: ") and message in result.err
        assert "secret" not in result.err
    assert snapshot(output.parent).keys() == {"m.json"} and output.read_text() == "earlier"


def test_an_unwritable_output(callpath, app):
    result = callpath("manifest", app, "-o", app / "go.mod" / "m.json")
    assert result.status == 2 and result.err.startswith("error: cannot write")


def test_an_output_keeps_its_link_and_mode(callpath, app, tmp_path):
    write(tmp_path, {"real.json": "", "link.json": Path("real.json")})
    (tmp_path / "real.json").chmod(0o600)
    callpath("manifest", app, "-o", tmp_path / "link.json")
    assert (tmp_path / "real.json").read_text() == callpath("manifest", app).out
    assert (tmp_path / "real.json").stat().st_mode & 0o777 == 0o600


def test_a_link_that_leaves_the_tree_is_a_gap(callpath, app):
    write(app, {"../secret.go": calling("DescribeTags", function="init"), "more.go": Path("../secret.go")})
    result = callpath("manifest", app)
    assert list(result.json["actions"]) == ["ec2:DescribeVpcs"]
    assert [gap["at"]["file"] for gap in result.json["gaps"]] == ["more.go"]
    assert result.err.startswith("warning: more.go:1: ")


def test_a_directory_of_manifests_is_incremental_and_reproducible(callpath, repo, tmp_path):
    out, options = tmp_path / "out", ("--repo", repo.path, "-o")
    assert callpath("manifest", "v1.0.0..latest", *options, out).status == 0
    untouched = (out / "v1.0.0.json").stat().st_ino
    for minor in range(2, 11):
        repo.commit(program("DescribeTags"), f"v1.{minor}.0")
    (out / "v1.1.0.json").write_text("damaged")
    callpath("manifest", "v1.5.0..", *options, out)
    assert "v1.1.0.json" not in (out / "index.json").read_text()
    assert "4 written, 1 unchanged" in callpath("manifest", "..v1.4.0", *options, out).err
    assert (out / "v1.0.0.json").stat().st_ino == untouched

    callpath("manifest", "--all", *options, tmp_path / "fresh", "--cache-dir", tmp_path / "own")
    assert snapshot(out) == snapshot(tmp_path / "fresh")
    listed = json.loads((out / "index.json").read_text())["manifests"]
    assert [each["ref"] for each in listed.values()] == [f"v1.{minor}.0" for minor in range(11)]
    assert all(snapshot(out)[name] == each["sha256"] for name, each in listed.items())
    alone = callpath("manifest", "v1.1.0", "--repo", repo.path, "--cache-dir", tmp_path / "third")
    assert (out / "v1.1.0.json").read_text() == alone.out


def test_a_tag_that_cannot_be_analysed_does_not_stop_the_rest(callpath, repo, tmp_path):
    git(repo.path, "rm", "main.go")
    repo.commit({}, "v1.0.5")
    for versions, status in (("--all", 0), ("v1.0.0..v1.1.0", 2)):
        result = callpath("manifest", versions, "--repo", repo.path, "-o", tmp_path / versions)
        assert result.status == status and "no manifest for v1.0.5: no main package" in result.err
        index = json.loads((tmp_path / versions / "index.json").read_text())
        assert (list(index["manifests"]), list(index["skipped"])) == (["v1.0.0.json", "v1.1.0.json"], ["v1.0.5"])


@pytest.mark.parametrize("fault", ["bug", "killed"])
def test_a_failed_worker_fails_the_run_but_not_the_rest(callpath, repo, tmp_path, monkeypatch, fault):
    build, parent = engine.build_manifest, os.getpid()

    def failing(code, workspace, profile):
        if workspace.source.ref != "v1.0.0":
            return build(code, workspace, profile)
        if fault == "killed" and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        raise KeyError

    monkeypatch.setattr(engine, "build_manifest", failing)
    result = callpath("manifest", "--all", "--repo", repo.path, "-o", tmp_path / "out")
    assert result.status == 2 and "error: no manifest for v1.0.0" in result.err
    assert sorted(os.listdir(tmp_path / "out")) == ["index.json", "v1.1.0.json"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(callpath, command):
    result = callpath(command, "--help")
    assert result.status == 0 and f"example:\n  callpath {command} " in result.out


def test_version_and_bad_usage(callpath):
    assert callpath("--version").out.startswith("callpath 0.")
    assert [callpath(*arguments).status for arguments in ((), ("nothing",), ("manifest", "--nothing"))] == [2, 2, 2]


def test_a_closed_pipe_is_silent(app):
    with start("manifest", app) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(("options", "no_color"), [((), ""), (("--quiet",), "1")])
def test_progress_and_colour_on_a_terminal(tmp_path, options, no_color):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    start("manifest", tmp_path / "a\x1b[2Jb", *options, stderr=theirs, env=environment).communicate()
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            shown += chunk
    assert b"a\\x1b[2Jb is not a directory" in shown and b"\x1b[2J" not in shown
    assert (b"analysing" in shown, b"\x1b" in shown) == (not options, not no_color)
